"""Axes from the low to the high ends of features, and items' places along them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Annotated

import numpy as np
import pandas as pd

from connote.compute.arrays import Bools, Floats, Ints
from connote.errors import ConnoteError, listing, warn
from connote.interpret.items import Composing, match_items
from connote.judgments.features import (
    CONTEXTS,
    METHODS,
    Feature,
    Features,
    built_in_items,
    read_features,
)
from connote.judgments.stimuli import Items, read_items
from connote.parameters import Input, OneOf
from connote.space.matching import MatchedItems
from connote.space.model import Space, unit_rows
from connote.space.opening import SpaceInput

Overlap = Annotated[str, OneOf(("items", "endpoints"))]


class Checking(Composing):
    """Which features to look at, in which space."""

    space: SpaceInput
    """The space to read the vectors from. A result is the mean over its runs."""
    features: Annotated[Features, Input("features")]
    """The features and their endpoints: nature, transportation, or a TOML or CSV file."""


class Projecting(Checking):
    """Which items to rate on the features, and by which endpoints."""

    items: Annotated[Items | None, Input("items")] = None
    """The words to rate, or ids and their words; by default, for built-in features, the ten items
    that go with them."""
    method: Annotated[str | None, OneOf(METHODS)] = None
    """Use objects as the endpoints (contextual), or adjectives; by default, objects if the features
    have any."""
    overlap: Overlap = "endpoints"
    """Which to leave out where an item is also an endpoint. Endpoints stay if their feature would
    lose an end, and each is then rated on the axis of the others."""


def usual_method(features: Sequence[Feature]) -> str:
    """Contextual if any feature has objects at its ends, else adjective."""
    return "contextual" if any(feature.low_objects for feature in features) else "adjective"


class Axes:
    """Some features' endpoints in one space, less those that it lacks or that are barred.

    `signs` is features by endpoints: its product with their unit vectors is the mean of all
    differences between a high and a low one. A feature that has lost an end has a row of zeros.
    `in_use` are the places of the endpoints that count. With `spare`, a feature keeps its barred
    endpoints if it would otherwise lose an end.
    """

    def __init__(
        self,
        space: Space,
        features: Sequence[Feature],
        method: str,
        *,
        barred: Collection[tuple[int, ...]] = (),
        spare: bool = False,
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
        known = np.zeros((2, len(features), len(self.slots)), bool)
        for i, (at, sign, _) in enumerate(self.slots):
            known[int(sign > 0), at, i] = self.endpoints.known[i]
        ends = known & np.array([rows not in barred for rows in self.endpoints.rows], bool)
        if spare:
            ends = np.where(ends.any(axis=2, keepdims=True).all(axis=0), ends, known)
        self.status = [
            "used" if used else "a test item" if rows else "missing"
            for used, rows in zip(ends.any(axis=(0, 1)), self.endpoints.rows, strict=True)
        ]
        sizes = ends.sum(axis=2, keepdims=True)
        self.usable = (sizes > 0).all(axis=0)[:, 0]
        low, high = ends / np.maximum(sizes, 1)
        self.signs = (high - low) * self.usable[:, None]
        self.in_use = np.flatnonzero(self.signs.any(axis=0))

    def ratings(self, items: MatchedItems, dealt: Ints | None = None) -> Floats:
        """Runs by items by features. `dealt` puts other endpoints in the endpoints' places."""
        signs = self.signs if dealt is None else self.signs[:, dealt]
        return items.run_vectors() @ unit_rows(signs @ self.endpoints.run_vectors()).swapaxes(1, 2)

    def held_out_ratings(self, items: MatchedItems) -> tuple[Floats, Bools]:
        """Items by features: the mean rating over runs, and whether the item is an endpoint.

        An endpoint is rated on the axis of the others, or as NaN if it is alone at its end.
        """
        ratings = self.ratings(items).mean(axis=0)
        same = np.array([[end == rows for end in self.endpoints.rows] for rows in items.rows])
        own = same @ (self.signs != 0).T
        vectors, endpoints = items.run_vectors(), self.endpoints.run_vectors()
        for item, at in np.argwhere(own):
            low, high = (endpoints[:, (s * self.signs[at] > 0) & ~same[item]] for s in (-1, 1))
            ratings[item, at] = np.nan
            if low.size and high.size:
                axis = unit_rows(high.mean(axis=1) - low.mean(axis=1))
                ratings[item, at] = (vectors[:, item] * axis).sum(axis=1).mean()
        return ratings, own

    def rows(self) -> Iterator[dict[str, str]]:
        """What became of each endpoint."""
        for (at, sign, word), status in zip(self.slots, self.status, strict=True):
            key = {"feature": self.features[at].name, "method": self.method}
            yield key | {"end": "high" if sign > 0 else "low", "word": word, "status": status}

    def report(self, context: str) -> None:
        """Warn of the endpoints that are not used, and of the features that this leaves bare."""
        self.endpoints.report_changes(context)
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


