"""Every kind of entry that gives a matrix."""

from collections.abc import Mapping

from connote.errors import check_choice
from connote.methods.method import SpaceMethod
from connote.methods.registry import SPACE_METHODS, space_method
from connote.study.matrices.entry import MatrixEntry
from connote.study.matrices.imported import ImportedMatrix
from connote.study.matrices.predicted import Predicted

MATRIX_METHODS: dict[str, type[MatrixEntry]] = {
    kind.name: kind for kind in (ImportedMatrix, Predicted)
}
"""By the value of an entry's `method`."""


def model_method(entry: Mapping[str, object]) -> type[SpaceMethod | MatrixEntry]:
    """The kind of an entry of [spaces]. One that says what a matrix's values are is a matrix."""
    name = entry.get("method", "matrix" if "model_values" in entry else None)
    if name is not None:
        check_choice("method", name, [*SPACE_METHODS, *MATRIX_METHODS])
    return MATRIX_METHODS.get(str(name)) or space_method(entry)
