"""Named scales, such as size, and the words at their two ends."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any

from connote.errors import ConnoteError, check_choice, listing, suggest, warn
from connote.io.reading import PathLike, existing, plain_name
from connote.io.tables import as_file, read_rows, read_text
from connote.judgments.datasets import GRAND_ANCHORS, source_file

CONTEXTS = ("nature", "transportation")
BUILT_IN = (*CONTEXTS, *(f"{name}:printed" for name in CONTEXTS), "grand2022")
METHODS = ("contextual", "adjective")
ENDS = ("low_adjectives", "high_adjectives", "low_objects", "high_objects")

_TEXTS = ("definition", "note")
_LISTS = (*ENDS, "aliases")
_NAME_COLUMNS = ("feature", "name", "dimension", "scale")
_END_COLUMN = re.compile(r"(low|high|negative|positive)(end)?(adjective|object|)s?\d*")


@dataclass(frozen=True)
class Feature:
    """A named scale whose ends are marked by adjectives, by objects, or by both.

    `definition` is what raters read. `aliases` are other names under which it may be rated.
    """

    name: str
    low_adjectives: Sequence[str] = ()
    high_adjectives: Sequence[str] = ()
    low_objects: Sequence[str] = ()
    high_objects: Sequence[str] = ()
    definition: str = ""
    aliases: Sequence[str] = ()
    note: str = ""

    def __post_init__(self) -> None:
        for field in _LISTS:
            object.__setattr__(self, field, _words(getattr(self, field), self.name, field))
        for method in METHODS:
            low, high = self.ends(method)
            if bool(low) != bool(high):
                raise ConnoteError(f"The feature {self.name} has words at one end only. Give both.")
            if both := {w.casefold() for w in low} & {w.casefold() for w in high}:
                raise ConnoteError(
                    f"The feature {self.name} has {listing(sorted(both))} at both ends. Keep one."
                )

    def ends(self, method: str) -> tuple[Sequence[str], Sequence[str]]:
        """The low and the high words that a method of projection uses."""
        if method == "contextual":
            return self.low_objects, self.high_objects
        return self.low_adjectives, self.high_adjectives


Features = PathLike | Feature | Iterable[Feature]


def _words(given: object, name: str, field: str) -> tuple[str, ...]:
    words = re.split(r"[,;|\n]", given.strip("{}[] ")) if isinstance(given, str) else given
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise ConnoteError(f"The feature {name} needs a list of words as {field}, not {given!r}.")
    return tuple(dict.fromkeys(word.strip() for word in words if word.strip()))


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def feature_called(name: str, features: Sequence[Feature]) -> Feature | None:
    """The feature that a name means: by its own name, an alias, or the name's last words."""
    known = {_key(alias): feature for feature in features for alias in feature.aliases}
    known |= {_key(feature.name): feature for feature in features}
    parts = re.split(r"[\s_]+", name)
    endings = (_key("".join(parts[at:])) for at in range(len(parts)))
    return next((known[ending] for ending in endings if ending in known), None)


def _built_in(context: str) -> dict[str, Any]:
    text = resources.files(__package__).joinpath(f"{context}.toml").read_text("utf-8")
    return tomllib.loads(text)


def built_in_items(context: str) -> list[str]:
    """The ten stimuli that Iordan et al. used in a context."""
    return list(_built_in(context)["items"])


def context_free_features() -> list[Feature]:
    """The built-in features with their adjectives alone, which belong to no context."""
    every = {f.name: f for context in CONTEXTS for f in read_features(context)}
    return [replace(feature, low_objects=(), high_objects=()) for feature in every.values()]


def read_features(source: Features) -> list[Feature]:
    """Features from a built-in name, a TOML file, a table, or `Feature` objects."""
    if isinstance(source, Feature):
        return [source]
    if isinstance(source, str) and source in BUILT_IN and not Path(source).is_file():
        if source == "grand2022":
            return read_features(source_file(source, GRAND_ANCHORS))
        context, _, printed = source.partition(":")
        tables = {name: table for name, table in _built_in(context).items() if name != "items"}
        for table in tables.values():
            as_printed = table.pop("printed", {})
            table |= as_printed | {"note": ""} if printed else {}
        return [Feature(name, **table) for name, table in tables.items()]
    with as_file(source) as given:
        if isinstance(given, str) and not re.search(r"[/\\.]", given) and not Path(given).exists():
            raise ConnoteError(
                f"{given} is neither a file nor built in. {suggest(given, BUILT_IN)}"
            )
        if isinstance(given, Iterable) and not isinstance(given, str):
            place, features = "The features", list(given)
        else:
            place, features = str(given), _read_file(existing(given))
    if not features or not all(isinstance(feature, Feature) for feature in features):
        raise ConnoteError(f"{place}: there is no feature. Define each with its name and its ends.")
    if twice := [n for n, times in Counter(_key(f.name) for f in features).items() if times > 1]:
        raise ConnoteError(f"{place}: {listing(twice)} is defined twice. Keep one of each.")
    return features


def _read_file(path: Path) -> list[Feature]:
    is_toml = plain_name(path).suffix.lower() == ".toml"
    features = []
    for where, name, fields in _toml_entries(path) if is_toml else _table_entries(path):
        try:
            for field, value in fields.items():
                check_choice("field", field, (*_LISTS, *_TEXTS))
                if field in _TEXTS and not isinstance(value, str):
                    raise ConnoteError(f"`{field}` must be text in quotation marks.")
            features.append(Feature(name, **fields))
        except ConnoteError as error:
            raise ConnoteError(f"{path}, {where}: {error}") from error
    return features


def _toml_entries(path: Path) -> list[tuple[str, str, Mapping[str, Any]]]:
    try:
        tables = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConnoteError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise ConnoteError(f"{path}: put {listing(loose)} under a feature's name, as in [size].")
    return [(f"[{name}]", name, table) for name, table in tables.items()]


def _field_of(header: str) -> str | None:
    """The field that a column fills. Ends of no stated kind are adjectives."""
    if found := _END_COLUMN.fullmatch(_key(header)):
        return f"{'low' if found[1] in ('low', 'negative') else 'high'}_{found[3] or 'adjective'}s"
    return _key(header) if _key(header) in (*_TEXTS, "aliases") else None


def _table_entries(path: Path) -> list[tuple[str, str, Mapping[str, Any]]]:
    rows = read_rows(path)
    heads = (at for at, row in enumerate(rows[:4]) if set(map(_key, row.cells)) & {*_NAME_COLUMNS})
    if (at := next(heads, None)) is None:
        raise ConnoteError(
            f"{path}: head the columns `feature`, and some of definition, {listing(ENDS)}."
        )
    header = rows[at].cells
    named = next(i for i, cell in enumerate(header) if _key(cell) in _NAME_COLUMNS)
    fields = {i: field for i, cell in enumerate(header) if (field := _field_of(cell))}
    if unused := [cell for i, cell in enumerate(header) if cell and i not in (named, *fields)]:
        warn(f"{path}: passed over the columns {listing(unused)}; ends are {listing(ENDS)}.")
    entries: list[tuple[str, str, Mapping[str, Any]]] = []
    for row in rows[at + 1 :]:
        if not row.cells[named] or any(c and not h for c, h in zip(row.cells, header, strict=True)):
            raise ConnoteError(
                f"{path}, line {row.line}: give the feature a name, and put quotation marks "
                "around each cell that holds commas."
            )
        cells = {
            field: ";".join(row.cells[i] for i, other in fields.items() if other == field)
            for field in fields.values()
        }
        entries.append((f"line {row.line}", row.cells[named], cells))
    return entries
