"""Reading a study file: its sweeps spread out, and its names and files checked."""

import graphlib
import itertools
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from connote.corpus.selection import parse_size
from connote.errors import ConnoteError, check_choice, check_whole, listing, suggest
from connote.io.reading import cache_folder, data_folder, matches, read_text
from connote.judgments.words import like_words
from connote.study.entry import Entry
from connote.study.grammar import kind_of
from connote.study.overrides import Overrides, apply_override, parse_overrides
from connote.study.sweeps import Point, points, variant_name

VERSION = 1
_SECTIONS = ("corpora", "spaces", "tests")
_EXPLORED_WORDS = 8000
_MOST_VARIANTS = 10_000


@dataclass
class Study:
    """A checked study. In each section, an entry comes after those it is made from."""

    path: Path
    text: str
    overrides: dict[str, Any]
    title: str
    description: str
    explore: int
    corpora: dict[str, Entry] = field(default_factory=dict)
    spaces: dict[str, Entry] = field(default_factory=dict)
    tests: dict[str, Entry] = field(default_factory=dict)
    points: dict[str, Point] = field(default_factory=dict)

    def base_of(self, pattern: str) -> Path:
        """The folder in which a path finds something: the study's, `CONNOTE_DATA` or the cache.

        A path that came from an override is looked for in the working directory first.
        """
        given = [v for value in self.overrides.values() for v in _as_list(value)]
        bases = [Path()] * (pattern in given) + [self.path.parent, data_folder()]
        for base in [*bases, cache_folder()]:
            if base is not None and matches(pattern, base):
                return base
        data = f"under CONNOTE_DATA ({bases[-1]})" if bases[-1] else "CONNOTE_DATA is not set"
        raise ConnoteError(
            f"Nothing matches {pattern!r} beside the study file{', or ' if bases[-1] else ', and '}"
            f"{data}. Correct the path, in the file or with --set."
        )

    def find(self, pattern: str) -> list[Path]:
        """What a path or glob matches."""
        return matches(pattern, self.base_of(pattern))

    def has(self, pattern: str) -> bool:
        """Whether a path or glob matches anything."""
        try:
            return bool(self.find(pattern))
        except ConnoteError:
            return False

    def find_one(self, pattern: str) -> Path:
        """The only thing that a path or glob matches."""
        first, *others = self.find(pattern)
        if others:
            raise ConnoteError(f"{pattern!r} matches {listing([first, *others], 3)}. Name one.")
        return first

    def words(self, given: str | list[str]) -> list[str]:
        """The words that a field lists, or that are in the file or the data set that it names."""
        is_file = (
            isinstance(given, str)
            and len(given) < 256
            and self.has(given)
            and self.find(given)[0].is_file()
        )
        return like_words(self.find_one(str(given)) if is_file else given)

    @contextmanager
    def at(self, section: str, name: str) -> Iterator[None]:
        """Make an error say which entry it is about."""
        try:
            yield
        except ConnoteError as error:
            raise ConnoteError(f"{self.path}, [{section}] {name}: {error}") from error


def read_study(path: Path, overrides: Overrides = ()) -> Study:
    """Read and check a study file."""
    text = read_text(path)
    try:
        raw = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConnoteError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    changes = parse_overrides(overrides)
    for key, value in changes.items():
        apply_override(raw, key, value)
    try:
        _check_outline(raw)
    except ConnoteError as error:
        raise ConnoteError(f"{path}: {error}") from error
    study = Study(
        path,
        text,
        changes,
        raw.get("title", path.stem),
        raw.get("description", ""),
        raw.get("explore", _EXPLORED_WORDS),
    )
    variants: dict[str, dict[str, list[str]]] = {section: {} for section in _SECTIONS}
    for section in _SECTIONS:
        for name in _in_order(study, section, raw):
            with study.at(section, name):
                spread = list(_spread(section, raw[section][name], variants))
            entries = {variant_name(name, swept): entry for swept, entry in spread}
            if section == "spaces":
                study.points |= points(name, [swept for swept, _ in spread], study.corpora)
            getattr(study, section).update(entries)
            variants[section][name] = list(entries)
            variants[section] |= {variant: [variant] for variant in entries}
    return study


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _check_outline(raw: dict[str, Any]) -> None:
    version = raw.get("version")
    if isinstance(version, int) and version > VERSION:
        raise ConnoteError(f"Version {version} is newer than this connote reads. Upgrade connote.")
    for key, value in raw.items():
        check_choice("field", key, ("version", "title", "description", "explore", *_SECTIONS))
        if key == "explore":
            check_whole("explore, the number of words in the explorer,", value, 0)
        if key in ("title", "description") and not isinstance(value, str):
            raise ConnoteError(f"`{key}` must be text in quotation marks.")
        if key in _SECTIONS and not (
            isinstance(value, dict) and all(isinstance(entry, dict) for entry in value.values())
        ):
            raise ConnoteError(f"Write each entry under [{key}] as name = {{ field = value }}.")
    if version != VERSION:
        raise ConnoteError(f"Start the file with the line: version = {VERSION}")
    if not raw.get("corpora") and not raw.get("spaces"):
        raise ConnoteError("There is nothing to do. Declare [corpora] or [spaces].")


