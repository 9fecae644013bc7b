"""The options of NNSE's solver."""

from typing import Annotated

from annotated_types import Interval

from connote.errors import ConnoteError
from connote.parameters import Parameters, Positive


class Fitting(Parameters):
    """The size of the dictionary, and when to stop learning it."""

    dims: Positive = 1000
    """Dimensions of the sparse space."""
    active: Annotated[float, Interval(ge=1)] | None = None
    """In place of `alpha`, find the penalty that gives words this many dimensions on average."""
    passes: Positive = 200
    """The most passes over the words."""
    tolerance: Annotated[float, Interval(ge=0, le=1)] = 1e-3
    """Stop when a pass lowers the objective by less than this share."""

    def check(self) -> None:
        if self.active is not None and self.active > self.dims:
            raise ConnoteError(
                f"`active` must be a number from 1 to {self.dims:,}, not {self.active:g}."
            )


class SparseCoding(Fitting):
    """All that the solver needs."""

    alpha: Annotated[float, Interval(ge=0)] = 0.05
    """The penalty on the weights, unless `active` decides it."""
