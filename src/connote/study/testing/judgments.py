"""An entry that sets spaces against people's judgments."""

from collections.abc import Mapping
from typing import Annotated

from connote.errors import ConnoteError
from connote.evaluation.options import Evaluating, Solving
from connote.evaluation.results import Results, Row
from connote.evaluation.runner import describe_test, read_tests
from connote.evaluation.selection import select
from connote.parameters import OneOf
from connote.stats.correlations import CORRELATIONS
from connote.study.testing.entry import Bench, PreparedTest, SpaceNames, StudyTest


class JudgmentTest(StudyTest, Evaluating, Solving):
    """Spaces compared on each of some sets of judgments, by whichever task takes them."""

    metric: Annotated[str, OneOf(CORRELATIONS)] = "pearson"
    """The correlation to draw and to resample."""
    regress: bool = False
    """Fit a model of similarity, on the features or else on the dimensions."""
    select: SpaceNames = ()
    """A swept space. Its best setting is reported, with every other sweep's scores there."""

    def check(self) -> None:
        super().check()
        if not set(self.select) <= set(self.spaces):
            raise ConnoteError("`select` chooses among spaces that are tested. Add it to `spaces`.")

    def read(
        self, test: PreparedTest, earlier: Mapping[str, PreparedTest], folders: Mapping[str, str]
    ) -> None:
        task = "regression" if self.regress else None
        test.parts = read_tests(self, task, tables=True, entry=test.name, metric=self.metric)

    def score(self, test: PreparedTest, bench: Bench) -> Results:
        spaces = bench.present(self.spaces)
        results = Results().extend(bench.score(part, spaces) for part in test.parts)
        if self.select:
            best = select(results.scores, self.metric, self.select, bench.settings)
            results.rows["selection"] += best
        return results

    def describe(self, test: PreparedTest) -> dict[str, Row]:
        return {part.data.name: describe_test(part) for part in test.parts}
