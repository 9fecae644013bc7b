"""Named scales, such as size, and the words at their two ends."""

import ast
import os
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, listing, suggest, warn
from connote.io.nesting import parse_json, parse_toml
from connote.io.reading import PathLike, existing, plain_name, read_text
from connote.io.tables import Table, read_table, repeated, table_of_records, unquoted
from connote.io.tables.roles import FEATURE_NAME
from connote.judgments.datasets import GRAND_ANCHORS, source_file

CONTEXTS = ("nature", "transportation")
BUILT_IN = (*CONTEXTS, *(f"{name}:printed" for name in CONTEXTS), "grand2022")
METHODS = ("contextual", "adjective")
ENDS = ("low_adjectives", "high_adjectives", "low_objects", "high_objects")

_TEXTS = ("definition", "note")
_LISTS = (*ENDS, "aliases")
SEPARATORS = re.compile(r"[,;|\n]")
"""What divides the words of one text."""

_END_COLUMN = re.compile(r"(low|high|negative|positive)(end)?(adjective|object|)s?\d*")


@dataclass(frozen=True)
class Feature:
    """A named scale whose ends are marked by adjectives, by objects, or by both.

    Parameters
    ----------
    name : str
        What the scale is called, such as "size".
    low_adjectives, high_adjectives : sequence of str, optional
        Adjectives for each end, which the method "adjective" uses. Give both ends or neither. One
        text with commas between its words will do, here and below.
    low_objects, high_objects : sequence of str, optional
        Things that lie at each end within a context, which the method "contextual" uses.
    definition : str, optional
        What raters read on a page from `connote.collect`.
    aliases : sequence of str, optional
        Other names under which it may have been rated.
    note : str, optional
        A remark on the choice of words.

    Examples
    --------
    >>> import connote
    >>> size = connote.Feature("size", ["small"], "large, big", ["mouse"], ["whale"])
    >>> size.ends("adjective")
    (('small',), ('large', 'big'))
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
            if both := listing(sorted({*map(str.casefold, low)} & {*map(str.casefold, high)})):
                raise ConnoteError(f"The feature {self.name} has {both} at both ends. Keep one.")

    def ends(self, method: str) -> tuple[Sequence[str], Sequence[str]]:
        """The low and the high words that a method of projection uses.

        Parameters
        ----------
        method : str
            "contextual" for the objects, or "adjective" for the adjectives.

        Returns
        -------
        tuple of two sequences of str
            The words at the low end, and those at the high end.
        """
        if method == "contextual":
            return self.low_objects, self.high_objects
        return self.low_adjectives, self.high_adjectives


Features: TypeAlias = PathLike | pd.DataFrame | Feature | Iterable[Feature | Mapping[str, object]]


def _listed(text: str) -> list[str]:
    """The words of a text that has separators between them, or is a list as Python prints one."""
    if re.match(r"\s*[\[({]\s*['\"]", text):
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            # NumPy prints no commas, and Python would join such neighbours into one text.
            words = ast.literal_eval(re.sub(r"(?<=['\"])\s+(?=['\"])", ",", text.strip()))
            return [words] if isinstance(words, str) else [*map(str, words)]
    return SEPARATORS.split(text.strip("{}[] "))


def _words(value: object, name: str, field: str) -> tuple[str, ...]:
    """One of a feature's fields as distinct words, from a list or a text that lists them."""
    words = _listed(value) if isinstance(value, str) else value
    words = list(words) if isinstance(words, np.ndarray | pd.Series) else words
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise ConnoteError(f"The feature {name} needs a list of words as {field}, not {value!r}.")
    return tuple(dict.fromkeys(word.strip() for word in words if word.strip()))


def _key(name: str) -> str:
    """A name's letters and digits in lower case, by which names are compared."""
    return re.sub(r"[\W_]+", "", name.casefold())


def feature_called(name: str, features: Sequence[Feature]) -> Feature | None:
    """The feature that a name means: by its own name, an alias, or the name's last words."""
    known = {_key(alias): feature for feature in features for alias in feature.aliases}
    known |= {_key(feature.name): feature for feature in features}
    parts = re.split(r"[\s_]+|(?<=[a-z])(?=[A-Z])", name)
    bare = re.sub(r"(?i)^(mean|avg)|(mean|avg|[\W_]m)\W*$", "", name)  # as in Size.M
    endings = [*(_key("".join(parts[at:])) for at in range(len(parts))), _key(bare)]
    return next((known[ending] for ending in endings if ending in known), None)


