"""What skip-gram's trainer needs to know."""

from dataclasses import dataclass

FINAL_RATE = 1e-4
"""Where the learning rate ends."""


@dataclass(frozen=True)
class Settings:
    """The options of `SkipGram` that a run follows, with none left open: Iordan et al.'s."""

    dims: int = 100
    window: int = 9
    negatives: int = 5
    epochs: int = 5
    min_count: int = 5
    subsample: float = 1e-3
    learning_rate: float = 0.025
