"""Whether naming a feature changes a prediction as it changes how Kim et al.'s people sort.

Nothing is fitted. Each way of naming gives five predictions, and each is scored on all five sorts.
A prediction that is good for every sort, or a sort that is easy for every prediction, adds nothing
to specificity, which is the interaction.
"""

import itertools

import numpy as np
import pandas as pd
from third_experiment_scoring import Rated, project, shown, vectors, written_features

import connote
from connote.compute.resources import Resources
from connote.prediction.sources.opened import open_sources

SORTS = ("habitat", "food", "shape", "skin", "color")


def specificities(scores: np.ndarray) -> np.ndarray:
    """For each sort, from scores of features by sorts: its own score, less what others foretell."""
    each = []
    for own in range(len(scores)):
        rest = np.delete(np.arange(len(scores)), own)
        unrelated = np.mean([scores[i, j] for i, j in itertools.permutations(rest, 2)], axis=0)
        expected = scores[own, rest].mean(axis=0) + scores[rest, own].mean(axis=0) - unrelated
        each.append(scores[own, own] - expected)
    return np.array(each)


def _residuals(values: np.ndarray, plain: np.ndarray) -> np.ndarray:
    return values - np.polyval(np.polyfit(plain, values, 1), plain)


def partial(rated: Rated, predictions: np.ndarray, plain: np.ndarray) -> np.ndarray:
    """The score once plain similarity is taken from both sides."""

    def measure(kept: np.ndarray) -> float:
        sides = (_residuals(side[kept], plain[kept]) for side in (predictions, rated.ratings))
        return np.corrcoef(*sides)[0, 1]

    return rated.each(measure)


def sorts_tables(space: connote.Space) -> list[pd.DataFrame]:
    """The means over the sorts for each way of naming, and then each sort by itself."""
    people = [Rated.named(f"kim2019:{sort}").usable([space], []) for sort in SORTS]
    words, first = people[0].words, people[0]
    own = vectors(space, words)
    blend = connote.predict(words, progress=False).similarity.to_numpy()[tuple(first.pairs.T)]
    plain = {"cosine": first.cosines(own), "predict": blend}
    encoder = open_sources(["encoder"], Resources(progress=False)).encoder

    def projected(kind: str, sort: str) -> np.ndarray:
        places, _ = project(space, written_features(kind, sort), words)
        return first.nearness(places / places.std(axis=0)).sum(axis=1)

    def encoded(sort: str) -> np.ndarray:
        rows = encoder.of([f"the {sort} of the {word}" for word in words])
        return first.cosines(rows - rows.mean(axis=0))

    odd, even = (
        [Rated.named(f"kim2019:{sort}", slice(start, None, 2)).only(words) for sort in SORTS]
        for start in (0, 1)
    )
    ways = {
        "words as endpoints": ([projected("words", sort) for sort in SORTS], people),
        "animals as endpoints": ([projected("animals", sort) for sort in SORTS], people),
        "a phrase for the encoder": (list(map(encoded, SORTS)), people),
        "half of the people": ([half.ratings for half in odd], even),
    }
    means, each = {}, {}
    for way, (predictions, sorted_by) in ways.items():
        scores = np.array([[rated.score(p) for rated in sorted_by] for p in predictions])
        named, matched = np.diagonal(scores).T, list(zip(sorted_by, predictions, strict=True))
        sums = [scores[range(5), order, 0].sum() for order in itertools.permutations(range(5))]
        controls = {k: np.array([rated.score(v) for rated in sorted_by]) for k, v in plain.items()}
        measures = {
            "its own sort": named,
            "the other sorts": (scores.sum(axis=1) - named) / 4,
            "specificity": specificities(scores),
            **controls,
            **{f"own - {name}": named - control for name, control in controls.items()},
            "own, with predict held": np.array([partial(*pair, blend) for pair in matched]),
        }
        means[way] = {name: shown([v.mean(axis=0)], True) for name, v in measures.items()}
        means[way]["p over the 120 pairings"] = f"{np.mean(np.array(sums) >= sums[0]):.3f}"
        for name in ("its own sort", "specificity", "predict", "own - predict"):
            each[way, name] = [shown([score], True) for score in measures[name]]
    print(f"{len(words)} animals")
    return [pd.DataFrame(means), pd.DataFrame(each, SORTS).T]
