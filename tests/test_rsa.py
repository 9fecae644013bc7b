import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from scipy import stats
from scipy.spatial.distance import squareform
from worlds import cosines, rate, space_of

import connote
from connote import ConnoteError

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
