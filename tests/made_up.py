"""Predictions that are made up, for testing what is done with one."""

import numpy as np
import pandas as pd

import connote
from connote.prediction.reasons import dictionary

SOURCES = {
    "english-vectors": ("some word vectors", "Honnibal et al. 2020"),
    "wordnet": ("WordNet", "Fellbaum 1998"),
    "encoder": ("an encoder", "Reimers and Gurevych 2019"),
}
AWKWARD = [
    "=1+1", "a $x^2$ b", "$\\nope{$", "<script>alert(1)</script>", 'say "hi", twice', "_under",
    "crème brûlée", "</svg><b>", "two\nlines", "NA", "007", "-ing",
]  # fmt: skip


def record(missing=(), **changes):
    sources = {
        name: {"title": title, "citation": citation, "version": "1.0", "sha256": "0" * 64}
        for name, (title, citation) in SOURCES.items()
        if name not in missing
    }
    usual = {"connote": "0.1", "blend": 1, "sources": sources, "joined": {}}
    usual |= {"missing": dict.fromkeys(missing, "offline")}
    return usual | {"learned_from": ["De Deyne et al. 2008"]} | changes


def dimension_of(word):
    return next(i for i, top in enumerate(dictionary().words) if word in top)


def vector_on(*words):
    """A unit vector that lies, from the mean word, along the dimensions that some words lead."""
    shipped = dictionary()
    way = shipped.atoms[[dimension_of(word) for word in words]].sum(axis=0)
    way /= np.linalg.norm(way)
    along = way @ shipped.mean
    return shipped.mean + way * (np.sqrt(along**2 + 1 - shipped.mean @ shipped.mean) - along)


def prediction(items, categories="", *, seed=0, columns=(), **changes):
    """Each category's items are alike, and their vectors mix a few of the shipped dimensions."""
    items = [f"item number {i}" for i in range(items)] if isinstance(items, int) else items
    stimuli = pd.DataFrame({"item": items, "word": items, "category": categories, **dict(columns)})
    random = np.random.default_rng(seed)
    groups = pd.factorize(stimuli["category"])[0]
    points = random.normal(size=(len(items), 5)) + 2 * random.normal(size=(len(items), 5))[groups]
    similarity = np.exp(-np.linalg.norm(points[:, None] - points, axis=2) / 4)
    vectors = random.exponential(size=(len(items), 12)) ** 2 @ dictionary().atoms[:12]
    parts = {"similarity": similarity, "low": similarity**1.5, "high": similarity**0.6}
    parts |= {"vectors": vectors, "record": record()}
    return connote.Prediction(stimuli=stimuli, **parts | changes)
