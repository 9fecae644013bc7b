"""The numbers that `fitting` learns from people's data, and the file in which they ship."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from connote.compute.arrays import Floats

SHIPPED = Path(__file__).parent / "data" / "weights.npz"
_SHARED = ("encoding_centre", "meaning_map")
_HALF_PRECISION = ("meaning_map", "norms")

Named = Mapping[str, float]


@dataclass(frozen=True)
class Weights:
    """All that was learned for one choice of sources."""

    encoding_centre: Floats
    """What all encodings share."""
    meaning_map: Floats
    """Takes a word's vector to the directions in which words agree with their definitions."""
    senses: Named
    """The weight of each sign that a sense is the one meant."""
    ancestors: Sequence[str]
    """The senses that have a row in `norms`."""
    norms: Floats
    """From an item's description to its place on the dimensions of THINGS."""
    same_kind: Named
    """From each view's cosine to the log odds that two things are of one kind."""
    one_kind: Named
    """The blend of the cues, for stimuli of one kind."""
    mixed: Named
    """The blend of the cues, for things of several kinds."""
    margins: Mapping[str, Sequence[Sequence[float]]]
    """For nouns, verbs and mixed things: some predictions, and how far below and above each of
    them a 95% interval reaches."""
    departures: Named
    """How the ratings of a new category depart from the blend: the constants of `rated.prior`."""
    accuracy: float
    """The mean correlation with people, over categories that were left out."""


def save_weights(each: Mapping[tuple[str, ...], Weights], path: Path) -> None:
    """Store the weights of every choice of sources."""
    stored = {}
    for sources, weights in each.items():
        values = {field.name: getattr(weights, field.name) for field in fields(weights)}
        for name in (*_SHARED, "norms"):
            precision = np.float16 if name in _HALF_PRECISION else np.float32
            key = name if name in _SHARED else f"{'+'.join(sources)} {name}"
            stored[key] = values.pop(name).astype(precision)
        stored["+".join(sources)] = np.frombuffer(json.dumps(values).encode(), np.uint8)
    np.savez_compressed(path, **stored)


@cache
def load_weights(sources: tuple[str, ...], path: Path = SHIPPED) -> Weights:
    """The weights for some sources."""
    key = "+".join(sources)
    with np.load(path) as stored:
        arrays = {name: stored[name].astype(np.float64) for name in _SHARED}
        norms = stored[f"{key} norms"].astype(np.float64)
        return Weights(**arrays, norms=norms, **json.loads(stored[key].tobytes()))
