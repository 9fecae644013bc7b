"""What each entry of a study file may hold, once its sweeps are spread out."""

from dataclasses import fields
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from connote.analysis.comparison import Scoring
from connote.api.corpora import check_mixture
from connote.corpus.parsing import describe_model
from connote.corpus.where import parse_conditions
from connote.ground.errors import ConnoteError, check_choice
from connote.ground.reading import check_encoding
from connote.human.judgments import Coding
from connote.learn.settings import Counting, Reduction, SkipGram, SparseCoding, sparse_coding

T = TypeVar("T")
Many = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
"""A list, for which a single value may be written."""

Seed = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Size = Positive | str


class Entry(BaseModel):
    """One corpus, space or test."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    lists: ClassVar[tuple[str, ...]] = ()
    """Fields in which a list is one value. In any other, a list is a sweep."""

    paths: ClassVar[tuple[str, ...]] = ()
    """Fields in which a string names a file."""

    names: ClassVar[dict[str, str]] = {}
    """Fields that name other entries, and the section that those are in."""

    def parameters(self) -> dict[str, Any]:
        """The fields that are plain settings, as keyword arguments."""
        skipped = {*self.paths, *self.names, "source", "method"}
        return {name: value for name, value in self if name not in skipped}

    def patterns(self) -> list[str]:
        """The files that the entry names singly."""
        return [value for key in self.paths if isinstance(value := getattr(self, key), str)]

    def _settings(self, kind: type[T]) -> T:
        """The dataclass that holds and checks some of the fields."""
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})  # type: ignore[arg-type]


class TextCorpus(Entry):
    """A corpus built from files, or one that was built already."""

    lists = ("files", "phrases")
    paths = ("files", "phrases")

    files: Annotated[Many[str], Field(min_length=1)]
    text_field: str = "text"
    whole_files: bool = False
    tokenised: bool = False
    lowercase: bool | None = None
    phrases: list[str] | str = Field(default_factory=list)
    encoding: str | None = None
    fraction: Annotated[float, Field(gt=0, le=1)] = 1.0
    parse: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_encoding(self.encoding or "utf-8")
        if self.parse is not None:
            describe_model(self.parse)
        return self


class ContextCorpus(Entry):
    """Some of another corpus's documents."""

    lists = ("where",)
    names: ClassVar = {"from": "corpora", "size": "corpora"}

    source: str = Field(alias="from")
    where: dict[str, Any] | Many[str] | None = None
    size: Size | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not parse_conditions(self.where) and self.size is None:
            raise ConnoteError("Say which documents to keep, with `where` or `size`.")
        return self


class MixedCorpus(Entry):
    """Documents drawn from several corpora."""

    lists = ("mix", "shares", "take")
    names: ClassVar = {"mix": "corpora", "size": "corpora"}

    mix: list[str]
    shares: list[float] | None = None
    take: list[float] | None = None
    size: Size | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_mixture(len(self.mix), self.shares, self.take, self.size is not None)
        return self


class SkipGramSpace(Entry):
    """A space trained by skip-gram, in runs that repeat."""

    names: ClassVar = {"corpus": "corpora"}

    method: Literal["skipgram"] = "skipgram"
    corpus: str
    seeds: Positive = 1
    seed: Seed = 0
    dims: int = SkipGram.dims
    window: int = SkipGram.window
    negatives: int = SkipGram.negatives
    epochs: int = SkipGram.epochs
    min_count: int = SkipGram.min_count
    subsample: float = SkipGram.subsample
    learning_rate: float = SkipGram.learning_rate

    def settings(self) -> SkipGram:
        """The settings that every run shares."""
        return self._settings(SkipGram)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.settings()
        return self


class _CountedSpace(Entry):
    lists: ClassVar[tuple[str, ...]] = ("vocabulary", "counts")
    paths = ("vocabulary",)
    names: ClassVar = {"corpus": "corpora"}

    corpus: str
    dims: Positive = Reduction.dims
    top: Positive = Counting.top
    vocabulary: list[str] | str | None = None
    min_count: Positive = Counting.min_count


class SvdSpace(_CountedSpace):
    """Singular vectors of PPMI."""

    method: Literal["svd"]
    counts: Many[str] = Field(default_factory=list)
    combine: str = Reduction.combine
    inner_dims: int = Reduction.inner_dims
    window: int = Counting.window
    cutoff: int | None = None
    document_cutoff: int = Counting.document_cutoff

    def counting(self) -> Counting:
        """What is counted."""
        return self._settings(Counting)

    def reduction(self) -> Reduction:
        """How the counts become a space."""
        return self._settings(Reduction)

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.counting()
        self.reduction()
        return self


