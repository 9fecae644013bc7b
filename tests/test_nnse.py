import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from sklearn.utils.estimator_checks import check_estimator

import connote
from connote import NNSE, ConnoteError, ConnoteWarning, Space
from connote.compute.workers import workers
from connote.methods.nnse.dictionary import Dictionary
from connote.methods.nnse.sparse_coding import encode

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def planted():
    """Rows made of three of 24 atoms in 16 columns, and those atoms."""
    random = np.random.default_rng(0)
    atoms = unit(random.normal(size=(24, 16)))
    codes = random.permuted(np.tile(np.arange(24) < 3, (2000, 1)), axis=1) * random.random(
        (2000, 24)
    )
    return unit(codes @ atoms + random.normal(0, 0.005, (2000, 16))), atoms


def objective(rows, codes, atoms, alpha):
    return (((rows - codes @ atoms) ** 2).sum(axis=1) / 2 + alpha * codes.sum(axis=1)).mean()


def with_atoms(atoms, alpha=0.05):
    model = NNSE(len(atoms), alpha)
    model.components_ = atoms
    return model


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    check_estimator(NNSE(3))


def test_the_scale_of_alpha():
    np.testing.assert_allclose(with_atoms(np.eye(2)).transform([[1, -1]]), [[0.95, 0]])


@given(
    seed=st.integers(0, 1000),
    size=st.integers(1, 120),
    width=st.integers(1, 40),
    alpha=st.sampled_from([0.001, 0.05, 0.5]),
    alike=st.sampled_from([0, 1, 30]),
    kind=st.sampled_from([np.float32, np.float64]),
)
def test_codes_meet_the_optimality_conditions(seed, size, width, alpha, alike, kind):
    random = np.random.default_rng(seed)
    atoms, rows = (unit(random.normal(alike, 1, (n, width))).astype(kind) for n in (size, 8))
    atoms[0], rows[0] = atoms[-1], 0  # twin atoms, and an empty row
    codes = with_atoms(atoms, alpha).transform(rows).astype(float)
    pull = (rows - codes @ atoms) @ atoms.T - alpha
    allowed = 1e-5 if kind is np.float32 else 1e-9
    assert codes.min() >= 0
    assert pull.max() < allowed
    assert np.abs(pull[codes > 0]).max(initial=0) < allowed


def test_codes_agree_with_scikit_learn(planted):
    rows, atoms = planted
    # scikit-learn divides the squared error by the number of columns.
    lasso = Lasso(0.05 / 16, fit_intercept=False, positive=True, tol=1e-12, max_iter=10**6)
    theirs = lasso.fit(atoms.T, rows[:100].T).coef_
    np.testing.assert_allclose(with_atoms(atoms).transform(rows[:100]), theirs, atol=1e-6)


def test_the_dictionary_step_agrees_with_a_plain_loop():
    random = np.random.default_rng(1)
    rows, start = unit(random.normal(size=(2500, 70))), unit(random.normal(size=(300, 70)))
    dictionary, expected = Dictionary.starting_at(start), start.copy()
    with workers(2) as pool:
        codes = encode(rows, start, 0.2, pool).codes
        dictionary.learn(rows, codes, 0.0, pool)
    codes = codes.toarray()
    for j, column in enumerate(codes.T):
        best = expected[j] + column @ (rows - codes @ expected) / (column @ column)
        expected[j] = best / max(1, np.linalg.norm(best))
    np.testing.assert_allclose(dictionary.atoms, expected, atol=1e-9)


def test_fit_finds_planted_atoms_with_more_of_them_than_columns(planted):
    rows, atoms = planted
    model = NNSE(24, random_state=0)
    codes = model.fit_transform(rows)
    assert ((atoms @ model.components_.T).max(axis=1) > 0.98).sum() >= 22
    assert np.linalg.norm(model.components_, axis=1).max() <= 1 + 1e-12
    assert np.array_equal(model.transform(rows), codes)
    history = model.objective_history_
    assert history[-1] == pytest.approx(objective(rows, codes, model.components_, 0.05), rel=1e-3)
    assert (np.diff(history[2:]) <= 1e-6).all()  # from when each pass takes all rows at once


