"""Overrides, which are `--set KEY=VALUE`: changing a study without editing its file."""

import fnmatch
import tomllib
from collections.abc import Iterable, Mapping

from connote.errors import ConnoteError, suggest
from connote.io.nesting import parse_toml
from connote.study.file.grammar import Table, field_names, kind_of

Overrides = Mapping[str, object] | Iterable[str]


def parse_overrides(overrides: Overrides) -> dict[str, object]:
    """Keys and values. In `KEY=VALUE`, a value is TOML if it reads as that, else a string."""
    if isinstance(overrides, Mapping):
        return {key: _plain(value) for key, value in overrides.items()}
    parsed = {}
    for text in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise ConnoteError(f"`overrides` {text}: write KEY=VALUE, as in spaces.nature.seeds=3.")
        try:
            parsed[key] = parse_toml(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            parsed[key] = value
        except ValueError as error:
            raise ConnoteError(f"`overrides` {key}: {error}. Give a plain value.") from error
    return parsed


def _plain(value: object) -> object:
    """A Python value as TOML would give it."""
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return str(value) if hasattr(value, "__fspath__") else value


def apply_override(study: Table, key: str, value: object) -> None:
    """Set a dotted key. A `*` in an entry's name matches every entry that has the field."""
    *path, last = key.split(".")
    tables = [study]
    for depth, part in enumerate(path):
        inside = [(name, t) for table in tables for name, t in table.items() if isinstance(t, dict)]
        matched = [t for name, t in inside if name == part or fnmatch.fnmatchcase(name, part)]
        if not matched and depth == 2:  # a table that an entry does not have yet, such as `where`
            lacking = [table for table in tables if part not in table]
            matched = [{} for _ in lacking]
            for table, new in zip(lacking, matched, strict=True):
                table[part] = new
        if not matched:
            choices = (name for name, _ in inside)
            raise ConnoteError(
                f"`overrides` {key}: the study has no {part!r}. {suggest(part, choices)}"
            )
        tables = matched
    if len(path) == 2 and "*" in path[1]:
        tables = [table for table in tables if _has_field(path[0], table, last)] or tables
    for table in tables:
        table[last] = value


def _has_field(section: str, table: Table, name: str) -> bool:
    """Whether an entry's kind has a field."""
    try:
        return name in field_names(section, kind_of(section, table))
    except ConnoteError:  # reported, with its place, when the study is checked
        return True
