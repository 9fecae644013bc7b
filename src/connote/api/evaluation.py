"""Testing spaces against people, and against one another."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import pandas as pd

from connote.api.judging import (
    Sources,
    Where,
    as_list,
    check_items,
    check_tables_free,
    coding,
    load_covariates,
    load_tests,
    write_tables,
)
from connote.compute.threads import thread_count
from connote.errors import ConnoteError, listing, warn
from connote.evaluation import interaction as dissociation
from connote.evaluation.comparison import Scoring
from connote.evaluation.raters import clean as clean_raters
from connote.evaluation.results import Results
from connote.evaluation.scoring import kind_of, score
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables import write_csv
from connote.judgments.features import Features, read_features
from connote.judgments.kinds import Judgments
from connote.judgments.ratings import FeatureRatings
from connote.judgments.similarities import Similarities
from connote.judgments.stimuli import Items, read_items
from connote.space.opening import Spaces, named_spaces

_USED_BY = {
    "permutations": ("similarity", "features", "brain"),
    "interval": ("similarity", "features"),
    "clean": ("similarity", "features"),
    "features": ("features",),
    "methods": ("features",),
    "rsa": ("similarity",),
    "covariates": ("similarity",),
}


def evaluate(
    spaces: Spaces,
    on: Sources,
    *,
    items: Items | None = None,
    compose: bool = False,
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
    permutations: int = 0,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    tables: PathLike | None = None,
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
        item_columns: The two columns of items, or the one, where their names do not show it.
        where: Read only the rows that meet these, as in `task=similarity` or `group!=pilot`.
        scale: The lowest and the highest rating; others are left out.
        missing: Numbers that mark a missing answer.
        distance: Higher ratings mean less alike.
        kind: `similarity`, `features`, `categories`, `choice` or `brain`, where a file does not
            show it.
        clean: Which raters to drop: `constant`, `none`, or by the rule of Iordan et al.'s `paper`.
        features: The endpoints for ratings of features, as for `project`.
        method: One or more of `contextual`, `adjective`, and `proposed` from the other items.
        overlap: Where an item is also an endpoint, leave out the `items` or the `endpoints`.
        rsa: Also score each participant's similarities, and test the group.
        covariates: What RSA controls for: `frequency`, `length`, or files of pairs or items.
        interval: What `low` and `high` range over: `seeds`, `pairs`, `items`, `raters` or
            `items+raters`.
        draws: Of the bootstrap.
        voxels: How many of the most stable voxels each fold of brain decoding keeps.
        permutations: Shuffle the items this many times, to give `p`; for pairs, Mantel's test.
        seed: Of the draws, the shuffles and the clusterings.
        threads: By default, every core that this process may use.
        progress: Show the progress of brain decoding on stderr.
        output: A CSV file for the table.
        tables: A folder for every table: all intervals, comparisons, raters and predictions.
        force: Replace `output` and `tables`.

    Returns:
        A row for each space, test and metric. `value` is the mean over runs, `low` and `high` its
        95% interval, and `own_value` the score on every item that this space knows.
    """
    table = _analyse(locals(), everything=tables is not None).scores
    if output is not None:
        with OutputGuard(force=force) as outputs:
            write_csv(table, output, outputs)
    return table


def compare(
    spaces: Spaces, on: Sources, *, interaction: bool = False, **options: Any
) -> pd.DataFrame:
    """Test the differences between spaces' correlations, over seeds and by each bootstrap.

    Args:
        spaces: Two or more spaces; or one, to compare methods of projection.
        on: Ratings of similarity or of features.
        interaction: Given two spaces and two tests of similarity, test instead whether the first
            space's lead is greater in the first test.
        **options: As for `evaluate`.

    Returns:
        A row for each pair of spaces and each thing that the test ranges `over`. `p_holm` corrects
        for the other pairs and features of that test.
    """
    bound = signature(evaluate).bind(spaces, on, **options)
    bound.apply_defaults()
    results = _analyse(bound.arguments, everything=True)
    rows = results.rows["comparisons"]
    if interaction:
        tests, names = ([*dict.fromkeys(results.scores[key])] for key in ("test", "space"))
        if len(tests) != 2 or len(names) != 2:
            raise ConnoteError("An interaction is of two spaces and two tests. Give two of each.")
        name, metrics = " × ".join(tests), ("pearson", "spearman")
        rows = [
            r for m in metrics for r in dissociation.interaction(name, results, tests, names, m)
        ]
    if not rows:
        raise ConnoteError(
            "There is nothing to compare. Give two spaces, and ratings of similarity or features."
        )
    table = pd.DataFrame(rows)
    if (output := options.get("output")) is not None:
        with OutputGuard(force=bound.arguments["force"]) as outputs:
            write_csv(table, output, outputs)
    return table


