import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import subspace_angles

import connote
from connote import ConnoteError, ConnoteWarning
from connote.compute.progress import Meter
from connote.compute.workers import workers
from connote.methods.svd import truncated_svd as module
from connote.methods.svd.reduction import Reduction
from connote.space.model import unit_rows


def truncated(matrix, dims, threads=2):
    with workers(threads) as pool:
        return module.truncated_svd(sparse.csr_array(matrix), dims, pool, Meter("", show=False))


def flat_spectrum(rows, columns):
    random = np.random.default_rng(0)
    return (random.random((rows, columns)) * (random.random((rows, columns)) < 0.02)).astype("f4")


@pytest.mark.parametrize("shape", [(2300, 900), (1500, 2500), (60, 500), (500, 60)])
def test_agrees_with_lapack(shape, monkeypatch):
    if min(shape) > 100:
        monkeypatch.delattr(module, "direct_svd")  # so that the iterative path is the one tested
    matrix = flat_spectrum(*shape)
    matrix[7] = 0
    found = truncated(matrix, 40)
    np.testing.assert_allclose(
        found.values, np.linalg.svd(matrix, compute_uv=False)[:40], rtol=1e-3
    )
    np.testing.assert_allclose(found.vectors.T @ found.vectors, np.eye(40), atol=1e-4)
    residuals = matrix @ (matrix.T @ found.vectors) / found.values**2 - found.vectors
    assert np.linalg.norm(residuals, axis=0).max() < 1.05 * module.TOLERANCE
    assert not found.vectors[7].any()
    assert ((found.vectors**3).sum(axis=0) >= 0).all()
    assert truncated(matrix, 40, threads=1).vectors.tobytes() == found.vectors.tobytes()


def test_no_vector_is_invented_past_the_rank():
    matrix = np.tile(flat_spectrum(10, 900), (120, 1))
    found = truncated(matrix, 20)
    np.testing.assert_allclose(
        found.values, np.linalg.svd(matrix, compute_uv=False)[:10], rtol=1e-3
    )


def test_the_papers_combination(topics):
    parts = [connote.svd(topics, counts=kind, dims=6) for kind in ("documents", "window")]
    side_by_side = np.hstack([part.vectors for part in parts])
    joined = connote.svd(topics, dims=12, combine="concatenate")
    np.testing.assert_allclose(joined.vectors, side_by_side, atol=1e-5)
    combined = connote.svd(topics, dims=4, inner_dims=6)
    left, values, _ = np.linalg.svd(side_by_side, full_matrices=False)
    assert subspace_angles(combined.vectors, left[:, :4]).max() < 1e-3
    np.testing.assert_allclose(combined.arrays["singular_values"], values[:4], rtol=1e-4)
    assert combined.similarity("otter", "beaver") > combined.similarity("otter", "car") + 0.5
    balanced = connote.svd(topics, dims=12, combine="balanced").vectors
    np.testing.assert_allclose(combined.arrays["nnse_input"], balanced, atol=1e-5)
    weighted = parts[0].vectors * parts[0].arrays["singular_values"]
    np.testing.assert_allclose(balanced[:, :6], unit_rows(weighted), atol=1e-5)


@pytest.mark.parametrize(("dims", "joined"), [(3, 10), (5, 17), (12, 20), (25, 25)])
def test_the_vectors_that_are_joined_follow_the_dimensions_and_the_words(topics, dims, joined):
    usual = connote.svd(topics, dims=dims, top=40)
    given = connote.svd(topics, dims=dims, top=40, inner_dims=joined)
    assert usual.manifest["parameters"]["inner_dims"] == joined
    np.testing.assert_allclose(usual.vectors, given.vectors, atol=1e-5)
    widest = connote.svd(topics, dims=dims, top=40, inner_dims=1000)
    assert usual.arrays["nnse_input"].tobytes() == widest.arrays["nnse_input"].tobytes()


def test_few_dimensions_keep_the_topics_apart(topics):
    space = connote.svd(topics, dims=4)
    assert space.similarity("otter", "beaver") > space.similarity("otter", "car") + 0.5


@pytest.mark.parametrize(("dims", "joined"), [(300, 1000), (1000, 1000), (3000, 1500)])
def test_from_300_dimensions_the_default_is_the_papers(dims, joined):
    assert Reduction(dims=dims).joined(2, 40_000) == joined


def test_the_vocabulary_is_the_commonest_or_given(topics):
    assert connote.svd(topics, dims=3, top=30).words == topics.words[:30]
    with pytest.warns(ConnoteWarning, match="1 word of the vocabulary.*zzyx"):
        space = connote.svd(topics, dims=2, vocabulary=["Otter", "car", "owl", "zzyx"])
    assert sorted(space.words) == ["car", "otter", "owl"]


def test_words_with_no_counts_are_left_out_and_named():
    corpus = connote.build_corpus(["a a b b once", "c c d d once", "a a c c once"])
    with pytest.warns(ConnoteWarning, match="1 word with no count.*once"):
        assert "once" not in connote.svd(corpus, counts="documents", dims=2, min_count=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"counts": "document"}, "Did you mean 'documents'"),
        ({"counts": "dependencies"}, "not parsed"),
        ({"dims": 300}, "cannot have 300 dimensions"),
        ({"dims": 5, "document_cutoff": 99}, "no word goes with any feature"),
        ({"dims": 5, "min_count": 10**6}, "lower `min_count`"),
    ],
)
def test_bad_settings(topics, options, message):
    with pytest.raises(ConnoteError, match=message):
        connote.svd(topics, **options)


def test_lda_finds_the_topics(topics):
    space = connote.lda(topics, dims=8, passes=3)
    np.testing.assert_allclose(space.vectors.sum(axis=1), 1, rtol=1e-5)
    assert space.similarity("otter", "beaver") > space.similarity("otter", "car") + 0.5
