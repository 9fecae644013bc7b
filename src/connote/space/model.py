"""A space in memory: looking words up and comparing them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from connote.errors import (
    ConnoteError,
    UnknownWordError,
    check_whole,
    counted,
    listing,
    nearest,
    needs_extra,
)
from connote.io.folders import Folder
from connote.io.notebook import card
from connote.io.spelling import Spelling

_ROWS_AT_ONCE = 1 << 14


def unit_rows(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """Rows scaled to length one. A row of zeros stays so, and has cosine 0 with everything."""
    rows = np.asarray(matrix, np.float64)
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


class Space:
    """Words by dimensions, dense or sparse, from one or several seeded runs.

    `vectors` of several dense runs is their mean after rotation onto the first; of sparse runs, it
    is the first. `arrays` holds whatever else a run learned, such as skip-gram's `outputs`.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: Any,
        *,
        counts: Iterable[int] | None = None,
        name: str = "space",
    ) -> None:
        self.words = [str(word) for word in words]
        self.vectors: Any = (
            sparse.csr_array(vectors, dtype=np.float32)
            if sparse.issparse(vectors)
            else np.asarray(vectors, np.float32)
        )
        self.counts = None if counts is None else np.asarray(counts, np.int64)
        self.name = name
        self.spelling = Spelling()
        self.seed: int | None = None
        self.arrays: Mapping[str, NDArray[Any]] = {}
        self.manifest: dict[str, Any] = {"method": "imported"}
        self.folder: Folder | None = None
        self._runs: list[Self] = []
        shape = self.vectors.shape
        if len(shape) != 2 or 0 in shape or shape[0] != len(self.words):
            raise ConnoteError(
                f"{name}: {counted(len(self.words), 'word')} need one row of numbers each, but "
                f"the vectors have shape {shape}."
            )
        if self.counts is not None and self.counts.shape != shape[:1]:
            raise ConnoteError(f"{name}: give one count for each word, or none.")
        # A stored space was checked when it was written; reading it all would slow every opening.
        if not isinstance(vectors, np.memmap):
            self._check_content()

    def _check_content(self) -> None:
        if len(self._rows) < len(self.words):
            twice = [word for word, times in Counter(self.words).items() if times > 1]
            raise ConnoteError(
                f"{self.name}: words occur twice: {listing(twice)}. Keep one of each."
            )
        values = self.vectors.data if self.is_sparse else self.vectors
        if values.size and not np.isfinite([values.min(), values.max()]).all():
            raise ConnoteError(f"{self.name}: the vectors hold NaN or infinity. Remove those rows.")

    def with_runs(self, runs: Sequence[tuple[int | None, Any, Mapping[str, NDArray[Any]]]]) -> Self:
        """Attach each run's seed, vectors and other arrays."""
        made = []
        for seed, vectors, arrays in runs:
            run = copy(self) if len(runs) > 1 else self
            run.seed, run.vectors, run.arrays = seed, vectors, arrays
            if run is not self:
                run.folder, run.manifest = None, {**self.manifest, "seed": seed}
            made.append(run)
        self._runs = made if len(made) > 1 else []
        return self

    @property
    def runs(self) -> list[Self]:
        """One space for each seed."""
        return list(self._runs) or [self]

    @property
    def path(self) -> Path | None:
        """The folder that this space was opened from."""
        return self.folder.path if self.folder else None

    @property
    def dims(self) -> int:
        """The number of dimensions."""
        return int(self.vectors.shape[1])

    @property
    def is_sparse(self) -> bool:
        """Whether `vectors` is a SciPy sparse array."""
        return bool(sparse.issparse(self.vectors))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def find(self, item: str) -> int | None:
        """The row for a stimulus: its exact spelling, else normalised, else as a joined phrase."""
        return self.spelling.find(item, self._rows)

    def row(self, item: str) -> int:
        """Like `find`, but an unknown word is an error that offers the nearest spellings."""
        if (found := self.find(item)) is not None:
            return found
        wanted = item.casefold()
        close = [w for w in self.words[:200_000] if abs(len(w) - len(wanted)) <= 2]
        advice = "Check its spelling; words rarer than --min-count are not learned."
        if len(self.spelling.parts(item)) > 1:
            advice = "To keep a phrase as one word, build the corpus with --phrase."
        hint = nearest(item, close or self.words) or advice
        raise UnknownWordError(f"{self.path or self.name} has no word {item!r}. {hint}")

    def take(self, rows: Any) -> NDArray[np.float32]:
        """Some rows of `vectors`, as a dense array."""
        return self.vectors[rows].toarray() if self.is_sparse else np.asarray(self.vectors[rows])

    def fingerprints(self) -> list[str]:
        """A hash of the first rows of `vectors` and then of each run, by which to know a copy."""
        starts = (np.ascontiguousarray(space.take(slice(64))) for space in (self, *self.runs))
        return [hashlib.sha256(rows.data).hexdigest()[:16] for rows in starts]

    def stored_content(self) -> list[Any]:
        """All that decides what a stored space gives, for a cache key."""
        assert self.folder is not None
        return [self.folder.content(), self.manifest["tokeniser"], self.manifest["runs"]]

    def as_input(self) -> dict[str, Any]:
        """How the manifest of another space records this one."""
        content = self.folder and self.folder.content()
        return {"name": self.name, "content": content, "fingerprints": self.fingerprints()}

    def similarity(self, first: str, second: str) -> float:
        """The cosine between two words."""
        a, b = unit_rows(self.take([self.row(first), self.row(second)]))
        return float(np.clip(a @ b, -1, 1))

    def most_similar(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """The other words with the highest cosines to this one."""
        row, topn = self.row(word), check_whole("the number of neighbours", topn)
        target = unit_rows(self.take([row]))[0]
        if not target.any():
            raise ConnoteError(f"{self.name}: {word!r} is all zeros, so it has no neighbours.")
        starts = range(0, len(self), _ROWS_AT_ONCE)
        parts = (unit_rows(self.take(slice(at, at + _ROWS_AT_ONCE))) @ target for at in starts)
        cosines = np.clip(np.concatenate(list(parts)), -1, 1)
        best = np.argsort(-cosines, kind="stable")[: topn + 1]
        return [(self.words[i], float(cosines[i])) for i in best if i != row][:topn]

    def to_gensim(self) -> Any:
        """The words and `vectors` as gensim's `KeyedVectors`."""
        with needs_extra("demo", "gensim's objects"):
            from gensim.models import KeyedVectors
        made = KeyedVectors(self.dims)
        made.add_vectors(self.words, self.take(slice(None)))
        return made

    def _repr_html_(self) -> str:
        facts = {"method": self.manifest["method"], **self.manifest.get("parameters", {})}
        return card(repr(self)[1:-1], facts | {"first words": listing(self.words[:12])})

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return self.take([self.row(word)])[0]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        sizes = counted(len(self), "word"), counted(self.dims, "dimension")
        return f"<Space {self.name}: {', '.join(sizes)}, {counted(len(self.runs), 'run')}>"
