"""Measures of how readable a space's dimensions are that need no people."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from connote.corpus.store import Corpus
from connote.errors import ConnoteError, counted, warn
from connote.evaluation.results import Results
from connote.evaluation.tasks.intrusion import build_sets, detect
from connote.interpret.coherence import coherence
from connote.interpret.dimensions import Dimensions, sparsity
from connote.space.model import Space

COHERENCE_WORDS = 10


def _check_independent(name: str, space: Space, judge: Space) -> None:
    sources = [
        f for source in space.manifest.get("inputs", ()) for f in source.get("fingerprints", ())
    ]
    if {*sources, *space.fingerprints()} & set(judge.fingerprints()):
        raise ConnoteError(
            f"{name} is {judge.name}, or was made from it, so {judge.name} is no independent judge "
            "of it. Use a space from another method or another text."
        )


def _add_mean(
    results: Results,
    name: str,
    test: str,
    metric: str,
    space: Space,
    runs: list[NDArray[np.float64]],
) -> None:
    """Record the mean over the dimensions that have a value."""
    scored = [values[np.isfinite(values)] for values in runs]
    count = round(np.mean([len(values) for values in scored]))
    if count < space.dims:
        warn(
            f"{test}, {name}: {metric} leaves out {space.dims - count:,} of "
            f"{counted(space.dims, 'dimension')}, which have too few words or unknown ones."
        )
    means = np.array([values.mean() if len(values) else np.nan for values in scored])
    facts = {"n": count, "left_out": space.dims - count}
    least = 0 if metric == "automatic_intrusion" else -1
    results.add_score(
        name, test, metric, space, shared=means, own=None, least=least, most=1, **facts
    )


def score_interpretability(
    test: str, spaces: Mapping[str, Space], judge: Space | None, corpus: Corpus | None, seed: int
) -> Results:
    """Each space's sparsity; with a judge, its intrusion rate; and with a corpus, its coherence."""
    results = Results()
    for name, space in spaces.items():
        if judge is not None:
            _check_independent(name, space, judge)
    columns = {name: [Dimensions(run) for run in space.runs] for name, space in spaces.items()}
    if corpus is not None:  # one pass over the text serves every space
        every = [run for runs in columns.values() for run in runs]
        groups = [run.top_words(d, COHERENCE_WORDS) for run in every for d in range(run.run.dims)]
        ends = np.cumsum([run.run.dims for run in every])
        coherences = iter(np.split(coherence(groups, corpus), ends))
    for name, space in spaces.items():
        if judge is not None:
            sets = [build_sets(name, run, np.random.default_rng(seed)) for run in columns[name]]
            found = [detect(list(run.values()), judge) for run in sets]
            _add_mean(results, name, test, "automatic_intrusion", space, found)
        if corpus is not None:
            _add_mean(
                results, name, test, "automatic_npmi", space, [next(coherences) for _ in space.runs]
            )
        figures = [sparsity(run) for run in space.runs]
        for metric in figures[0]:
            values, most = (
                np.array([run[metric] for run in figures], float),
                1 if metric == "zeros" else np.inf,
            )
            results.add_score(
                name, test, metric, space, shared=values, least=0, most=most, n=len(space)
            )
    return results


def examples(test: str, spaces: Mapping[str, Space], words: Sequence[str], seed: int) -> Results:
    """Five dimensions of each space drawn at random, and some words' heaviest ones.

    Words are explained in the spaces that are sparse, or in all if none is.
    """
    results, any_sparse = Results(), any(space.is_sparse for space in spaces.values())
    for name, space in spaces.items():
        columns, key = Dimensions(space), {"space": name, "test": test}
        for dimension in np.random.default_rng(seed).permutation(space.dims)[:5].tolist():
            row = {"dimension": dimension, "words": columns.top_words(dimension, 5)}
            results.add_rows("dimensions", [key | row])
        for word in words if space.is_sparse or not any_sparse else ():
            try:
                rows = columns.explain(word, 5, 10).to_dict("records")
            except ConnoteError:
                warn(f"{test}: {name} has no dimensions for {word!r}.")
            else:
                results.add_rows("explanations", ({**key, "word": word, **row} for row in rows))
    return results
