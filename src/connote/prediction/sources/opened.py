"""The sources that one prediction draws on, opened."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from connote.compute.arrays import Floats, Floats32
from connote.compute.resources import Resources
from connote.errors import ConnoteError
from connote.prediction.sources.encoder import Encoder
from connote.prediction.sources.english_vectors import EnglishVectors
from connote.prediction.sources.registry import SOURCES, source_folder
from connote.prediction.sources.word_vectors import WordVectors
from connote.prediction.sources.wordnet import WordNet


class Encodings:
    """An encoder that reads each text only once."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._known = encoder, dict[str, Floats32]()

    def of(self, texts: Sequence[str]) -> Floats:
        """A unit row for each text."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(new, self._encoder.encode(new), strict=True))
        return np.array([self._known[text] for text in texts], np.float64)


@dataclass(frozen=True)
class Sources:
    """Each source, or None. `missing` says why one that was wanted could not be had."""

    vectors: WordVectors | None
    wordnet: WordNet | None
    encoder: Encodings | None
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        """Those that are here."""
        each = zip(SOURCES, (self.vectors, self.wordnet, self.encoder), strict=True)
        return tuple(name for name, source in each if source)

    def only(self, names: Collection[str]) -> Self:
        """Some of them."""
        return replace(
            self,
            vectors=self.vectors if "english-vectors" in names else None,
            wordnet=self.wordnet if "wordnet" in names else None,
            encoder=self.encoder if "encoder" in names else None,
        )


def open_sources(named: Collection[str], resources: Resources) -> Sources:
    """The named sources, or else as many of them all as can be had."""
    folders: dict[str, Path] = {}
    missing: dict[str, str] = {}
    for name in named or SOURCES:
        try:
            folders[name] = source_folder(name, progress=resources.progress)
        except ConnoteError as error:
            if named:
                raise
            missing[name] = str(error)
    if not folders:
        raise ConnoteError("A prediction needs at least one source. " + " ".join(missing.values()))
    english, wordnet, encoder = map(folders.get, SOURCES)
    return Sources(
        WordVectors(EnglishVectors(english)) if english else None,
        WordNet(wordnet) if wordnet else None,
        Encodings(Encoder(encoder, resources.threads)) if encoder else None,
        missing,
    )
