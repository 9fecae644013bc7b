"""What a study's corpora and spaces may hold, and which kind of entry a table is."""

from dataclasses import fields
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from connote.api.contexts import check_mixture
from connote.corpus.parsing import describe_model
from connote.corpus.selection import parse_size
from connote.errors import ConnoteError, check_choice
from connote.io.reading import check_encoding
from connote.io.where import parse_conditions
from connote.methods.settings import Counting, Reduction, SkipGram, SparseCoding, sparse_coding
from connote.study.entry import Device, Entry, Many, Positive, Seed, Size
from connote.study.grammar_of_tests import InteractionTest, InterpretabilityTest, JudgmentTest
from connote.wiki.subtree import Rules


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
    lemmas: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_encoding(self.encoding or "utf-8")
        if self.parse is not None:
            describe_model(self.parse)
        return self


class ContextCorpus(Entry):
    """Some of another corpus's documents."""

    lists = ("where", "category", "without", "apart_from", "apart_without", "like")
    names: ClassVar = {"from": "corpora", "size": "corpora"}

    source: str = Field(alias="from")
    where: dict[str, Any] | Many[str] | None = None
    category: Many[str] = Field(default_factory=list)
    without: Many[str] = Field(default_factory=list)
    depth: int | str | None = None
    also_reachable: str = Rules.also_reachable
    apart_from: Many[str] = Field(default_factory=list)
    apart_without: Many[str] = Field(default_factory=list)
    hidden: bool = False
    like: list[str] | str | None = None
    size: Size | None = None
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        conditions = parse_conditions(self.where)
        if {field.name for field in fields(Rules)} & self.model_fields_set:
            self._settings(Rules)
        elif not conditions and self.size is None and self.like is None:
            raise ConnoteError(
                "Say which documents to keep, with `where`, `category`, `like` or `size`."
            )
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
    device: Device = "cpu"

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
    device: Device = "cpu"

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


class AdaptedSpace(Entry):
    """A skip-gram space, continued on a context."""

    names: ClassVar = {"from": "spaces", "corpus": "corpora"}

    method: Literal["skipgram"] = "skipgram"
    source: str = Field(alias="from")
    corpus: str
    seeds: Positive | None = None
    seed: Seed = 0
    window: Positive | None = None
    epochs: Positive = SkipGram.epochs
    learning_rate: Annotated[float, Field(gt=0, le=1)] = SkipGram.learning_rate
    device: Device = "cpu"


class TunedSpace(Entry):
    """A general space, tuned to some stimuli."""

    lists = ("like",)
    names: ClassVar = {"from": "spaces", "corpus": "corpora"}

    method: Literal["tune"]
    source: str = Field(alias="from")
    corpus: str
    like: list[str] | str
    size: Size | None = None
    epochs: Positive = SkipGram.epochs
    seed: Seed = 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.size is not None and not parse_size(self.size):
            raise ConnoteError("`size` must be a number of words, such as 2M.")
        return self


class PretrainedSpace(Entry):
    """An encoder's vectors for some words; by default, for the items of all the tests."""

    lists = ("items",)

    method: Literal["pretrained"]
    model: str
    items: list[str] | str | None = None
    template: str = "{}"
    revision: str | None = None
    optional: bool = False


class NnseSpace(Entry):
    """Another space, recoded sparsely."""

    names: ClassVar = {"from": "spaces", "within": "corpora"}

    method: Literal["nnse"]
    source: str = Field(alias="from")
    dims: int = SparseCoding.dims
    alpha: float | None = None
    active: float | None = None
    top: Positive | None = None
    within: str | None = None
    device: Device = "cpu"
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


_CORPORA: dict[str, type[Entry]] = {"files": TextCorpus, "from": ContextCorpus, "mix": MixedCorpus}
_TESTS: dict[str, type[Entry]] = {
    "interpretability": InterpretabilityTest,
    "interaction": InteractionTest,
}
_SPACES: dict[str, type[Entry]] = {
    "skipgram": SkipGramSpace,
    "svd": SvdSpace,
    "nnse": NnseSpace,
    "lda": LdaSpace,
    "tune": TunedSpace,
    "pretrained": PretrainedSpace,
    "import": ImportedSpace,
}


def field_names(*kinds: type[Entry]) -> list[str]:
    """The fields of some kinds of entry, as a study file spells them."""
    found = (field.alias or name for kind in kinds for name, field in kind.model_fields.items())
    return list(dict.fromkeys(found))


def kind_of(section: str, table: dict[str, Any]) -> type[Entry]:
    """Which kind of entry a table is, after a check that it has only that kind's fields."""
    kinds = [_TESTS.get(str(table.get("on")), JudgmentTest)]
    if section == "corpora":
        kinds = [kind for key, kind in _CORPORA.items() if key in table]
        if len(kinds) != 1:
            for key in table:
                check_choice("field", key, field_names(*_CORPORA.values()))
            raise ConnoteError("A corpus needs exactly one of `files`, `from` and `mix`.")
    elif section == "spaces":
        method = table.get("method", "import" if "file" in table else "skipgram")
        check_choice("method", method, _SPACES)
        kinds = [AdaptedSpace if method == "skipgram" and "from" in table else _SPACES[method]]
    for key in table:
        check_choice("field", key, field_names(*kinds))
    return kinds[0]
