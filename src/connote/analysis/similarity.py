"""Cosines set against people's ratings of similarity."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from connote.analysis.results import Results
from connote.analysis.statistics import CORRELATIONS
from connote.analysis.stimuli import Stimuli, relabel
from connote.ground.errors import counted, listing, warn
from connote.human.judgments import Similarities
from connote.space.model import Space

_PAIRS_AT_ONCE = 4096


def pair_cosines(stimuli: Stimuli, pairs: NDArray[np.int64]) -> NDArray[np.float64]:
    """Runs by pairs."""
    cosines = np.empty((len(stimuli.space.runs), len(pairs)))
    for i, run in enumerate(stimuli.space.runs):
        vectors = stimuli.vectors(run)
        for at in range(0, len(pairs), _PAIRS_AT_ONCE):
            first, second = pairs[at : at + _PAIRS_AT_ONCE].T
            cosines[i, at : at + len(first)] = (vectors[first] * vectors[second]).sum(axis=1)
    return cosines


def score_similarity(
    spaces: Mapping[str, Space],
    judgments: Similarities,
    *,
    items: Mapping[str, str],
    compose: bool,
) -> Results:
    """Correlate each run's cosines with the mean ratings, on the pairs that all can score."""
    test, ids, pairs, people = judgments.name, judgments.ids, judgments.pairs, judgments.mean
    labels = relabel(ids, judgments.labels, items)
    names = [label or item for item, label in zip(ids, labels, strict=True)]
    found = {name: Stimuli(space, labels, compose=compose) for name, space in spaces.items()}
    distinct = {name: _distinct(stimuli, judgments) for name, stimuli in found.items()}
    own = {name: found[name].known[pairs].all(axis=1) & distinct[name] for name in found}
    shared = np.all(list(own.values()), axis=0)
    known = np.all([stimuli.known for stimuli in found.values()], axis=0)
    missing = list(dict.fromkeys(names[i] for i in np.flatnonzero(~known)))
    _say_what_is_left_out(test, found, missing, int((~known[pairs].all(axis=1)).sum()), len(pairs))
    _say_what_is_alike(judgments, found, int((known[pairs].all(axis=1) & ~shared).sum()))

    results = Results()
    for name, stimuli in found.items():
        stimuli.report(f"{test}, {name}")
        results.add_items(name, test, ids, stimuli, known)
        cosines = pair_cosines(stimuli, pairs)
        for metric, correlate in CORRELATIONS.items():
            results.add_score(
                name,
                test,
                metric,
                stimuli,
                shared=correlate(cosines[:, shared], people[shared]),
                own=correlate(cosines[:, own[name]], people[own[name]]),
                n=int(shared.sum()),
                missing=missing,
                left_out=int((~shared).sum()),
                own_n=int(own[name].sum()),
            )
    if undefined := dict.fromkeys(r["space"] for r in results.score_rows if np.isnan(r["value"])):
        cause = "the ratings or the cosines are all the same"
        if shared.sum() < 3:
            cause = f"a correlation needs 3 pairs, and only {shared.sum()} can be scored"
        warn(f"{test}: no score for {listing(undefined)}, because {cause}.")
    return results


def _distinct(stimuli: Stimuli, judgments: Similarities) -> NDArray[np.bool_]:
    """Which pairs are not two different items with one word, and so a cosine of 1 by accident."""
    rows, ids = stimuli.rows, judgments.ids
    return np.array(
        [rows[a] != rows[b] or ids[a].casefold() == ids[b].casefold() for a, b in judgments.pairs]
    )


def _say_what_is_left_out(
    test: str, found: Mapping[str, Stimuli], missing: list[str], lost: int, pairs: int
) -> None:
    if not missing:
        return
    where = f"not in {next(iter(found))}" if len(found) == 1 else "missing from at least one space"
    shared = "" if len(found) == 1 else " All are scored on the items they share."
    warn(
        f"{test}: left out {lost:,} of {counted(pairs, 'pair')}, for "
        f"{counted(len(missing), 'word')} {where}: {listing(missing)}.{shared}"
    )


def _say_what_is_alike(judgments: Similarities, found: Mapping[str, Stimuli], lost: int) -> None:
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for stimuli in found.values():
        for item, word in zip(judgments.ids, stimuli.words, strict=True):
            groups[word].setdefault(item.casefold(), item)
    alike = [f"{' and '.join(g.values())} ({w})" for w, g in groups.items() if w and len(g) > 1]
    if alike:
        warn(
            f"{judgments.name}: different items have the same word: {listing(alike)}. Each keeps "
            f"its ratings, less {counted(lost, 'pair')} between them. --items can tell them apart."
        )
