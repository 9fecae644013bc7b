"""Testing spaces against people, and against one another."""

from collections.abc import Sequence

import pandas as pd

from connote.api.scoring import TablesOutput, guarded
from connote.compute.resources import Resources
from connote.evaluation.interaction import comparison_table
from connote.evaluation.options import Cleaning, Evaluating, Scoring, Sources
from connote.evaluation.raters import Screening, rater_table
from connote.evaluation.runner import evaluate_spaces, read_judgments
from connote.io.reading import PathLike
from connote.io.tables.stated import Columns
from connote.io.tables.where import Where
from connote.judgments.features import Features
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.models import Models


class Comparing(Evaluating, Resources, TablesOutput):
    """Which spaces to compare on which judgments, and how."""

    interaction: bool = False
    """Given two spaces and two tests of similarity, test instead whether the first space's lead is
    greater in the first test."""


@takes(Evaluating, Resources, TablesOutput)
def evaluate(
    spaces: Models,
    on: Sources,
    *,
    model_values: str | None = None,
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
    kind: str | None = None,
    clean: str = Scoring.clean,
    features: Features | None = None,
    method: str | Sequence[str] = (),
    overlap: str = Scoring.overlap,
    rsa: bool = False,
    covariates: Sources = (),
    interval: str = Scoring.interval,
    draws: int = Scoring.draws,
    voxels: int = Scoring.voxels,
    permutations: int = Scoring.permutations,
    seed: int = Scoring.seed,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    tables: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Score spaces against people's judgments or brain images, on the items that they share.

    Returns
    -------
    DataFrame
        A row for each space, test and metric. `value` is the mean over runs, `low` and `high` its
        95% interval, and `own_value` the score on every item that this space knows.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> space = connote.Space(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> pairs = {"word1": ["cat", "dog", "cat"], "word2": ["dog", "car", "car"]}
    >>> scores = connote.evaluate(space, pd.DataFrame(pairs | {"rating": [7, 3, 1]}))
    >>> scores[["metric", "value", "n"]].round(2)
         metric  value  n
    0   pearson   0.89  3
    1  spearman   1.00  3
    """
    options = Evaluating(
        spaces=spaces,
        on=on,
        model_values=model_values,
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
        kind=kind,
        clean=clean,
        features=features,
        method=method,
        overlap=overlap,
        rsa=rsa,
        covariates=covariates,
        interval=interval,
        draws=draws,
        voxels=voxels,
        permutations=permutations,
        seed=seed,
    )
    resources = Resources(threads=threads, progress=progress)
    with guarded(options, output, tables, force) as write:
        results = evaluate_spaces(options, resources, tables=tables is not None)
        write(results, scores := results.table())
    return scores


@takes(Comparing)
def compare(
    spaces: Models, on: Sources, *, interaction: bool = False, **options: object
) -> pd.DataFrame:
    """Test the differences between spaces' correlations, over seeds, pairs, items and raters.

    Give two or more spaces; or one, to compare methods of projection. The other keywords are those
    of `evaluate`.

    Returns
    -------
    DataFrame
        A row for each pair of spaces and each thing that the test ranges `over`. `p_holm` corrects
        for the other pairs and features of that test.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> words = ["ant", "rat", "cat", "dog", "cow", "whale"]
    >>> good = connote.Space(words, [[i + 1, 6 - i] for i in range(6)], name="good")
    >>> poor = connote.Space(words, [[i % 2, 1 + i % 3] for i in range(6)], name="poor")
    >>> pairs = [(words[i], words[j], 6 - j + i) for j in range(6) for i in range(j)]
    >>> ratings = pd.DataFrame(pairs, columns=["word1", "word2", "rating"])
    >>> connote.compare([good, poor], ratings)[["metric", "over", "difference"]].round(1).head(2)
        metric   over  difference
    0  pearson  pairs         1.4
    1  pearson  items         1.4
    """
    comparing = Comparing.from_values(
        {"spaces": spaces, "on": on, "interaction": interaction, **options}
    )
    with guarded(comparing, comparing.output, comparing.tables, comparing.force) as write:
        results = evaluate_spaces(comparing, comparing, tables=True)
        write(results, table := comparison_table(results, crossed=comparing.interaction))
    return table


@takes(Screening)
def raters(
    on: Sources,
    *,
    clean: str = Cleaning.clean,
    columns: Columns = (),
    sheet: str | None = None,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    scale: tuple[float, float] | None = None,
    missing: Sequence[float] = (),
    kind: str | None = None,
) -> pd.DataFrame:
    """List each rater's agreement with the others, and who is dropped and why.

    Returns
    -------
    DataFrame
        A row for each rater of each test and feature. `rater` is the number that other tables use.
        `id` is from the files, and may identify a person.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> pairs = {"word1": ["cat", "dog", "cat"], "word2": ["dog", "car", "car"]}
    >>> table = connote.raters(pd.DataFrame(pairs | {"rater1": [7, 3, 1], "rater2": [6, 4, 1]}))
    >>> table[["rater", "agreement", "dropped"]].round(2)
       rater  agreement  dropped
    0      1       0.95    False
    1      2       0.95    False
    """
    options = Screening(
        on=on,
        clean=clean,
        columns=columns,
        sheet=sheet,
        column=column,
        item_columns=item_columns,
        where=where,
        scale=scale,
        missing=missing,
        kind=kind,
    )
    return rater_table(read_judgments(options.on, options), options.clean)