def _references(kind: type[Entry], table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The section and the name of each entry that a table mentions."""
    for key, section in kind.names.items():
        for value in _as_list(table.get(key, [])):
            for name in _as_list(value):
                if isinstance(name, str) and not (key == "size" and parse_size(name)):
                    yield section, name


def _in_order(study: Study, section: str, raw: dict[str, Any]) -> list[str]:
    """A section's names in the file's order, but with each after those it mentions."""
    needs: dict[str, list[str]] = {}
    for name, table in raw.get(section, {}).items():
        with study.at(section, name):
            needs[name] = []
            for other_section, other in _references(kind_of(section, table), table):
                known = raw.get(other_section, {})
                stem = other if other in known else other.partition("[")[0]
                if stem not in known:
                    raise ConnoteError(
                        f"[{other_section}] has no {other!r}. {suggest(other, known)}"
                    )
                needs[name] += [stem] * (other_section == section)
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        circle = " from ".join(reversed(error.args[1]))
        raise ConnoteError(
            f"{study.path}: [{section}] go round in a circle: {circle}. Break it."
        ) from error

    def after_needs(name: str) -> list[str]:
        return [*itertools.chain.from_iterable(map(after_needs, needs[name])), name]

    return list(dict.fromkeys(itertools.chain.from_iterable(map(after_needs, needs))))


def _spread(
    section: str, table: dict[str, Any], variants: dict[str, dict[str, list[str]]]
) -> Iterator[tuple[dict[str, Any], Entry]]:
    """Every combination of an entry's swept values, with the entry that it gives."""
    kind = kind_of(section, table)
    if section == "tests":
        table = {
            "spaces": list(dict.fromkeys(itertools.chain(*variants["spaces"].values()))),
            **table,
        }
    options = {key: _options(kind, key, value, variants) for key, value in table.items()}
    swept = [key for key, values in options.items() if len(values) > 1]
    for count, values in enumerate(itertools.product(*options.values())):
        if count == _MOST_VARIANTS:
            raise ConnoteError(f"The sweep has over {_MOST_VARIANTS:,} points. Shorten its lists.")
        chosen = dict(zip(options, values, strict=True))
        try:
            yield {key: chosen[key] for key in swept}, kind.model_validate(chosen)
        except ValidationError as error:
            raise ConnoteError(_explain(error)) from error


def _options(
    kind: type[Entry], key: str, value: Any, variants: dict[str, dict[str, list[str]]]
) -> list[Any]:
    """The values that a field takes. The name of a swept entry stands for all its variants."""
    nested = isinstance(value, list) and value and all(isinstance(v, list | dict) for v in value)
    values = _as_list(value) if nested or key not in kind.lists else [value]
    if not values:
        raise ConnoteError(f"`{key}` is an empty list. Give it a value.")
    if key not in kind.names:
        return values
    known = variants[kind.names[key]]

    def meant(name: Any) -> list[Any]:
        if not isinstance(name, str) or (key == "size" and parse_size(name)):
            return [name]
        check_choice("name", name, known)
        return known[name]

    if key not in kind.lists:
        return [variant for name in values for variant in meant(name)]
    groups = [[meant(name) for name in _as_list(group)] for group in values]
    if key == "mix":  # one mixture for each variant, not one of them all
        return [list(parts) for group in groups for parts in itertools.product(*group)]
    return [list(itertools.chain(*group)) for group in groups]


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return str(first["ctx"]["error"])
    key = first["loc"][0]
    if first["type"] == "missing":
        return f"`{key}` is missing. Add it."
    wanted = (fault["msg"] for fault in error.errors() if fault["loc"][:1] == (key,))
    rule = listing(dict.fromkeys(wanted)).replace(", Input should", " or").replace("Input", "it")
    return f"`{key}` is {first['input']!r}, but {rule[0].lower()}{rule[1:]}."
