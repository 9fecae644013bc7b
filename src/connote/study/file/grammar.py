"""What an entry of a study file may hold. All of it is read from the options of its kind."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from connote.corpus.selection import parse_size
from connote.errors import ConnoteError, check_choice
from connote.methods.registry import CORPUS_METHODS
from connote.parameters import Input, InputKind, InStudy, Option, Parameters, Positive, Several
from connote.study.matrices.registry import model_method
from connote.study.testing.interaction import InteractionTest
from connote.study.testing.interpretability import InterpretabilityTest
from connote.study.testing.judgments import JudgmentTest

Entry = TypeVar("Entry", bound=Parameters)
Table = dict[str, object]

SECTIONS = ("corpora", "spaces", "tests")
TESTS: dict[str, type[Parameters]] = {
    "interpretability": InterpretabilityTest,
    "interaction": InteractionTest,
}
"""By the value of `on`. With any other, it names judgments."""

_SECTION_NAMED = {"corpus": "corpora", "size": "corpora", "space": "spaces", "test": "tests"}
_OF_EVERY_SPACE = ("method", "optional")
_TEXT = TypeAdapter[object](str), "text in quotation marks"
_TEXTS = TypeAdapter[object](str | list[str]), "text in quotation marks, or a list of such"
_TRUTH = TypeAdapter[object](bool), "true or false"
_WRITTEN = {
    "size": (TypeAdapter[object](Positive | str), "a number of words, or a corpus's name"),
    "items": (TypeAdapter[object](str | dict[str, str]), "a file, or a table of ids and words"),
    "conditions": (TypeAdapter[object](str | list[str] | Table), "a table, or conditions"),
}
_LISTS: tuple[InputKind, ...] = ("words", "list", "texts", "conditions")


def as_list(value: object) -> list[object]:
    """A list's entries, or else the one value."""
    return list(value) if isinstance(value, list | tuple) else [value]


def fields_of(kind: type[Parameters]) -> dict[str, Option]:
    """A kind's options, by the names that a study file gives them."""
    marked = (
        (option.mark(InStudy) or InStudy(name), option) for name, option in kind.options.items()
    )
    return {mark.name: option for mark, option in marked if mark.name}


def field_names(section: str, kind: type[Parameters]) -> list[str]:
    """Every field that an entry of some kind may have."""
    return [*(_OF_EVERY_SPACE if section == "spaces" else ()), *fields_of(kind)]


def kind_of(section: str, table: Table) -> type[Parameters]:
    """Which kind of entry a table is, after a check that it has only that kind's fields."""
    kind: type[Parameters]
    if section == "corpora":
        kinds = [kind for key, kind in CORPUS_METHODS.items() if key in table]
        if len(kinds) != 1:
            for key in table:
                check_choice(
                    "field", key, (f for k in CORPUS_METHODS.values() for f in fields_of(k))
                )
            raise ConnoteError("A corpus needs exactly one of `files`, `from` and `mix`.")
        kind = kinds[0]
    elif section == "spaces":
        kind = model_method(table)
    else:
        kind = TESTS.get(str(table.get("on")), JudgmentTest)
    for key in table:
        check_choice("field", key, field_names(section, kind))
    return kind


def takes_list(option: Option) -> bool:
    """Whether a list is one value of an option. For any other, a list is a sweep."""
    reads = option.mark(Input)
    return bool(option.mark(Several) or (reads and (reads.many or reads.kind in _LISTS)))


def section_named(option: Option, value: object) -> str | None:
    """The section in which a value names another entry, if it does."""
    reads = option.mark(Input)
    if not reads or not isinstance(value, str) or (reads.kind == "size" and parse_size(value)):
        return None
    return _SECTION_NAMED.get(reads.kind)


def sources_of(entry: Parameters) -> Iterator[tuple[str, str]]:
    """The section and the name of each entry that one is made from."""
    for name, option in entry.options.items():
        for value in as_list(getattr(entry, name)):
            if section := section_named(option, value):
                yield section, str(value)


def with_sources(entry: Entry, opened: Callable[[str, str], object]) -> Entry:
    """An entry with what is `opened` for each section and name, in place of those names."""
    inputs: dict[str, object] = {}
    for name, option in entry.options.items():
        value = getattr(entry, name)
        sections = [section_named(option, one) for one in as_list(value)]
        if any(sections):
            ready = [opened(str(sections[0]), str(one)) for one in as_list(value)]
            inputs[name] = ready if isinstance(value, list) else ready[0]
    return entry.changed(inputs)


def _check_written(key: str, option: Option | None, value: object) -> None:
    """Refuse what Python would take more freely: a truth value or an input of the wrong type."""
    reads = option.mark(Input) if option else None
    if option and reads:
        adapter, wanted = _WRITTEN.get(reads.kind, _TEXTS if takes_list(option) else _TEXT)
    elif option is None or option.base_type is bool:
        adapter, wanted = _TRUTH
    else:
        return
    try:
        adapter.validate_python(value, strict=True)
    except ValidationError:
        raise ConnoteError(f"`{key}` must be {wanted}, not {value!r}.") from None


def entry_from(kind: type[Entry], table: Mapping[str, object]) -> Entry:
    """The checked parameters that a table gives, once it has no sweep."""
    fields, values = fields_of(kind), {}
    table = {key: value for key, value in table.items() if value is not None}  # unset in Python
    if "optional" in table:
        _check_written("optional", None, table["optional"])
    for key, option in fields.items():
        reads = option.mark(Input)
        if key in table:
            _check_written(key, option, table[key])
            values[option.name] = as_list(table[key]) if reads and reads.many else table[key]
        elif (mark := option.mark(InStudy)) and mark.tests_by_default:
            values[option.name] = None
        if option.default is MISSING and values.get(option.name, []) == []:
            raise ConnoteError(f"`{key}` is missing. Add it.")
    return kind.from_values(values)
