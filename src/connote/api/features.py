"""Projecting words onto features, and choosing and checking the features' endpoints."""

import numpy as np
import pandas as pd

from connote.api.judging import Sources, load_tests
from connote.errors import ConnoteError, check_choice, listing, warn
from connote.evaluation.tasks.proposal import ENDPOINTS, extremes, word_means
from connote.interpret.projection import OVERLAPS, check_endpoints, separate, usual_method
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables import write_csv
from connote.judgments.features import CONTEXTS, METHODS, Features, built_in_items, read_features
from connote.judgments.options import ReadingOptions
from connote.judgments.ratings import FeatureRatings
from connote.judgments.stimuli import Items, read_items
from connote.space.matching import MatchedItems, relabel
from connote.space.opening import SpaceLike, as_space
from connote.stats.resampling import Sample


def project(
    space: SpaceLike,
    items: Items | None = None,
    *,
    features: Features,
    method: str | None = None,
    overlap: str = "endpoints",
    compose: bool = False,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Rate items on features, by their unit vectors' places on axes from low to high endpoints.

    Args:
        space: The space. A rating is the mean over its runs.
        items: Words, a mapping from ids to words, or a file; by default, for built-in features,
            the ten items that go with them.
        features: `nature`, `transportation`, a TOML or CSV file, or `Feature` objects.
        method: `contextual` uses objects as endpoints, and `adjective` adjectives. By default,
            contextual if the features have objects.
        overlap: Where an item is also an endpoint, leave out the `endpoints` or the `items`.
        compose: Let a phrase that the space lacks be the mean of its words.
        output: A CSV file for the table.
        force: Replace `output`.

    Returns:
        `item`, `feature` and `rating`. Items and features that cannot be rated have no rows, and
        are named in a warning.
    """
    if output is not None:
        OutputGuard([space, items, features], force=force).claim(output)
    defined = read_features(features)
    method = method or usual_method(defined)
    check_choice("method", method, METHODS)
    check_choice("overlap", overlap, OVERLAPS)
    if items is None:
        context = features.partition(":")[0] if isinstance(features, str) else ""
        if context not in CONTEXTS:
            raise ConnoteError("Name the items to rate. Only built-in features have their own.")
        items = built_in_items(context)
    opened, words = as_space(space), read_items(items)
    stimuli = MatchedItems(opened, list(words.values()), compose=compose)
    unknown = listing(
        w or i for (i, w), ok in zip(words.items(), stimuli.known, strict=True) if not ok
    )
    if not stimuli.known.any():
        raise ConnoteError(f"{opened.name} has none of these words: {unknown}. Check the spelling.")
    if unknown:
        warn(f"{opened.name} lacks these words, so they are not rated: {unknown}.")
    stimuli.report(opened.name)
    found = {opened.name: stimuli}
    axes, stays = separate(found, defined, [method], overlap, opened.name, compose=compose)
    made = axes[method, opened.name]
    ratings = made.ratings(stimuli).mean(axis=0)
    rated = np.argwhere((stimuli.known & stays)[:, None] & made.usable)
    ids = list(words)
    rows = [(ids[i], defined[at].name, ratings[i, at]) for i, at in rated]
    table = pd.DataFrame(rows, columns=["item", "feature", "rating"])
    if output is not None:
        with OutputGuard(force=force) as outputs:
            write_csv(table, output, outputs)
    return table


def check_features(space: SpaceLike, features: Features, *, compose: bool = False) -> pd.DataFrame:
    """Whether each feature's endpoints agree with one another in a space.

    Each low and high endpoint is held out in turn. `ordered` is how often the others' axis puts
    the two in the right order, and `cosine` is between that axis and their difference.
    `methods_cosine` is between the adjectives' axis and the objects'; below zero, they conflict.
    """
    rows = check_endpoints(as_space(space), read_features(features), compose)
    if not rows:
        raise ConnoteError("These features have no endpoints. Give each its low and high words.")
    return pd.DataFrame(rows)


def propose(
    space: SpaceLike,
    on: Sources,
    output: PathLike | None = None,
    *,
    items: Items | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """A table of features whose endpoints are the lowest and highest rated items in a space.

    Test these endpoints on other items; or let `evaluate(method="proposed")` test the method,
    which proposes them anew without each item.

    Args:
        space: The space whose words may be endpoints.
        on: Ratings of six or more items on each feature.
        output: A CSV file, which `features` then takes.
        items: Ids and the words that stand for them.
        force: Replace `output`.
    """
    if output is not None:
        OutputGuard([space, on, items], force=force).claim(output)
    opened, words, rows = as_space(space), {} if items is None else read_items(items), []
    for test in load_tests(on, ReadingOptions(kind="features")):
        if not isinstance(test, FeatureRatings):
            raise ConnoteError(f"{test.name} holds no ratings of features. Give some.")
        stimuli = MatchedItems(opened, relabel(test.ids, test.labels, words))
        numbers = np.array([found[0] if found else -1 for found in stimuli.rows])
        for name, scale in test.scales.items():
            rated = np.flatnonzero(stimuli.known & np.isfinite(scale.ratings).any(axis=1))
            sample = Sample(rated[:, None], scale.ratings[rated], numbers)
            if len(sample.distinct) < 2 * ENDPOINTS or not np.ptp(sample.whole.targets):
                raise ConnoteError(
                    f"{test.name}, {name}: endpoints need {2 * ENDPOINTS} items whose ratings "
                    f"vary, and {opened.name} knows {len(sample.distinct)}. Rate more."
                )
            means = word_means(sample, sample.whole)
            ends = (sample.distinct[e[0]] for e in extremes(means, ENDPOINTS))
            ranked = np.sort(means[0])
            if ranked[ENDPOINTS - 1] == ranked[-ENDPOINTS]:
                warn(
                    f"{test.name}, {name}: ratings tie, so some endpoints are no lower than others."
                )
            low, high = ([stimuli.words[i] for i in end] for end in ends)
            rows.append({"feature": name, "low_objects": low, "high_objects": high})
    table = pd.DataFrame(rows)
    if output is not None:
        with OutputGuard(force=force) as outputs:
            write_csv(table, output, outputs)
    return table
