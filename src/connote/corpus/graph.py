"""A corpus's category graph, as it is stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from connote.compute.arrays import Bools, Indices

Links = tuple[Indices, Indices]
"""Two arrays of one length, such as some categories and what each holds."""

_NAMES = "categories.parquet"
_LISTS = ("subcategories", "articles")


@dataclass(frozen=True)
class Ragged:
    """A list of numbers for each category: `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Indices
    values: Indices

    @classmethod
    def of(cls, links: list[Links], count: int) -> Self:
        """From pieces of (category, value), which are used up so that memory holds them once."""
        sizes = np.zeros(count, np.int64)
        for owners, _ in links:
            np.add.at(sizes, owners, 1)
        offsets = np.append(0, np.cumsum(sizes))
        values, free = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
        while links:
            owners, members = links.pop(0)
            order = np.argsort(owners, kind="stable")
            owners, members = owners[order], members[order]
            distinct, firsts, times = np.unique(owners, return_index=True, return_counts=True)
            values[np.arange(len(order)) + np.repeat(free[distinct] - firsts, times)] = members
            free[distinct] += times
        return cls(offsets, values)

    def take(self, categories: Indices) -> Links:
        """Some categories' values end to end, and the category that each belongs to."""
        starts = self.offsets[categories]
        sizes = self.offsets[categories + 1] - starts
        places = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        return self.values[places], np.repeat(categories, sizes)


@dataclass(frozen=True)
class CategoryGraph:
    """Categories by number. `redirects` is where each has moved, or -1.

    Its arrays are only ever read, so threads may share it.
    """

    names: pa.Array
    hidden: Bools
    redirects: Indices
    subcategories: Ragged
    articles: Ragged

    def save(self, folder: Path) -> None:
        """Write the graph among a corpus's files."""
        table = pa.table({"name": self.names, "hidden": self.hidden, "redirect": self.redirects})
        pq.write_table(table, folder / _NAMES, use_dictionary=False)
        for name in _LISTS:
            for part, array in vars(getattr(self, name)).items():
                np.save(folder / f"{name}.{part}.npy", array)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The graph among a corpus's files. The links are mapped, not read."""
        with pq.ParquetFile(folder / _NAMES) as file:
            table = file.read()
        lists = (
            Ragged(*(np.load(folder / f"{name}.{part}.npy", "r") for part in ("offsets", "values")))
            for name in _LISTS
        )
        flags = table["hidden"].to_numpy(), table["redirect"].to_numpy()
        return cls(table["name"].combine_chunks(), *flags, *lists)
