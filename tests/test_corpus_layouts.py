"""Text as other tools leave it: WikiExtractor, CoNLL-U Plus, spaCy, gensim and the web."""

import bz2
import html
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote import ConnoteError, ConnoteWarning

ARTICLES = {
    "Otter": 'Otters & <a href="Mink">mink</a>s swim.\nThey eat by the café.',
    'The "Owl" & co': "Owls hunt.",
}
WORDS = [["otters", "minks", "swim", "they", "eat", "by", "the", "café"], ["owls", "hunt"]]
RECORDS = [
    {"id": str(i), "revid": "7", "url": f"?curid={i}", "title": t, "text": html.escape(x, False)}
    for i, (t, x) in enumerate(ARTICLES.items())
]
AS_JSON = "".join(json.dumps(record) + "\n" for record in RECORDS)
AS_TAGGED = "".join(
    '<doc id="{id}" url="{url}" title="{title}">\n{title}\n\n{text}\n\n</doc>\n'.format(**record)
    for record in RECORDS
)


def built(folder, name, content, **options):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return connote.build_corpus(folder / name, **options)


def parse(corpus):
    return [np.load(corpus.folder.data / f"{name}.npy").tolist() for name in ("heads", "sentences")]


@pytest.mark.parametrize("text", [AS_JSON, AS_TAGGED], ids=["json", "tagged"])
@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("AA/wiki_00", str.encode),
        ("AA/wiki_00.bz2", lambda text: bz2.compress(text.encode())),
        ("joined.txt", lambda text: ("\n" + text).replace("\n", "\r\n").encode("utf-8-sig")),
        ("joined.json", lambda text: text.encode("utf-16")),
    ],
)
def test_wikiextractors_formats_give_the_articles(tmp_path, text, name, saved):
    file = built(tmp_path, name, saved(text))
    for corpus in (file, *map(connote.build_corpus, (tmp_path, f"{tmp_path}/**/*[0tn2]"))):
        assert list(corpus) == WORDS
        assert corpus.documents["title"].tolist() == list(ARTICLES)


def test_extracted_articles_named_like_a_dump(tmp_path):
    assert list(built(tmp_path, "enwiki.xml", AS_TAGGED)) == WORDS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (AS_TAGGED[:-8], "line 8: this <doc> has no </doc>"),
        (AS_TAGGED.replace("</doc>", "", 1), "line 1: this <doc> has no </doc>"),
        (AS_TAGGED + "stray", "line 14: this text is outside any <doc>"),
    ],
    ids=["cut", "unclosed", "stray"],
)
def test_broken_tags_are_refused(tmp_path, text, message):
    with pytest.raises(ConnoteError, match=message):
        built(tmp_path, "wiki_00", text)


def test_prose_that_only_starts_like_json_is_prose(tmp_path):
    corpus = built(tmp_path, "a.txt", '{"a": 1} is JSON\n' + "and this is not\n" * 400)
    assert corpus.tokens(0) == ["a", "1", "is", "json"]


COLUMNS = {
    "ID": ["1", "2", "3"],
    "FORM": ["Eels", "often", "swim"],
    "LEMMA": ["eel", "often", "swim"],
    **{name: ["_"] * 3 for name in ("UPOS", "XPOS", "FEATS")},
    "HEAD": ["3", "3", "0"],
    "DEPREL": ["nsubj", "advmod", "root"],
    **{name: ["_"] * 3 for name in ("DEPS", "MISC", "PARSEME:MWE")},
}


def conllu(names):
    return "".join("\t".join(COLUMNS[name][i] for name in names) + "\n" for i in range(3)) + "\n"


PLAIN = conllu(list(COLUMNS)[:10])


