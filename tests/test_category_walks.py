import bz2
import gzip
import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from wikis import LAYOUTS, export, link_tables, table, tagged

import connote
from connote import ConnoteError, ConnoteWarning
from connote.wiki import sql

WIKI = {
    "Kategorie:Animals": ["Night birds"],
    "Kategorie:Birds": ["Animals"],
    "Kategorie:Owls": ["Birds"],
    "Kategorie:Night birds": ["Owls"],
    "Kategorie:Humans": ["Animals"],
    "Kategorie:O'Hare),(x": ["Transport"],
    "Kategorie:Stubs": ["Animals", "Hidden categories"],
    "Bird": ["Birds", "Night birds"],
    "Owl": ["Owls"],
    "Nightjar": ["Night birds"],
    "Falconer": ["Humans", "Birds"],
    "Baker": ["Humans"],
    "Carrier pigeon": ["Birds", "O'Hare),(x"],
    "Runway": ["O'Hare),(x"],
    "Scrap": ["Stubs"],
}


def build(folder, pages, *tables, **options):
    (folder / "testwiki.xml").write_text(export(pages))
    return connote.build_corpus([folder / "testwiki.xml", *tables], **options)


def depths(corpus, category, **options):
    documents = connote.context(corpus, category=category, **options).documents
    assert documents["title"].is_unique
    return dict(zip(documents["title"], documents["category_depth"], strict=True))


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    return build(tmp_path_factory.mktemp("wiki"), tagged(WIKI))


def test_a_cycle_gives_each_article_once_at_its_least_depth(wiki):
    expected = {"Bird": 0, "Owl": 1, "Nightjar": 2, "Falconer": 0, "Carrier pigeon": 0}
    assert depths(wiki, "Birds", depth=3) == expected
    assert depths(wiki, "kategorie:birds") == expected | {"Baker": 4}
    assert depths(wiki, ["Owls", "Transport"], depth=0) == {"Owl": 0}
    assert "Scrap" in depths(wiki, "Animals", hidden=True)


def test_exclusion_and_shared_articles(wiki):
    with pytest.warns(ConnoteWarning, match="Kept 1 article under Humans"):
        assert {"Falconer", "Baker"} & {*depths(wiki, "Animals", without="Humans")} == {"Falconer"}
    with pytest.warns(ConnoteWarning, match="Dropped 1 article"):
        walk = connote.categories(
            wiki,
            "Animals",
            without="Humans",
            also_reachable="drop",
            apart_from="Transport",
            depth=2,
        )
    assert wiki.documents["title"][walk.documents].tolist() == ["Bird", "Owl"]
    assert depths(wiki, "Transport", apart_from="Animals") == {"Runway": 1}
    assert "Carrier pigeon" in depths(
        wiki, "Transport", apart_from="Animals", apart_without="Birds"
    )
    assert walk.why("owl") == "Animals > Birds > Owls > Owl"
    assert walk.why("Falconer").endswith("(left out: it is also under Humans)")
    assert walk.why("Nightjar").endswith("(left out: it is at depth 3)")
    assert walk.why("Baker") == "Baker is not reached from Animals."
    assert walk.depths[["articles", "words", "kept"]].values.tolist() == [
        [0, 0, True], [1, 3, True], [1, 3, True], [1, 3, False]
    ]  # fmt: skip
    assert walk.subtrees[["path", "share"]].values.tolist()[0] == ["Animals > Birds", 1]


def test_mistakes_are_explained(wiki, topics):
    with pytest.raises(ConnoteError, match="Did you mean 'Animals'"):
        connote.context(wiki, category="Animal")
    with pytest.raises(ConnoteError, match="both asked for and left out"):
        connote.context(wiki, category="Birds", without="birds")
    with pytest.raises(ConnoteError, match="no category graph"):
        connote.context(topics, category="Birds")


