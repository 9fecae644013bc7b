"""Each method's settings and their limits, apart from the code that is slow to import."""

from dataclasses import dataclass

from connote.ground.errors import check_real, check_whole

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
