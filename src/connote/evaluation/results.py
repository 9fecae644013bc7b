"""The tables that every kind of test returns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from connote.space.matching import MatchedItems
from connote.space.model import Space
from connote.stats.correlations import mean_interval

SCORE_COLUMNS = (
    *("space", "test", "feature", "metric", "value", "low", "high", "interval", "n", "missing"),
    *("left_out", "own_value", "own_n", "runs", "composed", "p", "p_holm", "method"),
    *("reliability", "ceiling", "share_of_reliability", "share_of_ceiling"),
)
Row = dict[str, Any]


def score_row(space: str, test: str, metric: str, value: float, n: int, **facts: Any) -> Row:
    """A row of the table of scores. Unless the facts say so, nothing was left out."""
    row: Row = {
        "space": space,
        "test": test,
        "feature": None,
        "metric": metric,
        "value": value,
        "n": n,
    }
    row |= {
        "low": np.nan,
        "high": np.nan,
        "interval": "none",
        "p": np.nan,
        "runs": 1,
        "method": None,
    }
    row |= {"missing": [], "composed": [], "left_out": 0, "own_value": value, "own_n": n}
    return row | facts


class Results:
    """Rows of named tables. `evaluation` has each score, and `runs` each run's part in it."""

    def __init__(self) -> None:
        self.rows: dict[str, list[Row]] = defaultdict(list)

    @property
    def score_rows(self) -> list[Row]:
        """The rows of `evaluation`."""
        return self.rows["evaluation"]

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each space, test and metric."""
        return pd.DataFrame(self.score_rows, columns=list(SCORE_COLUMNS))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has rows."""
        return {
            name: self.scores if name == "evaluation" else pd.DataFrame(rows)
            for name, rows in self.rows.items()
            if rows
        }

    def add_rows(self, table: str, rows: Iterable[Row]) -> None:
        """Append to a table."""
        self.rows[table].extend(rows)

    def extend(self, others: Iterable["Results"]) -> "Results":
        """Add other results' rows to these."""
        for other in others:
            for table, rows in other.rows.items():
                self.add_rows(table, rows)
        return self

    def add_score(
        self,
        name: str,
        test: str,
        metric: str,
        space: Space,
        *,
        shared: NDArray[np.float64],
        own: NDArray[np.float64] | None = None,
        least: float = -1,
        most: float = 1,
        **facts: Any,
    ) -> None:
        """Record a metric from each run's score on the shared items and on its own."""
        own = shared if own is None else own
        low, high = mean_interval(shared, least, most)
        summary: Row = {"low": low, "high": high, "interval": "none" if np.isnan(low) else "seeds"}
        summary |= {"own_value": float(own.mean()), "runs": len(shared)}
        self.score_rows.append(
            score_row(name, test, metric, float(shared.mean()), **summary | facts)
        )
        key = {column: self.score_rows[-1][column] for column in SCORE_COLUMNS[:4]}
        method = self.score_rows[-1]["method"]
        self.rows["runs"] += [
            key
            | {
                "run": i,
                "seed": run.seed,
                "score": shared[i],
                "own_score": own[i],
                "method": method,
            }
            for i, run in enumerate(space.runs)
        ]

    def add_items(
        self,
        space: str,
        test: str,
        ids: Sequence[str],
        stimuli: MatchedItems,
        shared: NDArray[np.bool_],
    ) -> None:
        """Record which word stood for each item, and whether all spaces had one."""
        self.rows["items"] += [
            {"space": space, "test": test, "item": item, "label": label, "word": word, "shared": ok}
            for item, label, word, ok in zip(
                ids, stimuli.labels, stimuli.words, shared.tolist(), strict=True
            )
        ]