def test_a_seed_decides_the_result_whatever_the_threads(planted):
    rows = planted[0].astype("f4")
    one, three, other = (
        NNSE(300, 0.1, s, threads=t).fit(rows) for s, t in ((1, 1), (1, 3), (2, 1))
    )
    assert one.components_.tobytes() == three.components_.tobytes() != other.components_.tobytes()


def test_twin_and_unused_atoms_are_replaced(planted):
    rows, atoms = planted
    model = NNSE(
        24, random_state=0, dict_init=np.vstack([np.tile(atoms[0], (12, 1)), np.zeros((12, 16))])
    )
    assert (model.fit_transform(rows) > 0).any(axis=0).all()
    assert np.tril(model.components_ @ model.components_.T, -1).max() < 0.99


def test_partial_fit_comes_near_the_full_fit(planted):
    rows, model = planted[0], NNSE(24, random_state=0)
    for batch in np.array_split(np.tile(rows, (4, 1)), 400):
        model.partial_fit(batch)
    reached = objective(rows, model.transform(rows), model.components_, 0.05)
    assert reached < 1.05 * NNSE(24, random_state=0).fit(rows).objective_history_[-1]
    assert len(model.objective_history_) == model.n_iter_ == 400


@pytest.mark.parametrize("active", [2, 7])
def test_a_number_of_active_dimensions(planted, active):
    model = NNSE(24, random_state=0, active=active).fit(planted[0])
    assert (model.transform(planted[0]) > 0).sum(axis=1).mean() == pytest.approx(active, rel=0.02)


def test_falling_short_is_never_silent(planted):
    with pytest.warns(ConvergenceWarning, match="not converged in 3 passes"):
        NNSE(24, random_state=0, max_iter=3).fit(planted[0])
    with pytest.warns(ConvergenceWarning) as caught:
        NNSE(24, random_state=0, active=22, tol=0.1).fit(planted[0][:200])
    assert "No alpha gives 22" in str(caught[-1].message)


def test_bad_input():
    with pytest.raises(ValueError, match="NaN"):
        NNSE(2).fit([[1, np.nan]])
    with pytest.raises(ConnoteError, match="GB of memory"):
        NNSE(2).fit(np.broadcast_to(0.0, (10**7, 10**6)))
    with pytest.raises(ConnoteError, match="GB of memory"):
        connote.nnse(Space("ab", np.eye(2)), dims=10**7)
    with pytest.raises(ConnoteError, match="one of the two"):
        connote.nnse(Space("ab", np.eye(2)), alpha=0.1, active=2)
    with pytest.raises(ConnoteError, match="point the same way"):
        connote.nnse(Space("ab", np.ones((2, 2))), dims=2)


def test_each_run_of_a_space_is_recoded(trained, tmp_path):
    connote.nnse(trained, tmp_path / "x.space", dims=6, seed=4)
    space = connote.load(tmp_path / "x.space")
    assert sparse.issparse(space.vectors)
    assert (space.words, [run.seed for run in space.runs]) == (trained.words, [4, 5, 6])
    assert (space.vectors != space.runs[0].vectors).nnz == 0
    assert space.similarity("Otter", "beaver") > space.similarity("otter", "car") + 0.5
    run = space.runs[2]
    rows = unit(unit(trained.runs[2].vectors) - run.arrays["mean"])
    expected = with_atoms(run.arrays["dictionary"]).transform(rows)
    np.testing.assert_allclose(run.vectors.toarray(), expected, atol=1e-3)


def test_a_word_with_no_dimension_is_named(planted):
    words = [f"w{i}" for i in range(100)]
    with pytest.warns(ConnoteWarning, match=r"no dimension for 1 word \(w0\)"):
        space = connote.nnse(
            Space(words, planted[0][:100] * (np.arange(100) > 0)[:, None]), dims=30, top=60
        )
    assert space.words == words[:60]
