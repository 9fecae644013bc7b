"""A matrix that was made elsewhere, as an entry of a study."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated

from connote.errors import ConnoteError, ConnoteWarning
from connote.io.reading import PathLike
from connote.judgments.stimuli import Item
from connote.methods.costs import Cost, Size
from connote.methods.imported import Imported
from connote.parameters import Input, InStudy, OneOf
from connote.space.matrices.matrix import SimilarityMatrix
from connote.space.matrices.opening import matrices_in
from connote.space.matrices.squares import SIGNS
from connote.space.models import open_model
from connote.study.cache import Cache
from connote.study.matrices.entry import MadeMatrix, MatrixEntry

_MOST_BYTES_TO_TRY = 20e6


class ImportedMatrix(MatrixEntry):
    """A labelled matrix, rsatoolbox's file, or a prediction's folder."""

    name = "matrix"

    source: Annotated[PathLike, Input("file"), InStudy("file")]
    """The file or the folder."""
    model_values: Annotated[str | None, OneOf(SIGNS)] = None
    """What its numbers are. By default its diagonal or its name shows that, and a note says what
    was taken."""

    @cached_property
    def _matrix(self) -> SimilarityMatrix:
        """What the file holds."""
        if not isinstance(model := open_model(self.source, self.model_values), SimilarityMatrix):
            raise ConnoteError(f"{self.source} holds vectors, and no matrix. Give only its `file`.")
        return model

    def check_files(self) -> None:
        _ = self._matrix

    def make(self, stimuli: Sequence[Item], cache: Cache) -> MadeMatrix:
        turned = ", as distances whose sign was turned" * self._matrix.of_distances
        return MadeMatrix(self._matrix, f"read from {Path(self.source).name}{turned}")

    def cost(self, stimuli: Sequence[Item]) -> Cost:
        return Cost(Size(len(self._matrix.ids), "measured"), 0, 3 * self._matrix.values.nbytes, 0)


def as_matrix_entry(entry: Imported) -> ImportedMatrix | None:
    """An entry that names only a file, as a matrix's; if that is what the file holds."""
    path = Path(str(entry.source))
    with warnings.catch_warnings(action="ignore", category=ConnoteWarning):  # it is read again
        if path.is_file() and path.stat().st_size < _MOST_BYTES_TO_TRY and not entry.encoding:
            is_matrix = not entry.escape and isinstance(open_model(path), SimilarityMatrix)
        else:
            is_matrix = bool(matrices_in(path))
    return ImportedMatrix(source=path) if is_matrix else None
