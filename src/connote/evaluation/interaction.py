"""The double dissociation as one number: how much one space's lead changes between two tests."""

from collections.abc import Sequence

import numpy as np

from connote.errors import ConnoteError, listing, warn
from connote.evaluation.results import Results, Row
from connote.stats.correlations import Floats
from connote.stats.uncertainty import Estimate, seed_difference


def interaction(
    name: str, results: Results, tests: Sequence[str], spaces: Sequence[str], metric: str
) -> list[Row]:
    """The first space's lead in the first test less its lead in the second, from their results.

    The tests' items and raters are taken as independent samples, so their variances add.
    """
    leads = [_lead(results, test, spaces, metric) for test in tests]
    tested: dict[str, tuple[str, Estimate] | None] = {}
    runs = [[_runs(results, test, space, metric) for test in tests] for space in spaces]
    tested["seeds"] = seed_difference(*(first - second for first, second in runs))
    words = [
        {row["word"] for row in results.rows["items"] if row["test"] == test and row["shared"]}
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
    rows = [
        key | {"difference": found[1].value, "over": over, "by": found[0]} | found[1].test()
        for over, found in tested.items()
        if found
    ]
    return sorted(rows, key=lambda row: row["over"] != "items")


def _runs(results: Results, test: str, space: str, metric: str) -> Floats:
    rows = [r for r in results.rows["runs"] if (r["test"], r["space"]) == (test, space)]
    wanted = metric, rows[0]["method"]
    return np.array([row["score"] for row in rows if (row["metric"], row["method"]) == wanted])


def _lead(results: Results, test: str, spaces: Sequence[str], metric: str) -> dict[str, Estimate]:
    """The first space less the second, for each thing that was resampled."""
    found = {
        row["over"]: Estimate(
            row["difference"] * (1 if row["space"] == spaces[0] else -1), row["se"], row["df"]
        )
        for row in results.rows["comparisons"]
        if (row["test"], row["metric"], row["feature"]) == (test, metric, None)
        and {row["space"], row["versus"]} == set(spaces)
    }
    if not found:
        raise ConnoteError(
            f"{test} has no {metric} comparison of {spaces[0]} with {spaces[1]}. An interaction "
            "needs two tests of similarity in which both have scores, and seeds or a bootstrap."
        )
    return found
