"""What each entry of a study's [tests] may hold."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from connote.errors import ConnoteError
from connote.evaluation.options import Evaluating, Fitting, Scoring
from connote.study.entry import Entry, Many, Seed


class TestOptions(Evaluating, Fitting):
    """What a test shares with `evaluate` and `regress`."""


class TestEntry(Entry):
    """Tests with the same `section` stand together in the report, under that heading."""

    spaces: Annotated[Many[str], Field(min_length=1)]
    caption: str = ""
    section: str = ""


class JudgmentTest(TestEntry):
    """Spaces compared on each of some sets of judgments."""

    lists = (
        *("on", "spaces", "scale", "missing", "method", "covariates", "select"),
        *("item_columns", "where"),
    )
    paths = ("on", "items")
    names: ClassVar = {"spaces": "spaces", "select": "spaces"}

    on: Annotated[Many[str], Field(min_length=1)]
    items: str | dict[str, str] | None = None
    compose: bool = False
    column: str | None = None
    item_columns: Many[str] = Field(default_factory=list)
    where: dict[str, str | int | bool] | Many[str] = Field(default_factory=list)
    scale: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    missing: Many[float] = Field(default_factory=list)
    distance: bool = False
    kind: str | None = None
    metric: Literal["pearson", "spearman"] = "pearson"
    clean: str = Scoring.clean
    features: str | None = None
    method: Many[str] = Field(default_factory=list)
    overlap: str = Scoring.overlap
    regress: bool = False
    solver: str = Fitting.solver
    penalty: float | None = None
    rsa: bool = False
    covariates: Many[str] = Field(default_factory=list)
    interval: str = Scoring.interval
    draws: int = Scoring.draws
    voxels: Annotated[int, Field(ge=2)] = Scoring.voxels
    permutations: Seed = 0
    seed: Seed = 0
    select: Many[str] = Field(default_factory=list)

    def test_options(self) -> TestOptions:
        """The options, with files as the study names them."""
        return TestOptions.from_values({k: v for k, v in self if k in TestOptions.options})

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.test_options()
        if not set(self.select) <= set(self.spaces):
            raise ConnoteError("`select` chooses among spaces that are tested. Add it to `spaces`.")
        return self


class InteractionTest(TestEntry):
    """Whether the first of two spaces leads by more in the first of two tests."""

    lists = ("spaces", "tests")
    names: ClassVar = {"spaces": "spaces", "tests": "tests"}

    on: Literal["interaction"]
    tests: Annotated[Many[str], Field(min_length=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.spaces)) != 2:
            raise ConnoteError("An interaction is of two spaces. Name them in `spaces`.")
        return self


class InterpretabilityTest(TestEntry):
    """How sparse and how readable some spaces' dimensions are."""

    lists = ("spaces", "explain")
    names: ClassVar = {"spaces": "spaces", "judge": "spaces", "corpus": "corpora"}

    on: Literal["interpretability"]
    judge: str | None = None
    corpus: str | None = None
    explain: Many[str] = Field(default_factory=list)
    sets: str | None = None
    answers: str | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.judge in self.spaces:
            raise ConnoteError(f"{self.judge} cannot judge itself. Leave it out of `spaces`.")
        if (self.sets is None) != (self.answers is None):
            raise ConnoteError("People's `answers` are scored against their `sets`. Give both.")
        return self
