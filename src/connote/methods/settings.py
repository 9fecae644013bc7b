"""Each method's settings and their limits, apart from the code that is slow to import."""

import math
from dataclasses import dataclass

from connote.errors import ConnoteError, check_choice, check_real, check_whole

FINAL_RATE = 1e-4
"""Where skip-gram's learning rate ends."""


@dataclass(frozen=True)
class SkipGram:
    """Skip-gram with negative sampling. The defaults are those of Iordan et al."""

    dims: int = 100
    window: int = 9
    negatives: int = 5
    epochs: int = 5
    min_count: int = 5
    subsample: float = 1e-3
    learning_rate: float = 0.025

    def __post_init__(self) -> None:
        checked = {
            "dims": check_whole("dims", self.dims, 1, 100_000),
            "window": check_whole("window", self.window, 1, 10_000),
            "negatives": check_whole("negatives", self.negatives, 1, 10_000),
            "epochs": check_whole("epochs", self.epochs),
            "min_count": check_whole("min_count", self.min_count),
            "subsample": check_real("subsample", self.subsample, 0, 1),
            "learning_rate": check_real("learning_rate", self.learning_rate, FINAL_RATE, 1),
        }
        for name, value in checked.items():  # plain numbers, whatever NumPy type was passed
            object.__setattr__(self, name, value)


KINDS = ("documents", "window", "dependencies")


@dataclass(frozen=True)
class Counting:
    """Which words are counted, and with what."""

    top: int = 40_000
    min_count: int = 5
    window: int = 2
    cutoff: int | None = None
    document_cutoff: int = 2

    def __post_init__(self) -> None:
        for name in ("top", "min_count", "window", "cutoff", "document_cutoff"):
            if name != "cutoff" or self.cutoff is not None:
                object.__setattr__(self, name, check_whole(name, getattr(self, name)))

    def cutoff_for(self, kind: str, words: int) -> int:
        """The least count kept. Murphy et al.'s 20, for 16 billion words, scales by the root."""
        if kind == "documents":
            return self.document_cutoff
        return self.cutoff or max(1, math.ceil(20 * math.sqrt(words / 16e9) - 0.25))


@dataclass(frozen=True)
class Reduction:
    """How the kinds of count become one space. With no `counts`, the corpus decides."""

    counts: tuple[str, ...] = ()
    dims: int = 300
    combine: str = "svd"
    inner_dims: int = 1000

    def __post_init__(self) -> None:
        for kind in self.counts:
            check_choice("kind of count", kind, KINDS)
        check_choice("combination", self.combine, ("svd", "concatenate", "balanced"))
        object.__setattr__(self, "counts", tuple(kind for kind in KINDS if kind in self.counts))
        for name in ("dims", "inner_dims"):
            object.__setattr__(self, name, check_whole(name, getattr(self, name)))


@dataclass(frozen=True)
class SparseCoding:
    """Non-negative sparse embedding of a space. `active`, if given, decides alpha."""

    dims: int = 1000
    alpha: float = 0.05
    active: float | None = None
    passes: int = 200
    tolerance: float = 1e-3
    center: bool = True

    def __post_init__(self) -> None:
        checked = {
            "dims": check_whole("dims", self.dims),
            "alpha": check_real("alpha", self.alpha, 0),
            "passes": check_whole("passes", self.passes),
            "tolerance": check_real("tolerance", self.tolerance, 0, 1),
            "active": self.active
            if self.active is None
            else check_real("active", self.active, 1, self.dims),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def sparse_coding(
    dims: int,
    alpha: float | None,
    active: float | None,
    passes: int,
    tolerance: float,
    center: bool,
    columns: int = 1,
) -> SparseCoding:
    """The settings for unit rows of so many columns. `alpha` and `active` exclude each other.

    Correlations shrink with the root of the columns, so past some 700 the default alpha does too.
    """
    if alpha is not None and active is not None:
        raise ConnoteError("`active` decides alpha. Give one of the two.")
    if alpha is None:
        alpha = min(SparseCoding.alpha, round(1.35 / math.sqrt(columns), 3))
    check_real("alpha", alpha, 1e-4, 0.99)  # from 1, every code of a unit row is zero
    return SparseCoding(dims, alpha, active, passes, tolerance, bool(center))
