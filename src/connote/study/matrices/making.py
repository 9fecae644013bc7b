"""A study's matrices, each made once for each list of stimuli that it is asked about."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from connote.evaluation.results import Row
from connote.io.tables.writing import csv_text
from connote.io.writing import file_names
from connote.judgments.stimuli import Item
from connote.space.matrices.matrix import SimilarityMatrix
from connote.study.cache import Cache
from connote.study.file.grammar import with_sources
from connote.study.making import Made
from connote.study.matrices.entry import MadeMatrix, MatrixEntry


class Matrices:
    """The entries that give matrices, and what they have given so far."""

    def __init__(self, entries: Mapping[str, MatrixEntry], ready: Made, cache: Cache) -> None:
        self.entries, self._ready, self._cache = entries, ready, cache
        self._made: dict[tuple[str, str], MadeMatrix] = {}
        """By the entry's name and the test's, which is empty if all tests share the matrix."""

    def of(self, name: str, test: str = "", stimuli: Sequence[Item] = ()) -> SimilarityMatrix:
        """An entry's matrix for a test that has these stimuli."""
        entry = self.entries[name]
        test, stimuli = (test, stimuli) if entry.follows_tests else ("", ())

        def source(section: str, other: str) -> object:
            is_matrix = section == "spaces" and other in self.entries
            return self.of(other, test, stimuli) if is_matrix else self._ready.get(section, other)

        if (name, test) not in self._made:
            made = with_sources(entry, source).make(stimuli, self._cache)
            self._made[name, test] = replace(made, matrix=replace(made.matrix, name=name))
        return self._made[name, test].matrix

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that say what each matrix is, and how a prediction understood its items."""
        made = self._made.items()
        rows: dict[str, list[Row]] = {
            "matrices": [
                {"space": name, "test": test, "method": self.entries[name].name}
                | {"items": len(each.matrix.ids), "origin": each.origin}
                for (name, test), each in made
            ],
            "stimuli": [
                {"space": name, "test": test, **row}
                for (name, test), each in made
                for row in each.stimuli
            ],
        }
        return {name: pd.DataFrame(table) for name, table in rows.items() if table}

    def files(self) -> Iterator[tuple[str, bytes]]:
        """The path and the content of a file for each prediction, as a labelled matrix."""
        predicted = {" ".join(key).strip(): m.matrix for key, m in self._made.items() if m.stimuli}
        for name, file in file_names(predicted).items():
            ids = pd.Index(predicted[name].ids, name="similarity")
            table = pd.DataFrame(predicted[name].values[0], ids, ids)
            yield (
                f"predictions/{file}.csv",
                csv_text(table.reset_index(allow_duplicates=True)).encode(),
            )
