"""Reading a space's dimensions, and measuring how readable they are."""

from pathlib import Path

import numpy as np
import pandas as pd

from connote.corpus.store import CorpusLike, as_corpus
from connote.errors import ConnoteError, check_whole, warn
from connote.evaluation.tasks.interpretability import score_interpretability
from connote.evaluation.tasks.intrusion import build_sets, score_votes
from connote.interpret.dimensions import Dimensions
from connote.interpret.stability import stability
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing, plain_name
from connote.io.tables import write_csv
from connote.judgments.intrusion_answers import read_answers, read_sets
from connote.space.opening import SpaceLike, Spaces, as_space, named_spaces, one_run


def explain(
    space: SpaceLike,
    word: str,
    other: str | None = None,
    *,
    top: int = 5,
    words: int = 10,
    run: int | None = None,
) -> pd.DataFrame:
    """A word's heaviest dimensions; or, given two words, those that make them alike.

    Args:
        space: The space, which reads best if `nnse` made it.
        word: The word.
        other: A second word. Each dimension's `contribution` is its part of their cosine.
        top: How many dimensions to give.
        words: How many of each dimension's top words to give.
        run: Read this run, rather than `space.vectors`.
    """
    columns = Dimensions(one_run(as_space(space), run))
    sizes = check_whole("top", top), check_whole("words", words)
    if other is None:
        return columns.explain(word, *sizes)
    if not len(table := columns.compare(word, other, *sizes)):
        warn(f"{word!r} and {other!r} share no dimension.")
    return table


def dimensions(space: SpaceLike, *, words: int = 5, run: int | None = None) -> pd.DataFrame:
    """Each dimension's top `words`, and how many words are `active` in it.

    A sparse space of several runs also gets each dimension's `stability`: its mean correlation with
    its match in the other runs.
    """
    opened = as_space(space)
    table = Dimensions(one_run(opened, run)).table(check_whole("words", words))
    if opened.is_sparse and len(opened.runs) > 1:
        table["stability"] = stability(opened, run or 0)
    return table


def interpretability(
    spaces: Spaces,
    *,
    judge: SpaceLike | None = None,
    corpus: CorpusLike | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Sparsity, and automatic measures of how readable dimensions are, in `evaluate`'s columns.

    Args:
        spaces: One space, several, or a mapping from names to spaces.
        judge: An independent space, which tries to find each dimension's intruder.
        corpus: Text in which to measure the NPMI coherence of each dimension's top words.
        seed: Of the choice of intruders.
    """
    helpers = (
        None if judge is None else as_space(judge),
        None if corpus is None else as_corpus(corpus),
    )
    check_whole("seed", seed, 0)
    return score_interpretability("interpretability", named_spaces(spaces), *helpers, seed).scores


def intruders(
    spaces: Spaces,
    output: PathLike | None = None,
    *,
    sets: int = 300,
    seed: int = 0,
    force: bool = False,
) -> pd.DataFrame:
    """Word-intrusion sets for people, with the sets of all the spaces shuffled together.

    Args:
        spaces: One space, several, or a mapping from names to spaces.
        output: A CSV file for the sets. Show people `word1` to `word6` alone.
        sets: For a space with more dimensions, draw this many at random.
        seed: Of the draws and the orders.
        force: Replace `output`.
    """
    random, rows = np.random.default_rng(check_whole("seed", seed, 0)), []
    for name, space in named_spaces(spaces).items():
        built = build_sets(name, Dimensions(space), random)
        if not built:
            raise ConnoteError(
                f"{name} has no dimension with five words and an intruder. Use more words."
            )
        if len(built) < space.dims:
            warn(f"{name}: too few words for a set in {space.dims - len(built):,} dimensions.")
        for dimension in random.permutation(list(built))[: check_whole("sets", sets)].tolist():
            shown = {f"word{i}": word for i, word in enumerate(built[dimension].words, 1)}
            rows.append(
                {
                    **shown,
                    "intruder": built[dimension].intruder,
                    "space": name,
                    "dimension": dimension,
                }
            )
    table = pd.DataFrame(
        [{"set": i, **rows[at]} for i, at in enumerate(random.permutation(len(rows)), 1)]
    )
    if output is not None:
        with OutputGuard(force=force) as outputs:
            write_csv(table, output, outputs)
    return table


def score_intrusion(sets: PathLike, answers: PathLike) -> pd.DataFrame:
    """For each space, the share of sets in which most people found the intruder.

    Args:
        sets: The file that `intruders` wrote.
        answers: A table with the columns `set` and `answer`, and a row for each answer.
    """
    shown = read_sets(existing(sets))
    votes = read_answers(existing(answers), shown)
    if not votes:
        raise ConnoteError(f"{answers} holds no answers. Check that it is the file you meant.")
    return score_votes(plain_name(Path(answers)).stem, shown, votes).scores
