"""NNSE as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.threads import thread_count
from connote.compute.workers import Matrix, workers
from connote.errors import ConnoteError
from connote.methods.nnse.dictionary import Dictionary
from connote.methods.nnse.solver import calibrate, fit, memory_needed
from connote.methods.nnse.sparse_coding import encode
from connote.methods.nnse.settings import SparseCoding

_FLOATS = [np.float64, np.float32]
_LARGEST = 1e15
_FORGETTING = 16
"""`partial_fit` remembers about one part in this many of the rows so far."""


class NNSE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Non-negative sparse embedding (Murphy, Talukdar and Mitchell 2012).

    Finds codes A and a dictionary D that minimise the mean over the rows x of X of

        ½‖x − aD‖² + alpha·‖a‖₁,    with a ≥ 0 and every row of D of length at most 1.

    X is taken as it is; the default alpha suits rows of unit length. The work is done in X's
    precision, and float32 takes half the time.

    Args:
        n_components: The rows of D, which may be more than X has columns; by default as many.
        alpha: The penalty, on the scale of SPAMS and scikit-learn. The paper's λ is twice it.
        random_state: A seed, which decides the result whatever `threads` is.
        active: Instead of using `alpha`, find the one that gives rows this many weights on average.
        max_iter: The most passes over X.
        tol: Stop when a pass lowers the objective by less than this share.
        dict_init: The dictionary to start from; by default, rows of X.
        threads: By default, every core that this process may use.

    Attributes:
        components_: The dictionary D.
        alpha_: The penalty that was used.
        objective_history_: The objective at each pass, or on each batch of `partial_fit`.
        n_iter_: The passes or batches so far.
    """

    def __init__(
        self,
        n_components: int | None = None,
        alpha: float = SparseCoding.alpha,
        random_state: Any = None,
        *,
        active: float | None = None,
        max_iter: int = SparseCoding.passes,
        tol: float = SparseCoding.tolerance,
        dict_init: Any = None,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.random_state = random_state
        self.active = active
        self.max_iter = max_iter
        self.tol = tol
        self.dict_init = dict_init
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the dictionary."""
        rows = self._rows(X, reset=True)
        settings, self._random = self._settings(rows), self._generator()
        with workers(thread_count(self.threads)) as pool:
            quiet, start = Meter("NNSE", show=False), self._start(rows, settings)
            found = fit(rows, settings, self._random, pool, quiet, start)
        self._dictionary, self._rows_so_far = found.dictionary, len(rows)
        self.components_, self.alpha_ = found.dictionary.atoms.copy(), found.alpha
        self.objective_history_, self.n_iter_ = found.history, len(found.history)
        for fault in found.faults:
            warnings.warn(fault, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Move the dictionary by one batch. Earlier batches fade, the oldest most."""
        first = not hasattr(self, "_dictionary")
        rows = self._rows(X, reset=first)
        settings = self._settings(rows)
        if first:
            self._random, start = self._generator(), self._start(rows, settings)
            self._dictionary = Dictionary.initial(rows, settings.dims, self._random, start)
            self.alpha_, self.objective_history_ = settings.alpha, []
            self.n_iter_ = self._rows_so_far = 0
        dictionary = self._dictionary
        rows = rows.astype(dictionary.atoms.dtype, copy=False)
        with workers(thread_count(self.threads)) as pool:
            self.alpha_ = (
                calibrate(rows, dictionary.atoms, self.alpha_, settings.active, pool)[0]
                if settings.active
                else settings.alpha
            )
            coded = encode(rows, dictionary.atoms, self.alpha_, pool, rough=True)
            fade = (self._rows_so_far / (self._rows_so_far + len(rows))) ** _FORGETTING
            dictionary.learn(rows, coded.codes, fade, pool)
            if dictionary.seen > 2 * settings.dims:
                dictionary.renew(rows, coded, self.alpha_, self._random, pool)
        self._rows_so_far += len(rows)
        self.components_, self.n_iter_ = dictionary.atoms.copy(), self.n_iter_ + 1
        self.objective_history_.append(float(coded.losses.mean()))
        return self

    def transform(self, X: Any) -> Matrix:
        """The best codes for any rows, as a dense array."""
        check_is_fitted(self, "components_")
        rows = self._rows(X, reset=False)
        atoms = np.ascontiguousarray(self.components_, rows.dtype)
        check_memory(rows.itemsize * len(rows) * len(atoms), "The codes", "Transform X in parts.")
        alpha = self.alpha_ if self.active else self._settings(rows).alpha
        with workers(thread_count(self.threads)) as pool:
            coded = encode(rows, atoms, alpha, pool)
        if coded.unsettled:
            warnings.warn(coded.shortfall(), ConvergenceWarning, stacklevel=2)
        return coded.codes.toarray()

    def inverse_transform(self, X: Any) -> Matrix:
        """The rows that some codes stand for."""
        check_is_fitted(self, "components_")
        return check_array(X, accept_sparse=True) @ self.components_

    def _rows(self, X: Any, *, reset: bool) -> Matrix:
        shape: Any = getattr(X, "shape", ())
        if len(shape) == 2:  # before anything is copied or scanned
            dims = self.n_components if isinstance(self.n_components, int) else shape[1]
            single = getattr(X, "dtype", None) == np.float32
            needed = (memory_needed(shape[0], shape[1], dims) + 4.0 * shape[0] * shape[1]) * (
                1 if single else 2
            )
            what = f"NNSE of a {shape[0]:,} by {shape[1]:,} matrix in {dims:,} dimensions"
            check_memory(needed, what, "Use fewer components, or float32, or partial_fit.")
        rows = validate_data(self, X, reset=reset, dtype=_FLOATS, order="C")
        if max(rows.max(), -rows.min()) > _LARGEST:
            raise ConnoteError(f"X has values beyond {_LARGEST:g}. Scale its rows to unit length.")
        return rows

    def _settings(self, rows: Matrix) -> SparseCoding:
        dims = rows.shape[1] if self.n_components is None else self.n_components
        return SparseCoding(dims, self.alpha, self.active, self.max_iter, self.tol)

    def _generator(self) -> np.random.Generator:
        state = self.random_state
        if isinstance(state, np.random.RandomState) or state is None:
            state = check_random_state(state).randint(2**31 - 1)
        return np.random.default_rng(state)

    def _start(self, rows: Matrix, settings: SparseCoding) -> Matrix | None:
        if self.dict_init is None:
            return None
        start = check_array(self.dict_init, dtype=rows.dtype)
        if start.shape != (wanted := (settings.dims, rows.shape[1])):
            raise ConnoteError(f"dict_init has shape {start.shape}; it must have shape {wanted}.")
        return start

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
