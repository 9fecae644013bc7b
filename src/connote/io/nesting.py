"""JSON and TOML that are nested no deeper than the code that walks them can follow."""

import json
import tomllib
from collections.abc import Callable
from typing import Any

DEEPEST = 50
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"


def is_too_deep(value: object) -> bool:
    """Whether lists and mappings lie within each other to more than `DEEPEST` levels."""
    level = [value]
    for _ in range(DEEPEST + 1):
        holders = [entry for entry in level if isinstance(entry, dict | list | tuple)]
        if not holders:
            return False
        level = [e for one in holders for e in (one.values() if isinstance(one, dict) else one)]
    return True


def _parsed(parse: Callable[[Any], Any], text: str | bytes) -> Any:
    """What a parser gives, or a ValueError."""
    try:
        value = parse(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    if is_too_deep(value):
        raise ValueError(TOO_DEEP)
    return value


def parse_json(text: str | bytes) -> Any:
    """Like `json.loads`, but whatever is wrong is a ValueError."""
    return _parsed(json.loads, text)


def parse_toml(text: str) -> dict[str, Any]:
    """Like `tomllib.loads`, but whatever is wrong is a ValueError."""
    return _parsed(tomllib.loads, text)
