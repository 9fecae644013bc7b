from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from scipy import stats
from scipy.spatial.distance import squareform
from worlds import cosines, rate, space_of

import connote
from connote import ConnoteError, ConnoteWarning
from connote.evaluation.options import Scoring, Setup
from connote.evaluation.tasks.similarity import SimilarityTask
from connote.judgments.similarities import Similarities

WORDS = [f"w{i}" for i in range(11)] + ["café"]


@pytest.fixture
def group(tmp_path):
    random = np.random.default_rng(0)
    latent = random.normal(size=(12, 6))
    distances = 10 - rate(random, latent, 7).T
    (tmp_path / "people").mkdir()
    for i, own in enumerate(distances):
        pd.DataFrame(squareform(own), WORDS, WORDS).to_csv(tmp_path / "people" / f"p{i}.csv")
    space = space_of([latent + 0.6 * random.normal(size=latent.shape)], WORDS)
    space.counts = random.integers(5, 5000, 12)
    return space, distances, tmp_path / "people"


@pytest.mark.parametrize(("metric", "theirs"), [("pearson", "corr"), ("spearman", "spearman")])
def test_scores_and_ceilings_match_rsatoolbox(group, metric, theirs):
    space, distances, folder = group
    row = (
        connote.evaluate(space, folder, distance=True, rsa=True)
        .set_index("metric")
        .loc[f"rsa_{metric}"]
    )
    people = rsatoolbox.rdm.RDMs(distances)
    each = rsatoolbox.rdm.compare(rsatoolbox.rdm.RDMs(1 - cosines(space.vectors)), people, theirs)[
        0
    ]
    test = stats.ttest_1samp(each, 0)
    assert (row["value"], row["p"]) == pytest.approx((each.mean(), test.pvalue / 2))
    assert (row["low"], row["high"]) == pytest.approx(test.confidence_interval())
    assert row["interval"] == "participants"
    ceilings = rsatoolbox.inference.boot_noise_ceiling(people, theirs)
    assert (row["reliability"], row["ceiling"]) == pytest.approx(ceilings, abs=1e-3)


def test_covariates_give_partial_correlations(group, tmp_path):
    space, distances, folder = group
    logs = np.log(space.counts)
    gaps = np.abs(logs[:, None] - logs)[np.triu_indices(12, 1)]
    precisions = [np.linalg.inv(np.corrcoef([cosines(space.vectors), -d, gaps])) for d in distances]
    expected = np.mean([-p[0, 1] / np.sqrt(p[0, 0] * p[1, 1]) for p in precisions])
    by_item = pd.DataFrame({"word": WORDS, "log_frequency": logs})
    by_pair = pd.DataFrame(squareform(gaps) + np.eye(12), WORDS, WORDS)
    for covariate in ("frequency", by_item, by_pair):
        table = connote.evaluate(space, folder, distance=True, covariates=covariate)
        assert table.set_index("metric")["value"]["rsa_pearson"] == pytest.approx(expected)
    with pytest.raises(ConnoteError, match="no value for 11 pairs"):
        connote.evaluate(space, folder, distance=True, covariates=by_item[1:])


def test_matrices_go_to_and_come_from_rsatoolbox(group, tmp_path):
    space, distances, folder = group
    connote.similarity(space, WORDS, output=tmp_path / "model.h5")
    loaded = rsatoolbox.rdm.load_rdm(str(tmp_path / "model.h5"))
    assert list(loaded.pattern_descriptors["item"]) == WORDS
    assert loaded.dissimilarities[0] == pytest.approx(1 - cosines(space.vectors))
    names = {"conds": [*WORDS[:-1], "cafe"]}
    rsatoolbox.rdm.RDMs(distances, pattern_descriptors=names).save(str(tmp_path / "people.h5"))
    scored = connote.evaluate(space, tmp_path / "people.h5", rsa=True, items={"cafe": "café"})
    expected = connote.evaluate(space, folder, distance=True, rsa=True)
    assert scored["value"].tolist() == pytest.approx(expected["value"].tolist())
    with pytest.raises(ConnoteError, match="two or more participants"):
        connote.evaluate(space, folder / "p0.csv", distance=True, rsa=True)


GROUPS = np.array(list("aaaabbbbcccc"))
ABOVE = np.triu_indices(12, 1)


def partial_mean(model, distances, control):
    precisions = [np.linalg.inv(np.corrcoef([model, -d, control])) for d in distances]
    return np.mean([-p[0, 1] / np.sqrt(p[0, 0] * p[1, 1]) for p in precisions])


def rsa_row(space, distances, **options):
    options = {"items": WORDS, "distance": True, "rsa": True, "draws": 0} | options
    return connote.evaluate(space, distances, **options).set_index("metric").loc["rsa_pearson"]


def test_a_covariate_may_be_categories_however_they_are_given(group, tmp_path):
    space, distances, _ = group
    same = (GROUPS[:, None] == GROUPS)[ABOVE]
    expected = pytest.approx(partial_mean(cosines(space.vectors), distances, same))
    table = pd.DataFrame({"word": WORDS, "category": GROUPS})
    numbered = table.assign(category=np.unique(GROUPS, return_inverse=True)[1])
    table.to_csv(tmp_path / "groups.csv", index=False)
    for covariate in (tmp_path / "groups.csv", numbered, table.set_index("word")["category"]):
        assert rsa_row(space, distances, covariates=covariate)["value"] == expected
    for items in (tmp_path / "groups.csv", numbered):
        assert rsa_row(space, distances, items=items, covariates="category")["value"] == expected
    row = rsa_row(
        space, distances, items=table.assign(habitat=GROUPS, category="x"), covariates="habitat"
    )
    assert row["value"] == expected and row["method"] == "cosine, controlling for habitat"
    predicted = SimpleNamespace(
        stimuli=table.assign(item=WORDS), similarity=connote.similarity(space, WORDS), record={}
    )
    assert rsa_row(predicted, distances, covariates="category")["value"] == expected
    with pytest.raises(ConnoteError, match="No item has a category"):
        rsa_row(space, distances, covariates="category")
    with pytest.raises(ConnoteError, match="no file, and no column of `items`"):
        rsa_row(space, distances, items=table, covariates="habitat")


