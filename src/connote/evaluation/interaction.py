"""The double dissociation as one number: how much one space's lead changes between two tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from connote.compute.arrays import Floats
from connote.errors import ConnoteError, listing, warn
from connote.evaluation.results import Results, Row
from connote.stats.correlations import CORRELATIONS
from connote.stats.uncertainty import Estimate, seed_difference


def interaction(
    name: str, results: Results, tests: Sequence[str], spaces: Sequence[str], metric: str
) -> list[Row]:
    """The first space's lead in the first test less its lead in the second, from their results.

    The tests' items and raters are taken as independent samples, so their variances add.
    """
    leads = [_lead(results, test, spaces, metric) for test in tests]
    runs = [[_runs(results, test, space, metric) for test in tests] for space in spaces]
    over_seeds = seed_difference(*(first - second for first, second in runs))
    tested = {"seeds": over_seeds} if over_seeds else {}
    words = [
        {str(r["word"]) for r in results.rows["items"] if r["test"] == test and r["shared"]}
        for test in tests
    ]
    if common := sorted(words[0] & words[1]):
        warn(
            f"{name}: both tests have {listing(common)}, and the interaction takes them as "
            "different items. Its intervals over items and pairs are too short if that is most."
        )
    for over in leads[0]:
        if over != "seeds" and over in leads[1]:
            tested[over] = "bootstrap", leads[0][over].less(leads[1][over])
    key = {"test": name, "metric": metric, "first_test": tests[0], "second_test": tests[1]}
    key |= {"space": spaces[0], "versus": spaces[1]}
    rows: list[Row] = [
        {**key, "difference": change.value, "over": over, "by": by, **change.test()._asdict()}
        for over, (by, change) in tested.items()
    ]
    return sorted(rows, key=lambda row: row["over"] != "items")


def comparison_table(results: Results, *, crossed: bool) -> pd.DataFrame:
    """The differences between scores; or, if `crossed`, two spaces' interaction with two tests."""
    table = results.table("comparisons")
    if crossed:
        tests = list(dict.fromkeys(score.test for score in results.scores))
        spaces = list(dict.fromkeys(score.space for score in results.scores))
        if len(tests) != 2 or len(spaces) != 2:
            raise ConnoteError("An interaction is of two spaces and two tests. Give two of each.")
        each = (interaction(" × ".join(tests), results, tests, spaces, m) for m in CORRELATIONS)
        table = pd.DataFrame([row for rows in each for row in rows])
    if table.empty:
        raise ConnoteError("There is nothing to compare. Give two spaces, and ratings or triplets.")
    return table


def _runs(results: Results, test: str, space: str, metric: str) -> Floats:
    """Each run's score, by the test's first method."""
    rows = [r for r in results.rows["runs"] if (r["test"], r["space"]) == (test, space)]
    wanted = metric, rows[0]["method"]
    return np.array([row["score"] for row in rows if (row["metric"], row["method"]) == wanted])


def _lead(results: Results, test: str, spaces: Sequence[str], metric: str) -> dict[str, Estimate]:
    """The first space less the second, for each thing that was resampled."""
    leads = {
        d.over: Estimate(d.difference if d.space == spaces[0] else -d.difference, d.se, d.df)
        for d in results.differences
        if (d.test, d.metric, d.feature, {d.space, d.versus}) == (test, metric, None, set(spaces))
    }
    if not leads:
        raise ConnoteError(
            f"{test} has no {metric} comparison of {spaces[0]} with {spaces[1]}. An interaction "
            "needs two tests of similarity in which both have scores, and seeds or a bootstrap."
        )
    return leads