def axes_apart_from_items(
    matches: Mapping[str, MatchedItems],
    features: Sequence[Feature],
    methods: Sequence[str],
    overlap: str,
    context: str,
    *,
    compose: bool,
    spare: bool = False,
) -> tuple[dict[tuple[str, str], Axes], Bools]:
    """Axes for each method and space that have no item as an endpoint, and the items that stay.

    `overlap` says which side gives way. It does so once, for all features and spaces, so that
    every item is rated on the same axis. `spare` makes the exception that `Axes` describes.
    """
    axes, items = {}, next(iter(matches.values()))
    stays = np.ones(len(items.labels), bool)
    for method in methods:
        for name, matched in matches.items():
            barred = set(matched.rows) if overlap == "endpoints" else set()
            space_axes = Axes(
                matched.space, features, method, barred=barred, spare=spare, compose=compose
            )
            space_axes.report(f"{context}, {name}" if context != name else name)
            if overlap == "items":
                ends = set(space_axes.endpoints.rows) - {()}
                stays &= [rows not in ends for rows in matched.rows]
            axes[method, name] = space_axes
    if axes and not any(space_axes.usable.any() for space_axes in axes.values()):
        raise ConnoteError(
            f"{context}: no feature has usable endpoints at both ends, by {listing(methods)} "
            "projection. Choose another `method` or `overlap`, or define other endpoints."
        )
    if gone := [items.labels[i] for i in np.flatnonzero(~stays)]:
        warn(
            f"{context}: left out these items, which are endpoints: {listing(gone, 30)}. "
            "`overlap='endpoints'` leaves out the endpoints instead."
        )
    return axes, stays


def rate_items(space: Space, options: Projecting) -> pd.DataFrame:
    """A row for each item and feature that can be rated."""
    features, items = read_features(options.features), options.items
    if items is None:
        context = options.features.partition(":")[0] if isinstance(options.features, str) else ""
        if context not in CONTEXTS:
            raise ConnoteError("Name the items to rate. Only built-in features have their own.")
        items = built_in_items(context)
    name, words, method = space.name, read_items(items), options.method or usual_method(features)
    matched = match_items(space, words, options.compose, "they are not rated")
    axes, stays = axes_apart_from_items(
        {name: matched},
        features,
        [method],
        options.overlap,
        name,
        compose=options.compose,
        spare=True,
    )
    (space_axes,) = axes.values()
    ids, (ratings, own) = np.array(list(words), object), space_axes.held_out_ratings(matched)
    own, alone = own & stays[:, None], np.isnan(ratings)
    for chosen, fate in (
        (own & ~alone, "each is rated on the axis of the other endpoints"),
        (own & alone, "no other word marks that end, so they are not rated"),
    ):
        if chosen.any():
            touched = listing(features[at].name for at in np.flatnonzero(chosen.any(axis=0)))
            warn(
                f"{name}: these items are endpoints, and {fate}: "
                f"{listing(ids[chosen.any(axis=1)], 30)} (for {touched})."
            )
    rated = np.argwhere((matched.known & stays)[:, None] & space_axes.usable & ~alone)
    rows = [(ids[i], features[at].name, ratings[i, at]) for i, at in rated]
    return pd.DataFrame(rows, columns=["item", "feature", "rating"])


def _agreement(low: Floats, high: Floats) -> tuple[float, float]:
    """Hold out a low and a high endpoint: how often, and how well, the others' axis orders them."""
    if min(len(low), len(high)) < 2:
        return np.nan, np.nan
    lows, highs = ((end.sum(axis=0) - end) / (len(end) - 1) for end in (low, high))
    held, axis = unit_rows(high[:, None] - low), unit_rows(highs[:, None] - lows)
    cosines = (held * axis).sum(axis=-1)
    return float((cosines > 0).mean()), float(cosines.mean())


def check_endpoints(space: Space, features: Sequence[Feature], compose: bool) -> pd.DataFrame:
    """For each feature and method, whether the endpoints agree with one another, over all runs."""
    axes = {method: Axes(space, features, method, compose=compose) for method in METHODS}
    vectors = {m: a.endpoints.run_vectors() for m, a in axes.items()}
    first, second = (unit_rows(axes[method].signs @ vectors[method]) for method in METHODS)
    crossed = (first * second).sum(axis=-1).mean(axis=0)
    rows = []
    for at, feature in enumerate(features):
        both = all(space_axes.usable[at] for space_axes in axes.values())
        for method in (m for m in METHODS if feature.ends(m)[0]):
            signs, ends = axes[method].signs[at], axes[method].rows()
            by_run = [_agreement(run[signs < 0], run[signs > 0]) for run in vectors[method]]
            ordered, cosine = np.mean(by_run, axis=0)
            verdict = "agree" if ordered >= 0.75 else "disagree" if ordered >= 0 else "too few"
            lost = [
                r["word"] for r in ends if r["feature"] == feature.name and r["status"] != "used"
            ]
            rows.append(
                {"feature": feature.name, "method": method, "endpoints": verdict}
                | {"ordered": ordered, "cosine": cosine}
                | {"methods_cosine": crossed[at] if both else np.nan, "missing": lost}
            )
    if not rows:
        raise ConnoteError("These features have no endpoints. Give each its low and high words.")
    return pd.DataFrame(rows)