@given(st.permutations(list(COLUMNS)), st.integers(0, 11), st.sampled_from(["conllup", "txt"]))
def test_declared_columns_in_any_order_give_the_same_parse(tmp_path_factory, order, count, suffix):
    names = [n for i, n in enumerate(order) if i < count or n in ("FORM", "HEAD", "DEPREL")]
    text = f"# global.columns = {' '.join(names)}\n{conllu(names)}"
    corpus = built(tmp_path_factory.mktemp("plus"), f"a.{suffix}", text)
    assert (list(corpus), parse(corpus)[0]) == ([["eels", "often", "swim"]], [2, 1, 0])


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("ID UPOS", {}, "line 1: there is no column FORM"),
        ("ID FORM", {"lemmas": True}, "no column LEMMA. Leave out `lemmas`"),
        ("ID FORM UPOS", {}, "line 2: 2 fields, where global.columns names 3"),
    ],
)
def test_declared_columns_that_cannot_serve(tmp_path, header, options, message):
    text = f"# global.columns = {header}\n{conllu(['ID', 'FORM'])}"
    with pytest.raises(ConnoteError, match=message):
        built(tmp_path, "a.conllup", text, **options)


def test_conllu_is_known_under_another_name_and_with_spacys_root(tmp_path):
    corpus = built(tmp_path, "parsed.txt", "# sent_id = 1\n" + PLAIN.replace("0\troot", "3\tROOT"))
    assert parse(corpus) == parse(built(tmp_path, "a.conllu", PLAIN))


@pytest.mark.parametrize("blank", ["\n", "\n\n", " ", " \n  ", "\t", "\n\t", "\xa0"], ids=repr)
@pytest.mark.parametrize("lemma", [None, "_"])
def test_spacys_tokens_of_white_space_are_skipped_and_counted(tmp_path, blank, lemma):
    token = f"4\t{blank}\t{lemma or blank}\tSPACE\t_SP\t_\t3\tdep\t_\t_\n"
    sentence = f"# text = Eels{blank}often swim\n{PLAIN[:-1]}{token}\n"
    with pytest.warns(ConnoteWarning, match="skipped 2 tokens of white space"):
        corpus = built(tmp_path, "a.conllu", sentence * 2, lemmas=True)
    clean = built(tmp_path, "b.conllu", PLAIN * 2, lemmas=True)
    assert (list(corpus), parse(corpus)) == (list(clean), parse(clean))


@pytest.mark.parametrize("rest", ["", "\n\n" + PLAIN], ids=["last", "within"])
def test_a_line_that_is_cut_after_its_id_is_refused(tmp_path, rest):
    with pytest.raises(ConnoteError, match="line 4: "):
        built(tmp_path, "a.conllu", PLAIN[:-1] + "4\t" + rest)


def test_a_list_of_passages_is_one_text_and_a_list_of_phrases_is_not(tmp_path):
    sections = [[], ["Stub"], ["Otters swim in rivers.", "They eat fish."]]
    lines = "".join(json.dumps({"section_texts": texts}) + "\n" for texts in sections)
    with pytest.warns(ConnoteWarning, match="joined into one text"):
        corpus = built(tmp_path, "a.json", lines, text_field="section_texts")
    assert list(corpus) == [[], ["stub"], ["otters", "swim", "in", "rivers", "they", "eat", "fish"]]
    tokens = [["New York", "is", "not", "Rio de Janeiro", "."]]
    assert list(connote.build_corpus(tokens)) == tokens


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("<b>Otters swim.</b>&nbsp;", "HTML"),
        ("Otters swim.<br /><br />They dive.", "HTML"),
        ('<P CLASS="x">Otters', "HTML"),
        ("Otters &amp; seals", "HTML"),
        ("It&#39;s an otter", "HTML"),
        ("An [[otter|Otter]] swims", "wiki markup"),
    ],
)
def test_markup_is_noted_once_for_all_files(tmp_path, text, kind):
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "b.jsonl").write_text(json.dumps({"text": text}))
    (tmp_path / "clean.txt").write_text("Owls hunt.")
    with pytest.warns(ConnoteWarning, match=rf"a.txt, \S*b.jsonl: the text holds {kind}") as notes:
        connote.build_corpus(tmp_path)
    assert len(notes) == 1
    with pytest.warns(ConnoteWarning, match=f"The documents: the text holds {kind}"):
        connote.build_corpus([text, "Owls hunt."])


def test_what_only_resembles_markup_or_is_rare_gets_no_note():
    texts = ["<s> an <unk> swims </s>", "a < b and c > d, R&D; AT&T", "x<b and y>c", "<3"]
    assert len(connote.build_corpus(texts)) == 4
    assert connote.build_corpus(["otters swim " * 1000 + "<br>"]).size == 2001
