"""`norms` with the real sources. The animals' sizes here are model-labelled."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import connote
from connote import ConnoteError, Feature
from connote.cli import app
from connote.compute.resources import Resources
from connote.judgments.options import ReadingOptions
from connote.prediction.norms import kernel, norming, words
from connote.prediction.norms.rated import read_ratings
from connote.prediction.sources import opened

pytestmark = [
    pytest.mark.usefixtures("opened_once"),
    pytest.mark.filterwarnings("ignore::connote.ConnoteWarning"),
    pytest.mark.filterwarnings("error::RuntimeWarning"),
]

SIZES = {
    "ant": 1.1, "bee": 1.3, "beetle": 1.2, "frog": 1.8, "mouse": 1.9, "sparrow": 2.0, "rat": 2.3,
    "rabbit": 2.7, "cat": 3.0, "dog": 3.7, "sheep": 4.2, "wolf": 4.3, "horse": 5.5, "cow": 5.6,
    "polar bear": 5.8, "camel": 5.9, "giraffe": 6.4, "elephant": 6.8,
}  # fmt: skip
MEANS = pd.DataFrame({"word": list(SIZES), "size": list(SIZES.values())})
NEW = ["wasp", "squirrel", "goat", "rhinoceros"]
COLUMNS = ["item", "feature", "rating", "low", "high", "rated"]


@pytest.fixture(scope="module")
def every_source(sources):
    return opened.open_sources((), Resources())


@pytest.fixture
def opened_once(every_source, monkeypatch):
    monkeypatch.setattr(
        norming, "open_sources", lambda names, _: every_source.only(names or every_source.names)
    )


def by_raters(count=6):
    """Generated answers, which scatter about the sizes."""
    random = np.random.default_rng(0)
    rows = [
        (f"p{person}", word, "size", np.clip(round(size + random.normal(0, 0.7)), 1, 7))
        for person in range(count)
        for word, size in SIZES.items()
    ]
    return pd.DataFrame(rows, columns=["participant", "word", "feature", "rating"])


def noted(norms, text):
    return [note for note in norms.notes if text in note]


def test_unrated_words_are_predicted_and_rated_ones_keep_their_mean():
    answers = by_raters()
    norms = connote.norms([*NEW, "Polar_Bear"], answers)
    rows = norms.to_frame()
    assert rows.columns.tolist() == COLUMNS
    assert rows["rated"].tolist() == [False] * 4 + [True]
    assert norms.ratings["size"][NEW].is_monotonic_increasing
    assert (np.diff(rows.assign(a=1, b=7)[["a", "low", "rating", "high", "b"]]) >= 0).all()
    by_word = answers.groupby("word")["rating"]
    margin = stats.t.ppf(0.975, 5 * len(SIZES)) * np.sqrt(by_word.var().mean() / 6)
    expected = by_word.mean()["polar bear"] + np.array([0, -margin, margin])
    assert rows.loc[4, ["rating", "low", "high"]].tolist() == pytest.approx(expected)
    ((feature, count, r, _, error, predictable),) = norms.accuracy.itertuples(index=False)
    assert (feature, count, predictable) == ("size", len(SIZES), True)
    held = norms.held_out
    assert error == pytest.approx(np.sqrt(np.mean((held["rating"] - held["predicted"]) ** 2)))
    assert r == pytest.approx(held["rating"].corr(held["predicted"]), abs=0.03)
    assert not noted(norms, "cannot be predicted")


def test_every_layout_and_order_gives_the_same(tmp_path):
    answers = by_raters()
    expected = connote.norms(NEW, answers).to_frame()
    wide = answers.pivot(index="word", columns="participant", values="rating")
    wide.add_prefix("rater_").rename(columns=lambda c: c.replace("_p", "")).to_csv(
        tmp_path / "size.csv"
    )
    odd = answers.set_axis(["who", "thing", "about", "x"], axis=1).iloc[::-1]
    odd.loc[len(odd)] = ["p9", "ant", "size", -9]
    roles = "rater=who,item=thing,feature=about,rating=x"
    for norms in (
        connote.norms(NEW, tmp_path / "size.csv"),
        connote.norms(NEW, odd, columns=roles, missing=[-9]),
        connote.norms(NEW, odd, columns=roles, scale=(1, 7)),
    ):
        pd.testing.assert_frame_equal(norms.to_frame(), expected)


def test_threads_do_not_change_the_result():
    ratings = MEANS.assign(weight=MEANS["size"] ** 2, speed=MEANS["size"] % 3)
    one, three = (connote.norms(NEW, ratings, threads=count).to_frame() for count in (1, 3))
    assert one.equals(three)


def test_another_scale_gives_the_same_on_that_scale():
    usual = connote.norms(NEW, MEANS, scale=(1, 7))
    turned = connote.norms(NEW, MEANS.assign(size=700 - 100 * MEANS["size"]), scale=(0, 600))
    expected = 700 - 100 * usual.to_frame()[["rating", "high", "low"]].to_numpy()
    assert turned.to_frame()[["rating", "low", "high"]].to_numpy() == pytest.approx(expected)
    assert turned.accuracy["r"][0] == pytest.approx(usual.accuracy["r"][0])


def test_a_word_counts_by_how_many_people_rated_it():
    def wasp(raters):
        odd = [(f"p{person}", "hornet", "size", 7) for person in range(raters)]
        answers = pd.concat([usual := by_raters(12), pd.DataFrame(odd, columns=usual.columns)])
        return connote.norms(["wasp"], answers).ratings.loc["wasp", "size"]

    assert wasp(12) > wasp(1) > wasp(0)


def test_features_that_cannot_be_predicted_are_named():
    luck = np.random.default_rng(0).uniform(1, 7, len(MEANS))
    ratings = MEANS.assign(luck=luck, same=4, few=[2, 3, 7] + [None] * (len(MEANS) - 3))
    norms = connote.norms(["wasp", "ant"], ratings, scale=(1, 7))
    assert norms.accuracy["predictable"].tolist() == [True, False, False, False]
    assert "luck (r = " in noted(norms, "cannot be predicted reliably")[0]
    assert ": same, few." in noted(norms, "for want of 5 known words")[0]
    few = norms.to_frame().query("feature == 'few'")[COLUMNS[2:]]
    assert few.to_numpy().tolist() == [[4, 1, 7, False], [2, 1, 7, True]]


def test_shuffled_ratings_are_reported_at_chance():
    random = np.random.default_rng(0)
    names = [f"size {first}{second}" for first in "abcdef" for second in "qrstuvwxyz"]
    shuffles = {name: random.permutation(MEANS["size"]) for name in names}
    accuracy = connote.norms(["wasp"], MEANS[["word"]].assign(**shuffles)).accuracy
    assert abs(accuracy["r"].mean()) < 0.13  # three standard errors
    assert accuracy["predictable"].mean() < 0.07


def test_unknown_words_get_the_whole_scale_and_teach_nothing():
    stimuli = pd.DataFrame({"word": ["blorptx", "zorbquat", "wasp"]})
    stimuli["definition"] = ["", "a huge thick-skinned mammal of Africa", ""]
    ratings = [pd.concat([MEANS, pd.DataFrame({"word": ["qxzzv"], "size": [s]})]) for s in (1, 7)]
    one, other = (connote.norms(stimuli, each) for each in ratings)
    rows = one.to_frame().set_index("item")
    assert rows.loc["blorptx", ["low", "high"]].tolist() == [1, 7]
    assert rows.loc["zorbquat", "rating"] > 4.5
    assert rows.loc["wasp", "rating"] == other.ratings.loc["wasp", "size"]
    assert "blorptx" in noted(one, "Nothing is known")[0]
    assert "qxzzv" in noted(one, "nothing was learned")[0]


def test_a_tag_chooses_the_sense_that_is_rated():
    alive = dict.fromkeys(list(SIZES)[:8], 7) | dict.fromkeys(["truck", "tractor", "drill"], 1)
    alive |= dict.fromkeys(["pump", "winch", "ladder"], 1)
    ratings = pd.DataFrame({"word": list(alive), "alive": list(alive.values())})
    bird, machine = connote.norms(["crane (bird)", "crane (machine)"], ratings).ratings["alive"]
    assert bird > 4 > machine


@pytest.mark.parametrize("source", ["english-vectors", "wordnet", "encoder"])
def test_any_one_source_will_do(source):
    sizes = connote.norms(["wasp", "rhinoceros"], MEANS, sources=source).ratings["size"]
    assert sizes["wasp"] + 1 < sizes["rhinoceros"]


def test_a_missing_source_is_said(monkeypatch, every_source):
    lacking = opened.Sources(every_source.vectors, None, None, {"wordnet": "Fetch it."})
    monkeypatch.setattr(norming, "open_sources", lambda *_: lacking)
    assert "Fetch it." in noted(connote.norms(NEW, MEANS), "Predicted without wordnet")[0]


def test_long_lists_go_in_parts_with_much_the_same_result(monkeypatch):
    whole = connote.norms(NEW, MEANS).ratings
    monkeypatch.setattr(words, "_MOST_IN_CONTEXT", 12)
    monkeypatch.setattr(kernel, "_MOST_LANDMARKS", 16)
    monkeypatch.setattr(kernel, "_MOST_PREDICTORS", 14)
    pd.testing.assert_frame_equal(connote.norms(NEW, MEANS).ratings, whole, atol=0.6)


def test_endpoints_help_where_ratings_are_few():
    ratings = MEANS.iloc[6:11].rename(columns={"size": "bulk"})

    def gap(low, high):
        sizes = connote.norms("wasp,rhinoceros", ratings, features=Feature("bulk", low, high))
        return sizes.ratings["bulk"].diff().iloc[1]

    assert gap("tiny, small", "huge, large") > gap("huge, large", "tiny, small")


def test_with_no_ratings_words_are_projected_and_that_is_said():
    norms = connote.norms(["wasp", "rhinoceros", "blorptx"], features="size,speed")
    rows = norms.to_frame()
    assert rows.columns.tolist() == COLUMNS
    assert rows[["low", "high"]].isna().all(axis=None)
    assert not rows["rated"].any()
    assert norms.ratings["size"]["wasp"] < norms.ratings["size"]["rhinoceros"]
    assert norms.ratings.loc["blorptx"].isna().all()
    assert noted(norms, "With no ratings, the stimuli were projected")
    assert norms.accuracy.empty
    assert {"size", "speed"} < set(connote.norms("otter,").ratings)


def test_an_endpoint_is_projected_on_the_axis_of_the_others():
    def whale(*high):
        feature = Feature("size", low_objects=["ant", "flea"], high_objects=high)
        return connote.norms("whale,cat", features=feature).ratings.loc["whale", "size"]

    assert whale("whale", "elephant") == pytest.approx(whale("elephant"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ratings": MEANS.head(4)}, "at least 5 words"),
        ({"ratings": MEANS.assign(word="qzx" + MEANS["word"].str[::-1] + "qj").head(9)}, "are ids"),
        ({"ratings": MEANS.set_axis(["word1", "rating"], axis=1).assign(word2="eel")}, "one col"),
        ({"ratings": SIZES}, "or a DataFrame"),
        ({"scale": (1, 7)}, "Give `ratings`"),
        ({"features": "sise"}, "Did you mean 'size'"),
        ({"features": Feature("odd", "qzxqj", "large")}, "No feature has usable endpoints"),
        ({"sources": "wordnet"}, "needs the source english-vectors"),
        ({"ratings": MEANS, "output": "norms.xlsx"}, "End the name with .csv"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(ConnoteError, match=message):
        connote.norms(NEW, **options)


def test_too_many_words_are_refused():
    with pytest.raises(ConnoteError, match="at most 20,000"):
        connote.norms([f"w{number}" for number in range(19_990)], MEANS)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    MEANS.to_csv("sizes.csv", index=False)

    def run(*more):
        app.main(["norms", "wasp,cat", "--ratings", "sizes.csv", *more], standalone_mode=False)
        return capsys.readouterr()

    printed = run("--json", "-o", "norms.csv")
    rows = pd.DataFrame(json.loads(printed.out))
    pd.testing.assert_frame_equal(rows, pd.read_csv("norms.csv"))
    assert rows.loc[1, ["item", "rating", "rated"]].tolist() == ["cat", 3, True]
    assert "predictable" in printed.err
    assert json.loads(run("--accuracy", "--json").out)[0]["n"] == len(SIZES)
    with pytest.raises(ConnoteError, match=r"sizes\.csv"):
        run("-o", "sizes.csv", "--force")


def test_peoples_ratings_of_half_the_animals_predict_the_rest(data):
    ratings = read_ratings("grand2022:animals", ReadingOptions())
    means = {feature: np.nanmean(scale.ratings, 1) for feature, scale in ratings.scales.items()}
    means = pd.DataFrame(means, pd.Index(ratings.ids, name="word"))
    scores, covered = [], []
    for seed in range(4):
        rated = means.sample(frac=0.5, random_state=seed)
        unrated = means.drop(rated.index)
        norms = connote.norms(unrated.index, rated.reset_index())
        rows, truth = norms.to_frame(), unrated.to_numpy().ravel()
        scores.append(norms.ratings.corrwith(unrated))
        covered.append((rows["low"] <= truth) & (truth <= rows["high"]))
    assert np.mean(scores) > 0.66
    assert 0.90 <= np.mean(covered) <= 0.98
    with pytest.raises(ConnoteError, match="no ratings of single words"):
        connote.norms(NEW, "rg65")
    with pytest.raises(ConnoteError, match="several sets"):
        connote.norms(NEW, "grand2022")
