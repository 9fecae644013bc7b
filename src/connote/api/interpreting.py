"""Reading a space's dimensions, and measuring how readable they are."""

import pandas as pd

from connote.api.outputs import TableOutput
from connote.compute.resources import Resources
from connote.corpus.store import CorpusLike, as_corpus
from connote.evaluation.options import Setup
from connote.evaluation.tasks.interpretability import InterpretabilityTask, Judges, Measuring
from connote.evaluation.tasks.intrusion import Drawing, Voting, draw_sets, score_answers
from connote.interpret.dimensions import Dimensions, Explaining, Listing, list_dimensions
from connote.interpret.shift import Shift, measure_shifts
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables.stated import Columns
from connote.io.tables.writing import write_csv
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.opening import SpaceLike, Spaces, as_space, named_spaces, one_run


@takes(Explaining)
def explain(
    space: SpaceLike,
    word: str,
    other: str | None = None,
    *,
    top: int = Explaining.top,
    words: int = Explaining.words,
    run: int | None = None,
) -> pd.DataFrame:
    """List the dimensions that make up a word, or that make two words alike.

    Returns
    -------
    DataFrame
        A row for each `dimension`, with the word's `weight` and the top `words` at the same end.
        Given two words, its `contribution` is its part of their cosine.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["cat", "dog", "car"], [[2, 0], [4, 3], [0, 1]])
    >>> connote.explain(space, "dog")
       dimension  weight       words
    0          0     4.0  [dog, cat]
    1          1     3.0  [dog, car]
    """
    options = Explaining(space=space, word=word, other=other, top=top, words=words, run=run)
    columns = Dimensions(one_run(as_space(space), options.run))
    if other is None:
        return columns.explain(word, options.top, options.words)
    return columns.compare(word, other, options.top, options.words)


@takes(Listing)
def dimensions(
    space: SpaceLike, *, words: int = Listing.words, run: int | None = None
) -> pd.DataFrame:
    """List each dimension's top words.

    Returns
    -------
    DataFrame
        Each `dimension`, how many words are `active` in it, and its top `words`. A sparse space of
        several runs also gets its `stability`: its mean correlation with its match in the others.

    Examples
    --------
    >>> import connote
    >>> connote.dimensions(connote.Space(["cat", "dog", "car"], [[2, 0], [4, 3], [0, 1]]))
       dimension  active       words
    0          0       2  [dog, cat]
    1          1       2  [dog, car]
    """
    options = Listing(space=space, words=words, run=run)
    return list_dimensions(as_space(space), options)


@takes(Measuring)
def interpretability(
    spaces: Spaces,
    *,
    judge: SpaceLike | None = None,
    corpus: CorpusLike | None = None,
    seed: int = Measuring.seed,
) -> pd.DataFrame:
    """Measure sparsity, and by automatic means how readable the dimensions are.

    Returns
    -------
    DataFrame
        A row for each space and metric, in `evaluate`'s columns.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["cat", "dog", "car"], [[2, 0], [4, 3], [0, 1]])
    >>> connote.interpretability(space)[["metric", "value"]].round(2).head(2)
                    metric  value
    0                zeros   0.33
    1  words_per_dimension   2.00
    """
    options = Measuring(spaces=spaces, judge=judge, corpus=corpus, seed=seed)
    task = InterpretabilityTask()
    other_space = None if judge is None else as_space(judge)
    text = None if corpus is None else as_corpus(corpus)
    judges = Judges(task.name, other_space, text, options.seed)
    return task.score(named_spaces(options.spaces), judges, Setup()).table()


@takes(Drawing, TableOutput)
def intruders(
    spaces: Spaces,
    output: PathLike | None = None,
    *,
    sets: int = Drawing.sets,
    seed: int = Drawing.seed,
    force: bool = False,
) -> pd.DataFrame:
    """Make word-intrusion sets for people to answer, with all the spaces' shuffled together.

    Returns
    -------
    DataFrame
        A row for each `set`, with its `intruder`, `space` and `dimension`. Show people `word1` to
        `word6` alone.

    Examples
    --------
    >>> import connote
    >>> words = "cat dog cow pig hen car bus van tram ship".split()
    >>> space = connote.Space(words, 5 * [[1, 0]] + 5 * [[0, 1]])
    >>> sorted(connote.intruders(space)["intruder"])
    ['car', 'cat']
    """
    options = Drawing(spaces=spaces, sets=sets, seed=seed)
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        write_csv(table := draw_sets(named_spaces(options.spaces), options), output, guard)
    return table


@takes(Voting)
def score_intrusion(
    sets: PathLike, answers: PathLike, *, columns: Columns = (), sheet: str | None = None
) -> pd.DataFrame:
    """Score people's answers to word-intrusion sets by majority vote.

    Returns
    -------
    DataFrame
        For each space, the share of sets in which most people found the intruder, in `evaluate`'s
        columns.

    Examples
    --------
    >>> import connote
    >>> words = "cat dog cow pig hen car bus van tram ship".split()
    >>> space = connote.Space(words, 5 * [[1, 0]] + 5 * [[0, 1]])
    >>> sets = connote.intruders(space, "sets.csv")
    >>> sets.assign(answer="car")[["set", "answer"]].to_csv("answers.csv", index=False)
    >>> connote.score_intrusion("sets.csv", "answers.csv")[["metric", "value", "n"]]
          metric  value  n
    0  intrusion    0.5  2
    """
    return score_answers(Voting(sets=sets, answers=answers, columns=columns, sheet=sheet)).table()


@takes(Shift, Resources)
def shift(
    first: CorpusLike,
    second: CorpusLike,
    words: Items,
    *,
    by: str | None = None,
    space: SpaceLike | None = None,
    dims: int = Shift.dims,
    top: int = Shift.top,
    permutations: int | None = None,
    seed: int = Shift.seed,
    progress: bool = True,
) -> pd.DataFrame:
    """Test whether words mean something else in one context than in another, and show what.

    Each word's vector is trained again on its mentions in each context, within one space of both.
    The null trains it again after shuffling which context each document that has the word is from.

    Returns
    -------
    pandas.DataFrame
        A row for each word. `shift` is one less the cosine of its two vectors, and `null` its mean
        over the shuffles. Between unlike contexts most words shift, so `typical` is the shift of
        words that are as common. The dimensions are those that it has more of on that side.

    Examples
    --------
    >>> import connote
    >>> texts = {"marsh": "crane heron wades reeds", "site": "crane hoist lifts steel"}
    >>> corpus = connote.build_corpus([{"at": at, "text": texts[at]} for at in texts] * 100)
    >>> marsh, site = (connote.context(corpus, where={"at": at}) for at in texts)
    >>> both = connote.train(corpus, seeds=1, dims=10, subsample=0)
    >>> connote.shift(marsh, site, "crane", space=both, dims=0)[["word", "p"]]
        word      p
    0  crane  0.005
    """
    options = Shift(
        first=first,
        second=second,
        words=words,
        by=by,
        space=space,
        dims=dims,
        top=top,
        permutations=permutations,
        seed=seed,
    )
    return measure_shifts(options, Resources(progress=progress))