def test_a_moved_category_is_followed(tmp_path):
    corpus = build(
        tmp_path, tagged(WIKI) | {"Kategorie:Aves": "{{Category redirect|Category:Owls}}"}
    )
    with pytest.warns(ConnoteWarning, match="Aves has moved to Owls"):
        assert depths(corpus, "Aves", depth=0) == {"Owl": 0}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", [{}, {"per_statement": 99, "between": b",\n"}])
def test_each_layout_of_the_tables_gives_the_same_graph(wiki, tmp_path, layout, style):
    tables = link_tables(tmp_path, WIKI, layout, **style)
    corpus = build(tmp_path, dict.fromkeys(WIKI, "Some words"), *tables[: 1 + (layout != "old")])
    assert corpus.manifest["categories"]["source"] == "categorylinks"
    for root in ("Animals", "Transport", "O'Hare),(x"):
        assert depths(corpus, root) == depths(wiki, root)


def test_the_page_table_names_subcategories_and_page_props_hides_them(tmp_path):
    tables = link_tables(tmp_path, WIKI, "current")
    articles = {t.replace("Kategorie:", "#"): "#REDIRECT" if ":" in t else "words" for t in WIKI}
    with pytest.raises(ConnoteError, match=r"page table is needed too. Add testwiki-page\.sql\.gz"):
        build(tmp_path, articles, *tables)
    rows = [
        [i, 14 * (":" in t), t.rpartition(":")[2].replace(" ", "_")] for i, t in enumerate(WIKI, 1)
    ]
    tables.append(table(tmp_path, "page", "page_id page_namespace page_title", rows))
    hiding = [[3, "hiddencat", ""], [2, "other", ""], [9, "hiddencat", ""]]
    tables.append(table(tmp_path, "page_props", "pp_page pp_propname pp_value", hiding))
    found = depths(build(tmp_path, articles, *tables), "Animals")
    assert set(found) == {"Bird", "Falconer", "Baker", "Carrier pigeon"}


def test_tables_that_cannot_give_a_graph(tmp_path):
    links, targets = link_tables(tmp_path, WIKI, "current")
    with pytest.raises(ConnoteError, match=r"Add testwiki-linktarget\.sql\.gz"):
        build(tmp_path, tagged(WIKI), links)
    links.write_bytes(gzip.decompress(links.read_bytes())[:-30])
    with pytest.raises(ConnoteError, match=r"categorylinks.* cut short or damaged at byte \d"):
        build(tmp_path, tagged(WIKI), links, targets)


@given(
    st.lists(st.tuples(st.integers(-9, 2**40), st.binary(max_size=12), st.binary(max_size=12))),
    st.integers(1, 5),
    st.sampled_from([b",", b",\n"]),
)
def test_any_rows_come_back_intact(tmp_path_factory, rows, per_statement, between):
    path = table(tmp_path_factory.mktemp("sql"), "t", "a b c", rows, per_statement, between)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sql, "_PIECE", 101)
        patch.setattr(sql, "_ROWS", 2)
        found = [
            pair
            for (numbers,), texts in sql.SqlTable(path).read(["a"], "c")
            for pair in zip(numbers.tolist(), texts.to_pylist(), strict=True)
        ]
    assert found == [(a, c) for a, _, c in rows]


def test_sampling_keeps_articles_in_their_categories(tmp_path):
    pages = {f"P{i}": [f"C{i % 2}"] for i in range(60)}
    corpus = build(tmp_path, tagged(pages), fraction=0.5)
    odd = [title for title in corpus.documents["title"] if int(title[1:]) % 2]
    assert 5 < len(odd) < 25
    assert list(depths(corpus, "C1")) == odd


