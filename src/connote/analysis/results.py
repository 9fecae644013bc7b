"""The tables that every kind of test returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from connote.analysis.statistics import mean_interval
from connote.analysis.stimuli import Stimuli

SCORE_COLUMNS = (
    *("space", "test", "feature", "metric", "value", "low", "high", "interval", "n", "missing"),
    *("left_out", "own_value", "own_n", "runs", "composed"),
)


@dataclass
class Results:
    """Rows of three tables: each score, each run's part in it, and each item's word."""

    score_rows: list[dict[str, Any]] = field(default_factory=list)
    run_rows: list[dict[str, Any]] = field(default_factory=list)
    item_rows: list[dict[str, Any]] = field(default_factory=list)

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each space, test and metric."""
        return pd.DataFrame(self.score_rows, columns=list(SCORE_COLUMNS))

    @property
    def runs(self) -> pd.DataFrame:
        """One row for each run of each score."""
        return pd.DataFrame(self.run_rows)

    @property
    def items(self) -> pd.DataFrame:
        """One row for each item of each test in each space."""
        return pd.DataFrame(self.item_rows)

    def extend(self, others: Iterable["Results"]) -> "Results":
        """Add other results' rows to these."""
        for other in others:
            self.score_rows += other.score_rows
            self.run_rows += other.run_rows
            self.item_rows += other.item_rows
        return self

    def add_score(
        self,
        space: str,
        test: str,
        metric: str,
        stimuli: Stimuli,
        *,
        shared: NDArray[np.float64],
        own: NDArray[np.float64],
        least: float = -1,
        **facts: Any,
    ) -> None:
        """Record a metric from each run's score on the shared items and on its own."""
        key = {"space": space, "test": test, "feature": None, "metric": metric}
        low, high = mean_interval(shared, least)
        summary = {
            "value": float(shared.mean()),
            "low": low,
            "high": high,
            "interval": "none" if np.isnan(low) else "seeds",
            "own_value": float(own.mean()),
            "runs": len(shared),
            "composed": stimuli.composed,
        }
        self.score_rows.append({**key, **summary, **facts})
        self.run_rows += [
            {**key, "run": i, "seed": run.seed, "score": shared[i], "own_score": own[i]}
            for i, run in enumerate(stimuli.space.runs)
        ]

    def add_items(
        self, space: str, test: str, ids: Sequence[str], stimuli: Stimuli, shared: NDArray[np.bool_]
    ) -> None:
        """Record which word stood for each item, and whether all spaces had one."""
        self.item_rows += [
            {"space": space, "test": test, "item": item, "label": label, "word": word, "shared": ok}
            for item, label, word, ok in zip(
                ids, stimuli.labels, stimuli.words, shared.tolist(), strict=True
            )
        ]