def _analyse(given: dict[str, Any], *, everything: bool) -> Results:
    """Do what `evaluate`'s arguments ask, and write any folder of tables."""
    spaces, sources, force = given["spaces"], as_list(given["on"]), given["force"]
    if given["output"] is not None:
        paths = spaces if isinstance(spaces, list | tuple) else [spaces]
        inputs = [
            *sources,
            *paths,
            given["items"],
            given["features"],
            *as_list(given["covariates"]),
        ]
        OutputGuard(inputs, force=force).claim(given["output"])
    check_tables_free(given["tables"], force=force)
    plain = ("compose", "voxels", "permutations", "seed", "progress", "clean", "interval", "draws")
    methods = given["method"] or ()
    methods = methods.split(",") if isinstance(methods, str) else methods
    scoring = Scoring(
        {} if given["items"] is None else read_items(given["items"]),
        **{name: given[name] for name in (*plain, "overlap", "rsa")},
        threads=thread_count(given["threads"]),
        tables=everything,
        features=() if given["features"] is None else tuple(read_features(given["features"])),
        methods=tuple(dict.fromkeys(method.strip() for method in methods)),
        covariates=load_covariates(given["covariates"]),
    )
    stated = coding(
        *(
            given[name]
            for name in ("column", "scale", "missing", "distance", "kind", "item_columns", "where")
        )
    )
    tests, opened = (
        load_tests(sources, stated, single_items=bool(scoring.features or scoring.methods)),
        named_spaces(spaces),
    )
    check_items(scoring.items, tests)
    _check_use(scoring, tests)
    results = Results().extend(score(opened, test, scoring) for test in tests)
    if not any(row["n"] for row in results.score_rows):
        raise ConnoteError(
            f"{listing(test.name for test in tests)}: nothing can be scored, for want of "
            f"{listing(results.score_rows[0]['missing'])}. Check the language and the spelling, or "
            "map the items to words with --items."
        )
    if given["tables"] is not None:
        write_tables(results, given["tables"])
    return results


def _check_use(scoring: Scoring, tests: Sequence[Judgments]) -> None:
    kinds, usual = {kind_of(test) for test in tests}, Scoring()
    for name, users in _USED_BY.items():
        if getattr(scoring, name) != getattr(usual, name) and kinds.isdisjoint(users):
            warn(f"`{name}` was not used, since it bears only on tests of {listing(users)}.")


def raters(
    on: Sources,
    *,
    clean: str = Scoring.clean,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    scale: tuple[float, float] | None = None,
    missing: Sequence[float] = (),
    kind: str | None = None,
) -> pd.DataFrame:
    """Each rater's `agreement` with the others, and whether a rule drops them and why.

    `rater` is the number that other tables use. `id` is from the files, and may identify a person.
    The arguments are as for `evaluate`.
    """
    Scoring(clean=clean)
    results = Results()
    names: list[str] = []
    for test in load_tests(on, coding(column, scale, missing, False, kind, item_columns, where)):
        parts: dict[Any, Any] = {None: test} if isinstance(test, Similarities) else {}
        for feature, part in (test.scales if isinstance(test, FeatureRatings) else parts).items():
            clean_raters(part.ratings, clean, 0, test.name, feature, results)
            names += part.raters if part.raters[1:] else []
    if not names:
        raise ConnoteError(
            "These judgments are not per rater. Give ratings that say who gave each."
        )
    table = pd.DataFrame(results.rows["raters"])
    table.insert(3, "id", names)
    return table
