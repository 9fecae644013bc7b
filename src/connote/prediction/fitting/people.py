"""The published judgments that the weights are learned from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from connote.compute.arrays import Floats
from connote.judgments.datasets import named, source_file
from connote.judgments.loading import load_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.published import PUBLISHED, published_items, read_published
from connote.judgments.published.layouts import things_objects
from connote.judgments.similarities import Similarities
from connote.judgments.stimuli import Item

_SCALES = {"leuven": (1, 20), "richie-bhatia2021": (1, 7)}
_USUAL_MEAN, _USUAL_SPREAD = 1 / 3, 0.15


class Rated(NamedTuple):
    """A category's bare labels, and people's mean similarities from 0 to 1, with NaN for gaps."""

    name: str
    items: list[Item]
    similarity: Floats

    @property
    def topic(self) -> str:
        """What namesakes in two data sets share, such as `birds`."""
        return self.name.rpartition(":")[2]

    @property
    def of_verbs(self) -> bool:
        """Whether the items are verbs."""
        return self.name.startswith("spa-verb")


def rated(name: str) -> Rated:
    """A named data set. Arranged verbs have no scale, so they get the usual mean and spread."""
    family = name.partition(":")[0]
    if name in PUBLISHED:
        judgments = read_published(name, ReadingOptions())
    else:
        (judgments,) = load_judgments(name, ReadingOptions())
    assert isinstance(judgments, Similarities)
    means = judgments.mean
    if family in _SCALES:
        low, high = _SCALES[family]
        means = (means - low) / (high - low)
    elif family == "spa-verb":
        means = _USUAL_MEAN + _USUAL_SPREAD * (means - means.mean()) / means.std()
    similarity = np.full((len(judgments.ids),) * 2, np.nan)
    first, second = judgments.pairs.T
    similarity[first, second] = similarity[second, first] = means
    return Rated(name, list(map(Item, judgments.ids, judgments.labels)), similarity)


def rated_categories() -> list[Rated]:
    """Every category that the blend for one kind learns from."""
    return [rated(name) for family in (*_SCALES, "spa-verb") for name in named(family)]


class Things(NamedTuple):
    """Objects with their definitions and categories, and their places on Hebart et al.'s 66
    dimensions."""

    items: Sequence[Item]
    norms: Floats


def things() -> Things:
    """The objects of THINGS, less the 48 whose measured similarities are kept as a test."""
    table = pd.read_csv(source_file("things", "things/things_concepts.tsv"), sep="\t")
    categories = table["Top-down Category (manual selection)"].fillna("").str.split(",").str[0]
    norms = np.loadtxt(source_file("things", "things/spose_embedding_66d_sorted.txt"))
    tested = {item.word for item in published_items("things")}
    objects = things_objects()
    kept = [at for at, item in enumerate(objects) if item.word not in tested]
    items = [objects[at]._replace(category=categories[at], sense="") for at in kept]
    return Things(items, norms[kept])
