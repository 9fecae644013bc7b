"""Axes from the low to the high ends of features, and items' places along them."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from connote.errors import ConnoteError, listing, warn
from connote.evaluation.results import Row
from connote.judgments.features import METHODS, Feature
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows
from connote.stats.correlations import Floats

OVERLAPS = ("items", "endpoints")


def usual_method(features: Sequence[Feature]) -> str:
    """Contextual if any feature has objects at its ends, else adjective."""
    return "contextual" if any(feature.low_objects for feature in features) else "adjective"


class Axes:
    """Some features' endpoints in one space, less those that it lacks or that are barred.

    `signs` is features by endpoints: its product with their unit vectors is the mean of all
    differences between a high and a low one. A feature that has lost an end has a row of zeros.
    """

    def __init__(
        self,
        space: Space,
        features: Sequence[Feature],
        method: str,
        *,
        barred: Collection[tuple[int, ...]] = (),
        compose: bool = False,
    ) -> None:
        self.features, self.method = list(features), method
        self.slots = [
            (at, sign, word)
            for at, feature in enumerate(features)
            for sign, words in zip((-1, 1), feature.ends(method), strict=True)
            for word in words
        ]
        self.endpoints = MatchedItems(space, [word for *_, word in self.slots], compose=compose)
        self.status = [
            "missing" if not rows else "a test item" if rows in barred else "used"
            for rows in self.endpoints.rows
        ]
        ends = np.zeros((2, len(features), len(self.slots)))
        for i, (at, sign, _) in enumerate(self.slots):
            ends[int(sign > 0), at, i] = self.status[i] == "used"
        sizes = ends.sum(axis=2, keepdims=True)
        self.usable = (sizes > 0).all(axis=0)[:, 0]
        low, high = ends / np.maximum(sizes, 1)
        self.signs = (high - low) * self.usable[:, None]

    def ratings(self, items: MatchedItems, dealt: NDArray[np.int64] | None = None) -> Floats:
        """Runs by items by features. `dealt` puts other endpoints in the endpoints' places."""
        signs = self.signs if dealt is None else self.signs[:, dealt]
        return items.run_vectors() @ unit_rows(signs @ self.endpoints.run_vectors()).swapaxes(1, 2)

    def rows(self) -> Iterator[Row]:
        """What became of each endpoint."""
        for (at, sign, word), status in zip(self.slots, self.status, strict=True):
            key = {"feature": self.features[at].name, "method": self.method}
            yield key | {"end": "high" if sign > 0 else "low", "word": word, "status": status}

    def report(self, context: str) -> None:
        """Warn of the endpoints that are not used, and of the features that this leaves bare."""
        for status, why in (("missing", "it lacks"), ("a test item", "are among the items")):
            lost = [row for row in self.rows() if row["status"] == status]
            if words := dict.fromkeys(row["word"] for row in lost):
                touched = listing(dict.fromkeys(row["feature"] for row in lost))
                warn(
                    f"{context}: {self.method} projection goes without endpoints that {why}: "
                    f"{listing(words, 30)} (for {touched})."
                )
        if bare := [f.name for f, ok in zip(self.features, self.usable, strict=True) if not ok]:
            kind = "objects" if self.method == "contextual" else "adjectives"
            warn(
                f"{context}: no {self.method} projection for {listing(bare, 30)}, for want of "
                f"usable {kind} at both ends. Define other endpoints in a features file."
            )


def separate(
    found: Mapping[str, MatchedItems],
    features: Sequence[Feature],
    methods: Sequence[str],
    overlap: str,
    context: str,
    *,
    compose: bool,
) -> tuple[dict[tuple[str, str], Axes], NDArray[np.bool_]]:
    """Axes for each method and space that have no item as an endpoint, and the items that stay.

    `overlap` says which side gives way. It does so once, for all features and spaces, so that
    every item is rated on the same axis.
    """
    axes, items = {}, next(iter(found.values()))
    stays = np.ones(len(items.labels), bool)
    for method in methods:
        for name, stimuli in found.items():
            barred = set(stimuli.rows) if overlap == "endpoints" else set()
            made = Axes(stimuli.space, features, method, barred=barred, compose=compose)
            made.report(f"{context}, {name}" if context != name else name)
            if overlap == "items":
                ends = set(made.endpoints.rows) - {()}
                stays &= [rows not in ends for rows in stimuli.rows]
            axes[method, name] = made
    if axes and not any(made.usable.any() for made in axes.values()):
        raise ConnoteError(
            f"{context}: no feature has usable endpoints at both ends, by {listing(methods)} "
            "projection. Choose another --method or --overlap, or define other endpoints."
        )
    if gone := [items.labels[i] for i in np.flatnonzero(~stays)]:
        warn(
            f"{context}: left out these items, which are endpoints: {listing(gone, 30)}. "
            "--overlap endpoints leaves out the endpoints instead."
        )
    return axes, stays


def _agreement(low: Floats, high: Floats) -> tuple[float, float]:
    """Hold out a low and a high endpoint: how often, and how well, the others' axis orders them."""
    if min(len(low), len(high)) < 2:
        return np.nan, np.nan
    lows, highs = ((end.sum(axis=0) - end) / (len(end) - 1) for end in (low, high))
    held, axis = unit_rows(high[:, None] - low), unit_rows(highs[:, None] - lows)
    cosines = (held * axis).sum(axis=-1)
    return float((cosines > 0).mean()), float(cosines.mean())


def check_endpoints(space: Space, features: Sequence[Feature], compose: bool) -> list[Row]:
    """For each feature and method, whether the endpoints agree with one another, over all runs."""
    axes = {method: Axes(space, features, method, compose=compose) for method in METHODS}
    vectors = {m: a.endpoints.run_vectors() for m, a in axes.items()}
    directions = [unit_rows(axes[method].signs @ vectors[method]) for method in METHODS]
    crossed = (directions[0] * directions[1]).sum(axis=-1).mean(axis=0)
    rows = []
    for at, feature in enumerate(features):
        both = all(made.usable[at] for made in axes.values())
        for method in (m for m in METHODS if feature.ends(m)[0]):
            signs, ends = axes[method].signs[at], axes[method].rows()
            found = [_agreement(run[signs < 0], run[signs > 0]) for run in vectors[method]]
            ordered, cosine = np.mean(found, axis=0)
            verdict = "agree" if ordered >= 0.75 else "disagree" if ordered >= 0 else "too few"
            lost = [
                r["word"] for r in ends if r["feature"] == feature.name and r["status"] != "used"
            ]
            rows.append(
                {"feature": feature.name, "method": method, "endpoints": verdict}
                | {"ordered": ordered, "cosine": cosine}
                | {"methods_cosine": crossed[at] if both else np.nan, "missing": lost}
            )
    return rows
