"""The part of a space that a page can carry, for its explorer."""

import base64
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from connote.compute.arrays import slices
from connote.interpret.dimensions import Dimensions
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows

REVISION = 1

_BYTES_PER_WORD = 120
_MOST_ITEMS = 2000
_ITEMS_WITH_NEIGHBOURS = 200
_NEIGHBOURS = 12
_ROWS_AT_ONCE = 1 << 14


def _packed(array: NDArray[np.number], kind: str) -> str:
    """An array in base64, as numbers of a NumPy `kind` that the page's script reads back."""
    return base64.b64encode(np.ascontiguousarray(array, kind).data).decode()


def _neighbours(run: Space, rows: list[int]) -> list[int]:
    """The nearest words to each, in the whole vocabulary."""
    targets = unit_rows(run.take(rows)).astype(np.float32)
    parts = map(run.take, slices(len(run), _ROWS_AT_ONCE))
    cosines = np.hstack([targets @ unit_rows(part).astype(np.float32).T for part in parts])
    count = min(_NEIGHBOURS + 1, len(run))
    return np.unique(np.argpartition(-cosines, count - 1, axis=1)[:, :count]).tolist()


def excerpt(space: Space, labels: Sequence[str], words: int) -> dict[str, object]:
    """The commonest words, some items and their neighbours, with a byte for each weight.

    `words` is how many fit at 100 dimensions; a wider space gets fewer.
    """
    matched = MatchedItems(space, labels[:_MOST_ITEMS])
    items = list(dict.fromkeys(rows[0] for rows in matched.rows if rows))
    width = 3 * space.vectors.size / len(space) if space.is_sparse else space.dims
    common = range(min(len(space), int(words * min(1, _BYTES_PER_WORD / max(width, 1)))))
    near = (
        _neighbours(space, items[:_ITEMS_WITH_NEIGHBOURS])
        if items and len(common) < len(space)
        else []
    )
    rows = sorted({*common, *items, *near})
    vectors = space.take(rows) * Dimensions(space).signs
    scales = np.abs(vectors).max(axis=1) / 127
    codes = np.round(vectors / np.where(scales > 0, scales, 1)[:, None])
    content = {"words": [space.words[row] for row in rows], "dims": space.dims, "of": len(space)}
    content |= {"scales": _packed(scales, "<f4")}
    content["labels"] = [
        [label, word]
        for label, word in zip(matched.labels, matched.words, strict=True)
        if word not in ("", label)
    ]
    if not space.is_sparse:
        return content | {"values": _packed(codes, "i1")}
    lists = sparse.csr_array(codes)
    content |= {"values": _packed(lists.data, "i1"), "starts": _packed(lists.indptr, "<u4")}
    return content | {"columns": _packed(lists.indices, "<u2")}