class LdaSpace(_CountedSpace):
    """Words' shares in topics."""

    method: Literal["lda"]
    passes: Positive = 1
    seed: Seed = 0


class NnseSpace(Entry):
    """Another space, recoded sparsely."""

    names: ClassVar = {"from": "spaces"}

    method: Literal["nnse"]
    source: str = Field(alias="from")
    dims: int = SparseCoding.dims
    alpha: float | None = None
    active: float | None = None
    top: Positive | None = None
    center: bool = SparseCoding.center
    passes: int = SparseCoding.passes
    tolerance: float = SparseCoding.tolerance
    seeds: Positive | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        sparse_coding(self.dims, self.alpha, self.active, self.passes, self.tolerance, self.center)
        return self


class ImportedSpace(Entry):
    """A space folder or a vector file."""

    paths = ("file",)

    method: Literal["import"] = "import"
    file: str
    encoding: str | None = None
    escape: bool = False
    optional: bool = False


class JudgmentTest(Entry):
    """Spaces compared on each of some sets of judgments."""

    lists = ("on", "spaces", "scale", "missing")
    paths = ("on", "items")
    names: ClassVar = {"spaces": "spaces"}

    on: Annotated[Many[str], Field(min_length=1)]
    spaces: Annotated[Many[str], Field(min_length=1)]
    items: str | dict[str, str] | None = None
    compose: bool = False
    column: str | None = None
    scale: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None
    missing: Many[float] = Field(default_factory=list)
    distance: bool = False
    kind: str | None = None
    metric: Literal["pearson", "spearman"] = "pearson"
    voxels: Annotated[int, Field(ge=2)] = Scoring.voxels
    permutations: Seed = 0
    seed: Seed = 0
    caption: str = ""

    def coding(self) -> Coding:
        """What the test states about its file."""
        scale = (self.scale[0], self.scale[1]) if self.scale else None
        return Coding(self.column, scale, tuple(self.missing), self.distance, self.kind)


class InterpretabilityTest(Entry):
    """How sparse and how readable some spaces' dimensions are."""

    lists = ("spaces", "explain")
    names: ClassVar = {"spaces": "spaces", "judge": "spaces", "corpus": "corpora"}

    on: Literal["interpretability"]
    spaces: Annotated[Many[str], Field(min_length=1)]
    judge: str | None = None
    corpus: str | None = None
    explain: Many[str] = Field(default_factory=list)
    sets: str | None = None
    answers: str | None = None
    seed: Seed = 0
    caption: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.judge in self.spaces:
            raise ConnoteError(f"{self.judge} cannot judge itself. Leave it out of `spaces`.")
        if (self.sets is None) != (self.answers is None):
            raise ConnoteError("People's `answers` are scored against their `sets`. Give both.")
        return self


_CORPORA: dict[str, type[Entry]] = {"files": TextCorpus, "from": ContextCorpus, "mix": MixedCorpus}
_SPACES: dict[str, type[Entry]] = {
    "skipgram": SkipGramSpace,
    "svd": SvdSpace,
    "nnse": NnseSpace,
    "lda": LdaSpace,
    "import": ImportedSpace,
}


def field_names(*kinds: type[Entry]) -> list[str]:
    """The fields of some kinds of entry, as a study file spells them."""
    found = (field.alias or name for kind in kinds for name, field in kind.model_fields.items())
    return list(dict.fromkeys(found))


def kind_of(section: str, table: dict[str, Any]) -> type[Entry]:
    """Which kind of entry a table is, after a check that it has only that kind's fields."""
    kinds: list[type[Entry]] = [
        InterpretabilityTest if table.get("on") == "interpretability" else JudgmentTest
    ]
    if section == "corpora":
        kinds = [kind for key, kind in _CORPORA.items() if key in table]
        if len(kinds) != 1:
            for key in table:
                check_choice("field", key, field_names(*_CORPORA.values()))
            raise ConnoteError("A corpus needs exactly one of `files`, `from` and `mix`.")
    elif section == "spaces":
        method = table.get("method", "import" if "file" in table else "skipgram")
        check_choice("method", method, _SPACES)
        kinds = [_SPACES[method]]
    for key in table:
        check_choice("field", key, field_names(*kinds))
    return kinds[0]
