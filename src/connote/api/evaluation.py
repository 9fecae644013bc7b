"""Testing spaces against people, and the similarities of stimuli."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from connote.analysis.comparison import Scoring
from connote.analysis.results import Results
from connote.analysis.scoring import kind_of, score
from connote.analysis.similarity import pair_cosines
from connote.analysis.stimuli import Stimuli
from connote.api.opening import SpaceLike, Spaces, as_space, distinct_names, named_spaces
from connote.ground.errors import ConnoteError, listing, warn
from connote.ground.progress import log
from connote.ground.reading import PathLike
from connote.ground.tables import as_file, write_csv
from connote.ground.threads import thread_count
from connote.ground.writing import check_free
from connote.human.items import Items, read_items
from connote.human.judgments import Coding
from connote.human.loading import Judgments, load_judgments


def check_items(items: Mapping[str, str], tests: Sequence[Judgments]) -> None:
    """Warn of entries in `--items` that rename nothing."""
    known = {name.casefold() for test in tests for name in (*test.ids, *test.labels)}
    if idle := [item for item in items if item.casefold() not in known]:
        warn(f"These items are not in {listing(t.name for t in tests)}: {listing(idle)}.")


def evaluate(
    spaces: Spaces,
    on: PathLike | Iterable[PathLike],
    *,
    items: Items | None = None,
    compose: bool = False,
    column: str | None = None,
    scale: tuple[float, float] | None = None,
    missing: Iterable[float] = (),
    distance: bool = False,
    kind: str | None = None,
    voxels: int = Scoring.voxels,
    permutations: int = 0,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Score spaces against people's judgments or brain images, on the items that all of them know.

    Args:
        spaces: One space, several, or a mapping from names to spaces.
        on: A named data set, a file, a DataFrame, or a folder or glob with a file for each
            person; or several of these.
        items: Ids and the words that stand for them, as a file or a mapping.
        compose: Let a phrase that a space lacks be the mean of its words.
        column: The column of ratings, where a file has several.
        scale: The lowest and the highest rating; others are left out.
        missing: Numbers that mark a missing answer.
        distance: Higher ratings mean less alike.
        kind: `similarity`, `categories`, `choice` or `brain`, where a file does not show it.
        voxels: How many of the most stable voxels each fold of brain decoding keeps.
        permutations: Test brain decoding against this many shuffles of the words, to give `p`.
        seed: Of the clusterings and the shuffles.
        threads: By default, every core that this process may use.
        progress: Show the progress of brain decoding on stderr.
        output: A CSV file for the table.
        force: Replace `output`.

    Returns:
        A row for each space, test and metric. `value` is the mean over runs, `low` and `high` its
        95% interval, and `own_value` the score on every item that this space knows.
    """
    codes = (missing,) if isinstance(missing, int | float) else tuple(missing)
    coding = Coding(column, scale, codes, distance, kind)
    sources: list[Any] = [on] if isinstance(on, str | os.PathLike | pd.DataFrame) else list(on)
    if output is not None:
        given = spaces if isinstance(spaces, list | tuple) else [spaces]
        check_free(output, force=force, inputs=[*sources, items, *given])
    loaded = []
    for source in sources:
        with as_file(source) as path:
            loaded += [(test, path) for test in load_judgments(path, coding)]
    names = distinct_names([test.name for test, _ in loaded], [source for _, source in loaded])
    tests = [replace(test, name=name) for (test, _), name in zip(loaded, names, strict=True)]
    opened, words = named_spaces(spaces), {} if items is None else read_items(items)
    if not opened or not tests:
        raise ConnoteError("Give at least one space, and judgments to test it on.")
    check_items(words, tests)
    for test in tests:
        sizes = ", ".join(f"{name} {size:,}" for name, size in test.sizes().items())
        log.info(
            "%s: a %s test; %s%s",
            test.name,
            kind_of(test),
            sizes,
            test.credit and f" ({test.credit})",
        )
    scoring = Scoring(words, compose, voxels, permutations, seed, thread_count(threads), progress)
    if permutations and not any(kind_of(test) == "brain" for test in tests):
        warn("Permutations test brain decoding alone, so they were not used.")
    table = Results().extend(score(opened, test, scoring) for test in tests).scores
    if not table["n"].any():
        raise ConnoteError(
            f"{listing(names)}: nothing can be scored, for want of {listing(table['missing'][0])}. "
            "Check the language and the spelling, or map the items to words with --items."
        )
    if output is not None:
        write_csv(table, output, force=force)
    return table


def similarity(
    space: SpaceLike,
    items: Items,
    *,
    long: bool = False,
    compose: bool = False,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """The cosines between stimuli, in their order. A stimulus with no word keeps its place, empty.

    Args:
        space: The space.
        items: Words, a mapping from ids to words, or a file of either.
        long: Give a row for each pair in each run, rather than one matrix from `space.vectors`.
        compose: Let a phrase that the space lacks be the mean of its words.
        output: A CSV file for the table.
        force: Replace `output`.
    """
    if output is not None:
        check_free(output, force=force, inputs=[space, items])
    opened, words = as_space(space), read_items(items)
    ids = np.array(list(words), object)
    stimuli = Stimuli(opened, list(words.values()), compose=compose)
    unknown = listing(words[item] or item for item in ids[~stimuli.known])
    if not stimuli.known.any():
        raise ConnoteError(f"{opened.name} has none of these words: {unknown}. Check the spelling.")
    if unknown:
        warn(f"{opened.name} lacks these words, so their cells are empty: {unknown}.")
    if twice := [word for word, times in Counter(stimuli.words).items() if word and times > 1]:
        warn(f"{opened.name}: more than one item has the word {listing(twice)}.")
    stimuli.report(opened.name)
    if long:
        pairs = np.transpose(np.triu_indices(len(ids), 1))
        cosines = np.where(stimuli.known[pairs].all(axis=1), pair_cosines(stimuli, pairs), np.nan)
        first, second = np.tile(ids[pairs].T, len(cosines))
        runs = np.repeat(np.arange(len(cosines)), len(pairs))
        columns = {"item1": first, "item2": second, "run": runs}
        table = pd.DataFrame({**columns, "similarity": np.clip(cosines, -1, 1).ravel()})
    else:
        vectors = np.where(stimuli.known[:, None], stimuli.vectors(opened), np.nan)
        matrix = np.clip(vectors @ vectors.T, -1, 1)
        table = pd.DataFrame(matrix, pd.Index(list(words), name="item"), list(words))
    if output is not None:
        write_csv(table if long else table.reset_index(allow_duplicates=True), output, force=force)
    return table