def _built_in(context: str) -> dict[str, Any]:
    """The TOML file of a built-in context: its items, and a table for each feature."""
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
    """Features from a built-in name, a TOML or JSON file, a table, or `Feature` objects."""
    if isinstance(source, Feature):
        return [source]
    if isinstance(source, str) and source in BUILT_IN and not Path(source).is_file():
        if source == "grand2022":
            return read_features(source_file(source, GRAND_ANCHORS))
        context, _, printed = source.partition(":")
        defined = {name: fields for name, fields in _built_in(context).items() if name != "items"}
        for fields in defined.values():
            as_printed = fields.pop("printed", {})
            fields |= as_printed | {"note": ""} if printed else {}
        return [Feature(name, **fields) for name, fields in defined.items()]
    if isinstance(source, str) and not re.search(r"[/\\.]", source) and not Path(source).exists():
        raise ConnoteError(f"{source} is neither a file nor built in. {suggest(source, BUILT_IN)}")
    suffix = (
        plain_name(Path(source)).suffix.lower() if isinstance(source, str | os.PathLike) else ""
    )
    if isinstance(source, str | os.PathLike) and suffix == ".toml":
        place, features = str(source), _from_toml(existing(source))
    elif isinstance(source, str | os.PathLike) and suffix == ".json":
        place, features = str(source), _from_json(existing(source))
    elif isinstance(source, str | os.PathLike | pd.DataFrame):
        table = read_table(source)
        place, features = str(table), _from_table(table)
    else:
        given: list[Any] = list(source)
        are_rows = given and all(isinstance(row, Mapping) for row in given)
        place, features = (
            "The features",
            _from_table(table_of_records(given)) if are_rows else given,
        )
    if not features or not all(isinstance(feature, Feature) for feature in features):
        raise ConnoteError(f"{place}: there is no feature. Define each with its name and its ends.")
    if twice := repeated(_key(feature.name) for feature in features):
        raise ConnoteError(f"{place}: {listing(twice)} is defined twice. Keep one of each.")
    return features


def _feature(name: str, fields: Mapping[str, Any], place: str) -> Feature:
    """A feature from its fields in a file. An error starts with the `place` of those."""
    try:
        for field, value in fields.items():
            check_choice("field", field, (*_LISTS, *_TEXTS))
            if field in _TEXTS and not isinstance(value, str):
                raise ConnoteError(f"{field!r} must be text in quotation marks.")
        return Feature(name, **fields)
    except ConnoteError as error:
        raise ConnoteError(f"{place}: {error}") from error


def _from_toml(path: Path) -> list[Feature]:
    """A feature for each of a TOML file's tables."""
    text = read_text(path)
    try:
        tables = parse_toml(text)
    except ValueError as error:
        raise ConnoteError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    if loose := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise ConnoteError(f"{path}: put {listing(loose)} under a feature's name, as in [size].")
    return [_feature(name, table, f"{path}, [{name}]") for name, table in tables.items()]


def _from_json(path: Path) -> list[Feature]:
    """A feature for each of a list's rows, which are those of a table."""
    text = read_text(path)
    try:
        rows = parse_json(text)
    except ValueError as error:
        raise ConnoteError(f"{path} is not valid JSON: {error}. Mend that line.") from error
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ConnoteError(f"{path}: give a list of rows, each with its 'feature' and its ends.")
    filled = [{name: cell for name, cell in row.items() if cell is not None} for row in rows]
    return _from_table(table_of_records(filled, path))


def _field_of(header: str) -> str | None:
    """The field that a column fills. Ends of no stated kind are adjectives."""
    if end := _END_COLUMN.fullmatch(_key(header)):
        return f"{'low' if end[1] in ('low', 'negative') else 'high'}_{end[3] or 'adjective'}s"
    return _key(header) if _key(header) in (*_TEXTS, "aliases") else None


def _from_table(table: Table) -> list[Feature]:
    """A feature for each row. Several columns may fill one field, as low1 and low2 do."""
    if not (headed := table.headed_by(FEATURE_NAME)):
        raise ConnoteError(
            f"{table}: head the columns 'feature', and some of definition, {listing(ENDS)}."
        )
    header, named = headed.header, headed.column(FEATURE_NAME)
    fields = {i: field for i, cell in enumerate(header) if (field := _field_of(cell))}
    if unused := [cell for i, cell in enumerate(header) if cell and i not in (named, *fields)]:
        warn(f"{table}: passed over the columns {listing(unused)}; ends are {listing(ENDS)}.")
    features = []
    for row in headed.body:
        # Row numbers may stand under an empty first header, as R and pandas write them.
        strays = [c for c, h in zip(row.cells, header, strict=True) if c and not h]
        if not row.cells[named] or strays[int(not header[0] and row.cells[0].isdecimal()) :]:
            raise ConnoteError(
                f"{table.at(row)}: give the feature a name, and put quotation marks around each "
                "cell that holds commas."
            )
        cells: dict[str, list[str]] = {}
        for i, field in fields.items():
            cell = unquoted(row.cells[i])
            cells.setdefault(field, []).extend([cell] if field in _TEXTS else _listed(cell))
        values = {f: ";".join(parts) if f in _TEXTS else parts for f, parts in cells.items()}
        features.append(_feature(unquoted(row.cells[named]), values, table.at(row)))
    return features
