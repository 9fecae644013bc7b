import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imsave
from scipy import stats
from worlds import space_of

import connote
from connote import ConnoteError, ConnoteWarning, Feature

WORDS = ["otter", "</script><img src=x onerror=alert(1)>", "=1+1", 'a "quoted", word']
SPACE = space_of(
    [np.random.default_rng(0).normal(size=(8, 5))], [*WORDS, "car", "bus", "ship", "van"]
)


@pytest.fixture
def write(tmp_path):
    (tmp_path / "consent.txt").write_text("We ask <b>nicely</b>.\n\nYou may stop.")

    def make(task, items, **options):
        output = tmp_path / "task.html"
        return connote.collect(
            task, items, output, consent=tmp_path / "consent.txt", **options
        ).as_uri()

    return make


def start(page, address):
    page.goto(address)
    assert "We ask <b>nicely</b>." in page.inner_text("main")
    page.get_by_role("button", name="I agree to take part").click()
    page.keyboard.press("Enter")


def shown(page):
    return page.locator(".stimulus").all_inner_texts()


def saved(page, key, folder):
    with page.expect_download() as download:
        page.keyboard.press(key)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_similarity_by_keyboard_over_a_reload(page, write, tmp_path):
    start(page, write("similarity", WORDS) + "?PROLIFIC_PID=5f3a")
    given = {}
    for i in range(6):
        pair = shown(page)
        if i == 3:
            page.reload()
            assert shown(page) == pair
            assert "4 of 6" in page.inner_text("main")
        given[tuple(pair)] = i % 5 + 1
        page.keyboard.press("9")  # off the scale, so nothing happens
        if i < 5:
            page.keyboard.press(str(i % 5 + 1))
    path = saved(page, "1", tmp_path)
    assert len({frozenset(pair) for pair in given}) == 6
    table = pd.read_csv(path, encoding="utf-8-sig")
    assert set(table["participant"]) == {"5f3a"}
    assert not table["item1"].str.startswith("=").any()
    expected = stats.pearsonr([SPACE.similarity(*pair) for pair in given], [*given.values()])[0]
    assert connote.evaluate(SPACE, path)["value"][0] == pytest.approx(expected)


def test_conditions_orders_and_images_are_drawn_at_random(page, write, tmp_path):
    rows = []
    for word in ["otter", "=1+1", "car", "bus", "ship", "van"]:
        (tmp_path / f"images{len(rows)}").mkdir()
        for i in range(4):
            imsave(
                tmp_path / f"images{len(rows)}" / f"{i}.png",
                np.random.default_rng(i).random((4, 4)),
            )
        rows.append((f"id{len(rows)}", word, "ab"[len(rows) % 2], f"images{len(rows)}"))
    pd.DataFrame(rows, columns=["id", "word", "category", "image"]).to_csv(
        tmp_path / "items.csv", index=False
    )
    address = write("similarity", tmp_path / "items.csv", hide_words=True)
    (tmp_path / "answers").mkdir()
    for person in range(8):
        start(page, f"{address}?participant=p{person}&condition={'ab'[person % 2]}")
        assert shown(page) == ["", ""]
        page.wait_for_function("[...document.images].every(image => image.naturalWidth == 4)")
        page.get_by_role("button", name="1").click()
        page.keyboard.press(str(2 + person // 2))
        saved(page, "4", tmp_path / "answers")
    table = pd.concat(
        pd.read_csv(path, encoding="utf-8-sig") for path in (tmp_path / "answers").iterdir()
    )
    assert table["image1"].nunique() > 1
    assert len(table.query("trial == 1").drop_duplicates(["item1", "item2"])) > 2
    drawn = page.evaluate(
        "Array.from({length: 60}, () => (query.delete('condition'), begin(), state.condition))"
    )
    assert set(drawn) == {"a", "b"}
    scores = connote.evaluate(SPACE, tmp_path / "answers")
    assert scores[["test", "n"]][::2].values.tolist() == [["answers:a", 3], ["answers:b", 3]]


def test_features_are_posted_and_a_failure_loses_nothing(page, write, site, tmp_path):
    size = Feature("size", ["car"], ["ship"], definition="How <i>big</i> it is.")
    site.faults["/answers"] = [(500, {"Access-Control-Allow-Origin": "*"})]
    address = write(
        "features", WORDS, features=size, post=f"{site.url}/answers", completion=f"{site.url}/done"
    )
    start(page, address)
    assert "How <i>big</i> it is." in page.inner_text("main")
    given = {}
    for rating in (1, 2, 4, 5):
        given[shown(page)[0]] = rating
        page.keyboard.press(str(rating))
    page.get_by_role("button", name="Try again").click()
    page.get_by_text("have been sent").wait_for()
    assert page.get_by_role("link").get_attribute("href") == f"{site.url}/done"
    page.reload()
    assert len(site.posts) == 2
    (tmp_path / "posted.csv").write_bytes(b"".join(site.posts))
    with pytest.warns(ConnoteWarning, match="4 answers arrived twice"):
        scores = connote.evaluate(SPACE, tmp_path / "posted.csv", features=size)
    places = connote.project(SPACE, list(given), features=size)["rating"]
    assert scores["value"][0] == pytest.approx(stats.pearsonr(places, [*given.values()])[0])


def test_word_intrusion(page, write, trained, tmp_path):
    sets = connote.intruders(trained, tmp_path / "sets.csv", sets=4)
    start(page, write("intrusion", tmp_path / "sets.csv"))
    intruders = {frozenset(row[1:7]): row[7] for row in sets.itertuples(index=False)}
    for i in range(4):
        words = [text[3:] for text in page.locator(".scale button").all_inner_texts()]
        right = words.index(intruders[frozenset(words)])
        if i < 3:
            page.keyboard.press(str(right + 1))
    path = saved(page, str((right + 1) % 6 + 1), tmp_path)
    assert connote.evaluate(trained, path)["value"].tolist() == [0.75]
    assert connote.score_intrusion(tmp_path / "sets.csv", path)["value"].tolist() == [0.75]


def test_refusing_records_nothing(page, write):
    page.goto(write("similarity", WORDS))
    page.get_by_role("button", name="I do not agree").click()
    assert page.evaluate("localStorage.length") == 0


def test_faults_are_found_before_anyone_takes_part(write, tmp_path):
    table = pd.read_csv(io.StringIO("word,category,image\notter,a,\nseal,a,\ncar,b,"))
    with pytest.raises(ConnoteError, match="'b' has 1 item"):
        write("similarity", table)
    with pytest.raises(ConnoteError, match=r"No image matches 'absent\.png'"):
        write("similarity", table.assign(image="absent.png"))
    with pytest.raises(ConnoteError, match="no web address"):
        write("similarity", WORDS, completion="javascript:alert(1)")
    with pytest.warns(ConnoteWarning, match="placeholder"):
        connote.collect("similarity", WORDS, tmp_path / "other.html")


def test_a_scale_with_two_digit_points_is_answered_by_arrows(page, write, tmp_path):
    start(page, write("similarity", WORDS[:2], scale=(0, 10)))
    for key in ["1", "0", *["ArrowRight"] * 7]:
        page.keyboard.press(key)
    assert pd.read_csv(saved(page, "Enter", tmp_path))["rating"].tolist() == [10]
