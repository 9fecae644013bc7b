"""A stored corpus, opened."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from connote.corpus.graph import CategoryGraph
from connote.corpus.syntax import HEADS, RELATIONS, SENTENCES, Syntax
from connote.errors import ConnoteError, counted, listing
from connote.io.folders import Folder, damaged, digest
from connote.io.notebook import card
from connote.io.reading import PathLike
from connote.io.spelling import Spelling
from connote.parameters import Input

if TYPE_CHECKING:
    import pandas as pd

TOKENS, OFFSETS = "tokens.npy", "offsets.npy"
VOCABULARY, DOCUMENTS = "vocabulary.parquet", "documents.parquet"
_PIECE = 1 << 21


class Corpus:
    """Tokenised documents with their metadata, read from disk as they are needed.

    `ids[offsets[i]:offsets[i + 1]]` are document i's words, as places in `words`, which runs from
    the most frequent word to the rarest.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        try:
            self.ids: NDArray[np.uint32] = np.asarray(np.load(folder.data / TOKENS, "r"))
            self.offsets: NDArray[np.int64] = np.asarray(np.load(folder.data / OFFSETS, "r"))
            self._vocabulary = pq.ParquetFile(folder.data / VOCABULARY)
            self._documents = pq.ParquetFile(folder.data / DOCUMENTS)
            parts = (HEADS, RELATIONS, SENTENCES) if self.relation_names else ()
            self._parse = {name: np.asarray(np.load(folder.data / name, "r")) for name in parts}
            self.spelling = Spelling.from_manifest(folder.manifest["tokeniser"])
        except (ValueError, KeyError, OSError) as error:
            raise damaged(folder.path, error) from error
        if self.offsets[0] != 0 or self.offsets[-1] != len(self.ids):
            raise damaged(folder.path, "its offsets do not span its tokens")

    @classmethod
    def open(cls, path: PathLike) -> Self:
        """Open a corpus folder."""
        return cls(Folder.open(path, "corpus"))

    @property
    def path(self) -> Path:
        """Where the corpus is stored."""
        return self.folder.path

    @property
    def name(self) -> str:
        """The folder's name, less `.corpus`."""
        return self.path.resolve().name.removesuffix(".corpus")

    @property
    def manifest(self) -> dict[str, Any]:
        """How the corpus was made."""
        return self.folder.manifest

    @property
    def size(self) -> int:
        """The number of running words."""
        return len(self.ids)

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary."""
        return self.commonest(None)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each of `words` occurs."""
        return self._vocabulary.read(["count"])["count"].to_numpy()

    @cached_property
    def documents(self) -> "pd.DataFrame":
        """One row for each document: its title, its source and its own fields."""
        # As floats, long ids would collide.
        table = self.metadata().to_pandas(integer_object_nulls=True)
        titles = table.pop("title") if "title" in table else None
        if titles is None or titles.isna().any():
            places = table["source_file"].astype(str) + ":" + table["source_line"].astype(str)
            titles = places if titles is None else titles.astype(object).fillna(places)
        table.insert(0, "title", titles)
        return table

    def commonest(self, count: int | None) -> list[str]:
        """The first `count` of `words`, without loading the rest as Python strings."""
        return self._vocabulary.read(["word"])["word"][:count].to_pylist()

    def metadata(self) -> pa.Table:
        """The documents' fields as they are stored."""
        return self._documents.read()

    def tokens(self, document: int) -> list[str]:
        """One document's words."""
        if not -len(self) <= document < len(self):
            raise IndexError(f"{self.path} has {len(self):,} documents; there is no {document}.")
        document %= len(self)
        words = self.words
        return [words[i] for i in self.ids[self.offsets[document] : self.offsets[document + 1]]]

    def places(self, documents: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
        """Where the chosen documents' words are, end to end, in pieces of bounded size."""
        starts = self.offsets[documents]
        bounds = np.concatenate([[0], np.cumsum(self.offsets[documents + 1] - starts)])
        for low in range(0, bounds[-1], _PIECE):
            high = min(low + _PIECE, bounds[-1])
            first, last = np.searchsorted(bounds, low, "right") - 1, np.searchsorted(bounds, high)
            lengths = np.diff(np.clip(bounds[first : last + 1], low, high))
            shifts = starts[first:last] - bounds[first:last]
            yield np.arange(low, high) + np.repeat(shifts, lengths)

    @property
    def relation_names(self) -> list[str]:
        """The dependency relations, or none if the corpus is not parsed."""
        return self.manifest.get("relations", [])

    def parse_part(self, name: str) -> NDArray[Any]:
        """Of a parsed corpus: `heads`, `relations` or `sentences`."""
        return self._parse[f"{name}.npy"]

    def syntax(self, places: NDArray[np.int64]) -> Syntax:
        """The parse of the words at some places."""
        sentences = self._parse[SENTENCES]
        opens = sentences[np.searchsorted(sentences, places)] == places
        parts = self._parse[HEADS][places], self._parse[RELATIONS][places]
        return Syntax(*parts, opens, self.relation_names)

    def category_graph(self) -> CategoryGraph:
        """The categories of a corpus that was built from a wiki's dump."""
        if "categories" not in self.manifest:
            raise ConnoteError(
                f"{self.path} has no category graph. Walk the corpus that `connote corpus` builds "
                "from a wiki's dump, or choose documents with --where or --like."
            )
        try:
            return CategoryGraph.read(self.folder.data)
        except (ValueError, KeyError, OSError) as error:
            raise damaged(self.path, error) from error

    def text_hash(self) -> str:
        """A hash of all that training sees, which the metadata is no part of."""
        text = self.folder.content(TOKENS, OFFSETS, VOCABULARY, *self._parse)
        return digest([text, self.spelling.to_manifest()])

    def as_input(self) -> dict[str, Any]:
        """How the manifest of a space records this corpus."""
        return {"name": self.name, "words": self.size, "content": self.text_hash()}

    def _repr_html_(self) -> str:
        facts = {"fields": listing(self._documents.schema_arrow.names)}
        return card(repr(self)[1:-1], facts | {"commonest words": listing(self.commonest(12))})

    def __reduce__(self) -> tuple[Any, ...]:
        return self.open, (self.path.absolute(),)  # sent to another process by its path

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.tokens, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"<Corpus {self.name}: {counted(len(self), 'document')}, {counted(self.size, 'word')}>"
        )


CorpusLike = Corpus | PathLike
CorpusInput = Annotated[CorpusLike, Input("corpus")]


def as_corpus(corpus: CorpusLike) -> Corpus:
    """The corpus itself, or the one at a path."""
    return corpus if isinstance(corpus, Corpus) else Corpus.open(corpus)
