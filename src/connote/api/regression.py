"""Fitting ratings of similarity by regression."""

from collections.abc import Sequence

from connote.api.scoring import TablesOutput, guarded
from connote.compute.resources import Resources
from connote.evaluation.options import Regressing, Scoring, Solving, Sources
from connote.evaluation.tasks.regression.result import Regression, regress_spaces
from connote.io.reading import PathLike
from connote.io.tables.stated import Columns
from connote.io.tables.where import Where
from connote.judgments.features import Features
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.opening import Spaces


@takes(Regressing, Resources, TablesOutput)
def regress(
    spaces: Spaces,
    on: Sources,
    *,
    features: Features | None = None,
    method: str | None = None,
    overlap: str = Scoring.overlap,
    solver: str = Solving.solver,
    penalty: float | None = None,
    items: Items | None = None,
    compose: bool = False,
    columns: Columns = (),
    sheet: str | None = None,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    scale: tuple[float, float] | None = None,
    missing: Sequence[float] = (),
    distance: bool = False,
    clean: str = Scoring.clean,
    interval: str = Scoring.interval,
    draws: int = Scoring.draws,
    permutations: int = Scoring.permutations,
    seed: int = Scoring.seed,
    threads: int | None = None,
    tables: PathLike | None = None,
    force: bool = False,
) -> Regression:
    """Predict similarity from features or dimensions, validated on items left out.

    With features, it is predicted from items' differences along them. Without, it is predicted from
    what items share in each of the space's own dimensions, and the weights say which of those
    account for the ratings.

    The method `regression` predicts each pair from a fit that has seen neither of its items, and
    `chance` is its score with the items' vectors shuffled. `one item left out` is Iordan et al.'s
    protocol, whose own chance may be far from zero.

    Returns
    -------
    Regression
        The scores of the model and its controls, the weights, and `predict` for other items.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> words = ["ant", "rat", "cat", "dog", "cow", "whale"]
    >>> space = connote.Space(words, [[i + 1, 6 - i] for i in range(6)])
    >>> pairs = [(words[i], words[j], 6 - j + i) for j in range(6) for i in range(j)]
    >>> model = connote.regress(space, pd.DataFrame(pairs, columns=["word1", "word2", "rating"]))
    >>> model.scores["method"].unique().tolist()  # doctest: +NORMALIZE_WHITESPACE
    ['regression', 'cosine', 'both items left out', 'intercept alone', 'one item left out',
     'chance, one item left out', 'chance']
    """
    options = Regressing(
        spaces=spaces,
        on=on,
        features=features,
        method=method or (),
        overlap=overlap,
        solver=solver,
        penalty=penalty,
        items=items,
        compose=compose,
        columns=columns,
        sheet=sheet,
        column=column,
        item_columns=item_columns,
        where=where,
        scale=scale,
        missing=missing,
        distance=distance,
        clean=clean,
        interval=interval,
        draws=draws,
        permutations=permutations,
        seed=seed,
    )
    resources = Resources(threads=threads)
    with guarded(options, None, tables, force) as write:
        results, regression = regress_spaces(options, resources, tables=tables is not None)
        write(results, regression.scores)
    return regression
