"""Brain decoding against a plain loop. The images are generated, unless from `data`."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import io, stats
from scipy.spatial.distance import cosine

import connote
from connote import ConnoteError, ConnoteWarning, Space
from connote.space.model import unit_rows
from connote.stats.leave_two_out import PENALTIES, Ridge, stable_voxels


def generate(words=14, dims=4, voxels=60, informative=15, noise=1.0, seed=0):
    """Word vectors, and six presentations of images that they drive in the first voxels."""
    random = np.random.default_rng(seed)
    vectors = unit_rows(random.normal(size=(words, dims)))
    weights = random.normal(size=(dims, voxels)) * (np.arange(voxels) < informative)
    images = (vectors @ weights)[:, None] + random.normal(3, noise, (words, 6, voxels))
    return vectors, images.astype("f4")


def plain_voxels(training, count):
    pairs = np.triu_indices(training.shape[1], 1)
    stability = [np.corrcoef(training[:, :, v].T)[pairs].mean() for v in range(training.shape[2])]
    return np.argsort(stability)[-count:]


def plain_fold(vectors, responses, held, count):
    training = np.delete(np.arange(len(vectors)), held)
    images = responses.mean(axis=1, dtype=float)[:, plain_voxels(responses[training], count)]
    images, x = images - images[training].mean(axis=0), vectors - vectors[training].mean(axis=0)
    y, n = images[training], len(training)
    scores, guesses = [], []
    for penalty in PENALTIES:
        solve = np.linalg.solve(
            x[training].T @ x[training] + penalty * np.eye(x.shape[1]), x[training].T
        )
        hat = x[training] @ solve
        scores.append(((y - hat @ y) ** 2).sum(axis=0) / (n - 1 - np.trace(hat)) ** 2)
        guesses.append(x[list(held)] @ solve @ y)
    a, b = np.array(guesses)[np.argmin(scores, axis=0), :, np.arange(count)].T
    first, second = images[list(held)]
    return cosine(a, first) + cosine(b, second) < cosine(a, second) + cosine(b, first)


def test_voxels_are_chosen_inside_each_fold():
    _, responses = generate()
    chosen = stable_voxels(responses, 20)
    for fold, held in enumerate(itertools.combinations(range(14), 2)):
        assert set(chosen[fold]) == set(plain_voxels(np.delete(responses, held, axis=0), 20))
    responses[:, :, 3] = 5
    assert not (stable_voxels(responses, 59) == 3).any()


@pytest.mark.parametrize("dims", [4, 40])
@pytest.mark.parametrize("shuffled", [False, True])
def test_every_fold_agrees_with_a_plain_loop(dims, shuffled):
    vectors, responses = generate(dims=dims, noise=3)
    order = np.random.default_rng(1).permutation(14) if shuffled else np.arange(14)
    ours = Ridge(vectors).matches(responses.mean(axis=1), stable_voxels(responses, 20), order)
    folds = itertools.combinations(range(14), 2)
    assert ours.tolist() == [plain_fold(vectors, responses[order], held, 20) for held in folds]
    assert 0.1 < ours.mean() < 0.95


def write_mat(path, words, responses):
    """Trials in Mitchell's layout: each block presents every word, in an order of its own."""
    random = np.random.default_rng(0)
    trials = [(w, p) for p in range(6) for w in random.permutation(len(words))]
    data = np.empty((len(trials), 1), object)
    info = np.empty(
        (1, len(trials)), [(f, object) for f in ("cond", "cond_number", "word", "word_number")]
    )
    for t, (w, p) in enumerate(trials):
        data[t, 0], info[0, t] = (
            responses[w, p][None].astype(float),
            ("thing", 2, words[w], w % 5 + 1),
        )
    io.savemat(path, {"data": data, "info": info, "meta": {"nvoxels": responses.shape[2]}})


def test_a_planted_signal_is_found_in_either_format(tmp_path):
    vectors, responses = generate(words=20, voxels=400)
    words = [f"w{i}" for i in range(20)]
    write_mat(tmp_path / "p1.mat", words, responses)
    pd.DataFrame(responses.reshape(120, -1), np.repeat(words, 6)).to_csv(tmp_path / "p1.csv")
    files = [tmp_path / "p1.mat", tmp_path / "p1.csv"]
    table = connote.evaluate(Space(words, vectors), files, voxels=15, permutations=39)
    assert table["value"][0] == table["value"][1] > 0.95
    assert table[["metric", "n", "p"]].iloc[0].tolist() == ["accuracy", 190, 1 / 40]


def test_noise_is_at_chance_and_its_p_values_are_uniform(tmp_path):
    words, rows = [f"w{i}" for i in range(12)], []
    for seed in range(60):
        vectors, responses = generate(words=12, informative=0, seed=seed)
        write_mat(tmp_path / "p.mat", words, responses)
        rows.append(
            connote.evaluate(
                Space(words, vectors),
                tmp_path / "p.mat",
                voxels=10,
                permutations=19,
                seed=seed,
                threads=1,
            )
        )
    table = pd.concat(rows)
    assert stats.ttest_1samp(table["value"], 0.5).pvalue > 0.01
    assert stats.ttest_1samp(table["p"], 0.525).pvalue > 0.01


def test_the_interval_is_over_participants(tmp_path):
    words, (vectors, responses) = (
        [f"w{i}" for i in range(14)],
        generate(voxels=180, informative=180, noise=9),
    )
    for p in range(3):
        write_mat(tmp_path / f"p{p}.mat", words, responses[:, :, p::3])
    space = Space(words[1:], vectors[1:])
    with pytest.warns(ConnoteWarning, match="left out 1 of 14 items"):
        each = connote.evaluate(space, sorted(tmp_path.iterdir()))["value"]
        row = connote.evaluate(space, tmp_path).iloc[0]
    bounds = np.clip(stats.ttest_1samp(each, 0).confidence_interval(), 0, 1)
    assert [row.value, row.low, row.high] == pytest.approx([each.mean(), *bounds])
    assert (row.interval, row.n, row.left_out) == ("participants", 78, 13)


def test_bad_images(tmp_path):
    space = Space("ab", np.eye(2))
    io.savemat(tmp_path / "p.mat", {"betas": np.eye(3)})
    with pytest.raises(ConnoteError, match=r"p\.mat is not laid out"):
        connote.evaluate(space, tmp_path / "p.mat")
    (tmp_path / "p.csv").write_text("a,1,2\na,2,3\nb,3,1\nb,1,1\nc,2,2\n")
    with pytest.raises(ConnoteError, match=r"2 presentations, but not c \(1\)"):
        connote.evaluate(space, tmp_path / "p.csv", kind="brain")