def test_a_covariate_may_be_another_model(group, tmp_path):
    space, distances, _ = group
    other = connote.Space(
        WORDS, np.random.default_rng(1).normal(size=(12, 4)) + space.vectors[:, :4]
    )
    control, model = cosines(other.vectors), cosines(space.vectors)
    files = [tmp_path / name for name in ("v.space", "v.txt", "v.csv", "v.npz")]
    for file in files:
        connote.convert(other, file)
    matrix = 1 - connote.similarity(other, WORDS)
    rdms = rsatoolbox.rdm.RDMs(1 - control[None], pattern_descriptors={"item": WORDS})
    for covariate in (other, *files, matrix, rdms, control, {"mine": other}):
        row = rsa_row(space, distances, covariates=covariate)
        assert row["value"] == pytest.approx(partial_mean(model, distances, control))
    assert row["method"] == "cosine, controlling for mine"
    with pytest.warns(ConnoteWarning, match="left out 11 pairs that the covariate .* want of w0"):
        row = rsa_row(space, distances, covariates=matrix.iloc[1:, 1:])
    assert row["value"] == pytest.approx(partial_mean(model[11:], distances[:, 11:], control[11:]))
    assert (row["n"], row["left_out"]) == (55, 11)


def test_each_p_says_what_it_ranges_over(group):
    space, distances, _ = group
    usual, shuffled = (rsa_row(space, distances, draws=100, permutations=n) for n in (0, 199))
    assert (usual["p_over"], usual["p_items"]) == ("participants", 1 / 101)
    assert (shuffled["p_over"], shuffled["p"], shuffled["p_items"]) == ("items", 0.005, 0.005)
    plain = connote.evaluate(space, distances, items=WORDS, distance=True)
    assert plain[["p", "p_over", "p_items"]].isna().all(axis=None)


def test_the_p_over_items_is_scipys_permutation_test_of_the_mean_correlation():
    random = np.random.default_rng(3)
    vectors, distances = random.normal(size=(6, 4)), random.normal(size=(4, 15))
    for metric, correlate in (("pearson", stats.pearsonr), ("spearman", stats.spearmanr)):

        def mean(order, correlate=correlate):
            return np.mean([correlate(cosines(vectors[order]), -own)[0] for own in distances])

        exact = stats.permutation_test(
            [np.arange(6)], mean, permutation_type="pairings", alternative="greater"
        )
        options = {"items": WORDS[:6], "distance": True, "rsa": True, "draws": 5000}
        table = connote.evaluate(space_of([vectors]), distances, **options).set_index("metric")
        assert table["p_items"][f"rsa_{metric}"] == pytest.approx(exact.pvalue, abs=0.02)


def test_the_interval_over_items_adds_a_jackknife_to_the_participants_variance(group):
    space, distances, _ = group
    model = cosines(space.vectors)

    def scores(kept):
        return [stats.pearsonr(model[kept], -own[kept])[0] for own in distances]

    without = [np.mean(scores((ABOVE[0] != i) & (ABOVE[1] != i))) for i in range(12)]
    parts = np.array([11 * np.var(without), stats.sem(scores(slice(None))) ** 2])
    half = stats.t.ppf(0.975, parts.sum() ** 2 / (parts**2 / [11, 6]).sum()) * np.sqrt(parts.sum())
    row = rsa_row(space, distances, interval="items", draws=100)
    assert row["interval"] == "items+participants"
    assert (row["value"] - row["low"], row["high"] - row["value"]) == pytest.approx((half, half))


def test_the_tests_over_items_hold_their_level_and_have_power():
    """Twelve items and twenty raters. Three spaces are random, and one is near the truth."""
    random, rows, differences = np.random.default_rng(0), [], []
    setup = Setup(Scoring(rsa=True, draws=100), metric="pearson")
    for _ in range(100):
        latent = random.normal(size=(12, 8))
        noise = random.normal(size=(4, 12, 8))
        spaces = {
            n: space_of([v], WORDS)
            for n, v in zip("abct", [*noise[:3], latent + noise[3]], strict=True)
        }
        test = Similarities("t", WORDS, WORDS, np.transpose(ABOVE), rate(random, latent, 20), [])
        results = SimilarityTask().score(spaces, test, setup)
        rows += (vars(score) for score in results.scores if score.metric == "rsa_pearson")
        differences += (vars(d) for d in results.differences if d.versus != "t")
    table, differences = pd.DataFrame(rows), pd.DataFrame(differences)
    rates = (table[["p", "p_items"]] < 0.05).groupby(table["space"] == "t").mean()
    assert 0.02 < rates["p_items"][False] < 0.08 and rates["p"][False] > 0.2
    assert rates["p_items"][True] > 0.8
    false = (differences["p"] < 0.05).groupby(differences["over"]).mean()
    assert false["items+participants"] < 0.06 and false["participants"] > 0.2
