"""What an entry that gives a matrix provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from connote.evaluation.results import Row
from connote.judgments.stimuli import Item
from connote.methods.costs import Cost
from connote.methods.method import Job
from connote.parameters import Parameters
from connote.space.matrices.matrix import SimilarityMatrix
from connote.study.cache import Cache


@dataclass(frozen=True)
class MadeMatrix:
    """A matrix, and what a report says of it."""

    matrix: SimilarityMatrix
    origin: str
    """Completes "The similarities called NAME were", in the Methods paragraph."""
    stimuli: Sequence[Row] = ()
    """How each item was understood, where there is anything to say."""


class MatrixEntry(Parameters, ABC):
    """An entry of [spaces] that has only similarities."""

    name: ClassVar[str]
    """The value of `method` that chooses it."""

    @abstractmethod
    def make(self, stimuli: Sequence[Item], cache: Cache) -> MadeMatrix:
        """The matrix. The entry's sources are opened by now. `stimuli` are a test's, or none."""

    @abstractmethod
    def cost(self, stimuli: Sequence[Item]) -> Cost:
        """Roughly what `make` would take."""

    def job(self, stimuli: Sequence[Item], cache: Cache) -> Job | None:
        """The step that `make` keeps in the cache, if that can be known without any work."""
        return None

    @property
    def follows_tests(self) -> bool:
        """Whether it has a matrix for each test, of that test's own items."""
        return False

    def check_files(self) -> None:
        """Refuse files that cannot be used, before a study starts any work."""
