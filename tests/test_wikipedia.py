import re

import pytest

import connote
from connote import ConnoteError
from connote.wiki.wikitext import prose

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>Otter</title><ns>0</ns><revision><text>old</text></revision>
<revision><comment>edit</comment><text>'''Otters''' &amp;amp; eels</text></revision></page>
<page><title>Otters</title><ns>0</ns><redirect title="Otter"/>
<revision><text>x</text></revision></page>
<page><title>Talk:Otter</title><ns>1</ns><revision><text>chat</text></revision></page>
</mediawiki>"""


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Otters reach {{convert|12|kg|lb}} in a year.", "Otters reach 12 kg in a year"),
        ("The {{lang|la|Lutra}} genus{{cite|a={{b}}}}.", "The Lutra genus"),
        (
            "== Diet ==\n[[fish]]es and [[Crab|crabs]]<ref>x</ref><ref name=a/>",
            "Diet fishes and crabs",
        ),
        ("a [[File:x.jpg|thumb|a [[nested]] caption]] b [[Category:C]]", "a b"),
        ("a\n{| class=x\n|-\n| {{c|\n|}} cell\n|}\nb <!-- no --> [http://x.org site]", "a b site"),
        ("a <ref>open [[link {{and more", "a open link and more"),
    ],
)
def test_prose(wikitext, expected):
    assert re.findall(r"\w+", prose(wikitext)) == expected.split()


def test_only_articles_are_read(tmp_path):
    (tmp_path / "a.xml").write_text(DUMP)
    corpus = connote.build_corpus(tmp_path / "a.xml")
    assert list(corpus) == [["otters", "eels"]]
    assert corpus.documents["title"].tolist() == ["Otter"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DUMP[:-40], "line 6: the XML is cut short"),
        ('<!DOCTYPE m [<!ENTITY a "b">]>' + DUMP, "not a MediaWiki export"),
        ("<TEI/>", "not a MediaWiki export"),
    ],
)
def test_bad_dumps(tmp_path, content, message):
    (tmp_path / "a.xml").write_text(content)
    with pytest.raises(ConnoteError, match=message):
        connote.build_corpus(tmp_path / "a.xml")
