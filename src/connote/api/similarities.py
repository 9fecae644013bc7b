"""The cosines between stimuli."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.evaluation.tasks.similarity import pair_cosines
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables import write_csv
from connote.judgments.readers import rdm_files
from connote.judgments.stimuli import Items, read_items
from connote.space.matching import MatchedItems
from connote.space.opening import SpaceLike, as_space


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
        output: A CSV file for the table; or `.h5`, for each run's cosine distances as rsatoolbox
            loads them.
        force: Replace `output`.
    """
    if output is not None:
        OutputGuard([space, items], force=force).claim(output)
    opened, words = as_space(space), read_items(items)
    ids = np.array(list(words), object)
    stimuli = MatchedItems(opened, list(words.values()), compose=compose)
    unknown = listing(words[item] or item for item in ids[~stimuli.known])
    if not stimuli.known.any():
        raise ConnoteError(f"{opened.name} has none of these words: {unknown}. Check the spelling.")
    if unknown:
        warn(f"{opened.name} lacks these words, so their cells are empty: {unknown}.")
    if twice := [word for word, times in Counter(stimuli.words).items() if word and times > 1]:
        warn(f"{opened.name}: more than one item has the word {listing(twice)}.")
    stimuli.report(opened.name)
    as_rdms = output is not None and Path(output).suffix.lower() in rdm_files.SUFFIXES
    if long or as_rdms:
        pairs = np.transpose(np.triu_indices(len(ids), 1))
        cosines = np.where(stimuli.known[pairs].all(axis=1), pair_cosines(stimuli, pairs), np.nan)
    if long:
        first, second = np.tile(ids[pairs].T, len(cosines))
        runs = np.repeat(np.arange(len(cosines)), len(pairs))
        columns = {"item1": first, "item2": second, "run": runs}
        table = pd.DataFrame({**columns, "similarity": np.clip(cosines, -1, 1).ravel()})
    else:
        vectors = np.where(stimuli.known[:, None], stimuli.vectors(opened), np.nan)
        matrix = np.clip(vectors @ vectors.T, -1, 1)
        table = pd.DataFrame(matrix, pd.Index(list(words), name="item"), list(words))
    if output is not None and as_rdms:
        distances = np.clip(1 - cosines, 0, 2)
        with OutputGuard(force=force) as outputs:
            outputs.write(output, rdm_files.rdm_file([*words], distances, opened.name))
    elif output is not None:
        with OutputGuard(force=force) as outputs:
            write_csv(table if long else table.reset_index(allow_duplicates=True), output, outputs)
    return table
