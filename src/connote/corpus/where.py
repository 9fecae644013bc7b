"""Choosing documents by their metadata."""

import numpy as np

from connote.compute.arrays import Ints
from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.io.tables.where import Condition, Matcher


def matching(corpus: Corpus, conditions: list[Condition]) -> Ints:
    """The documents that meet the conditions. Of those with = or ~ on one field, any will do."""
    chosen = Matcher(corpus.documents, corpus.path, "document").meeting(conditions)
    if not chosen.any():
        raise ConnoteError(
            f"{corpus.path}: no document meets {' and '.join(map(str, conditions))}. "
            "Loosen a condition; `connote.info` shows the fields and their values."
        )
    return np.flatnonzero(chosen)