def test_the_commands_and_a_study(wiki, command, tmp_path):
    rows = json.loads(command("categories", wiki.path, "--category", "Birds", "--json").stdout)
    assert [row["articles"] for row in rows] == [3, 1, 1, 0, 1]
    command("context", wiki.path, "-o", "b.corpus", "--category", "Birds", "--depth", "1")
    (tmp_path / "s.toml").write_text(
        f"version = 1\n[corpora]\nw = {{ files = '{wiki.path}' }}\n"
        "b = { from = 'w', category = 'Birds', depth = [1, 2] }\n"
    )
    sizes = connote.run(tmp_path / "s.toml", tmp_path / "out").tables["corpora"]["documents"]
    assert sizes.tolist()[1:] == [len(connote.Corpus.open(tmp_path / "b.corpus")), 5]


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_latgalian_walks_match_scipys_search(data):
    path = data / "dumps" / "ltgwiki-2017-pages-articles.xml.bz2"
    corpus, nodes, edges, articles = connote.build_corpus(path), {}, [], {}
    for page in ElementTree.fromstring(bz2.decompress(path.read_bytes())).findall("{*}page"):
        title, namespace = page.findtext("{*}title"), page.findtext("{*}ns")
        if namespace == "14" or (namespace == "0" and page.find("{*}redirect") is None):
            text = re.sub(
                r"(?s)<!--.*?-->|<nowiki>.*?</nowiki>", "", page.findtext("{*}revision/{*}text")
            )
            child = nodes.setdefault(title, len(nodes))
            articles |= {title: child} if namespace == "0" else {}
            for name in re.findall(r"(?i)\[\[ *(?:Kategoreja|Category) *: *([^]|]+)", text):
                name = " ".join(name.replace("_", " ").replace("\u200e", "").split())
                edges.append(
                    (nodes.setdefault(f"Kategoreja:{name[0].upper()}{name[1:]}", len(nodes)), child)
                )
    graph = sparse.coo_array((np.ones(len(edges)), np.transpose(edges)), shape=(len(nodes),) * 2)
    roots = [name for name in nodes if name.startswith("Kategoreja:")]
    distances = shortest_path(graph.tocsr(), unweighted=True, indices=[nodes[r] for r in roots])
    assert len(corpus) == len(articles)
    compared = 0
    for root, steps in list(zip(roots, distances, strict=True))[::3]:
        expected = {title: steps[i] - 1 for title, i in articles.items() if np.isfinite(steps[i])}
        walk = connote.categories(corpus, root, depth="all", hidden=True)
        found = walk.columns(walk.documents)["category_depth"]
        assert dict(zip(corpus.documents["title"][walk.documents], found, strict=True)) == expected
        compared += len(expected)
    assert compared > 1000


def test_the_default_stops_before_simple_english_drifts(data, tmp_path):
    """The edges are real. Each category gets one generated article."""
    edges = pd.read_csv(
        data / "dumps" / "simplewiki-category-edges.tsv", sep="\t", quoting=3, na_filter=False
    )
    pages = {f"Kategorie:{child}": list(found) for child, found in edges.groupby("child")["parent"]}
    corpus = build(tmp_path, tagged(pages | {name: [name] for name in {*edges["child"]}}))
    with pytest.warns(ConnoteWarning, match="stops at depth 5"):
        found = depths(corpus, "Animals")
    assert {"Birds", "Bony_fish"} <= found.keys()
    assert len(found) < 50
    with pytest.warns(ConnoteWarning, match="may have drifted.*Humans"):
        assert (
            connote.categories(corpus, "Animals", depth="all", hidden=True)
            .depths["categories"]
            .sum()
            == 9968
        )
    assert connote.categories(corpus, "Transport").depth == 9


def test_a_real_current_table_asks_for_linktarget(data):
    with pytest.raises(ConnoteError, match=r"aawiki-20260101-linktarget\.sql\.gz"):
        connote.build_corpus(data / "dumps" / "aawiki*")
    path = data / "dumps" / "aawiki-20260101-categorylinks.sql.gz"
    expected = re.findall(
        rb",'(?:page|subcat|file)',\d+,(\d+)\)", gzip.decompress(path.read_bytes())
    )
    found = np.concatenate([rows[0] for rows, _ in sql.SqlTable(path).read(["cl_target_id"])])
    assert found.tolist() == [int(number) for number in expected]
