"""The names of a sweep's variants, and their places along its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from connote.study.entry import Entry
from connote.study.grammar import MixedCorpus


@dataclass(frozen=True)
class Point:
    """A space's place in a sweep: the `series` that differs only in one numeric `setting`.

    `family` is the entry that was swept. In a grid, `second` is its other numeric setting.
    """

    series: str
    setting: str
    at: float
    family: str
    second: str | None = None
    second_at: float | None = None


def variant_name(name: str, swept: Mapping[str, Any]) -> str:
    """A name such as `nature[dims=50]`."""
    texts = {k: ":".join(map(str, v)) if isinstance(v, list) else v for k, v in swept.items()}
    return f"{name}[{','.join(f'{key}={text}' for key, text in texts.items())}]" if swept else name


def _place(key: str, value: Any, corpora: Mapping[str, Entry]) -> tuple[str, float] | None:
    """A setting's name and number. A mixture's number is its first corpus's proportion."""
    if type(value) in (int, float):
        return key, value
    if key == "corpus" and isinstance(mixed := corpora.get(value), MixedCorpus):
        if mixed.take:
            return f"part of {mixed.mix[0]} taken", mixed.take[0]
        if mixed.shares:
            return f"share of {mixed.mix[0]}", mixed.shares[0] / sum(mixed.shares)
    return None


def points(
    name: str, combinations: Sequence[Mapping[str, Any]], corpora: Mapping[str, Entry]
) -> dict[str, Point]:
    """Where each variant lies along the first two swept settings that are numbers."""
    places = [{key: _place(key, value, corpora) for key, value in c.items()} for c in combinations]
    numeric = [key for key in places[0] if all(place[key] for place in places)]
    found = {}
    for swept, place in zip(combinations, places, strict=True):
        if along := [known for key in numeric if (known := place[key])]:
            series = variant_name(name, {k: v for k, v in swept.items() if k != numeric[0]})
            second = along[1] if along[1:] else (None, None)
            found[variant_name(name, swept)] = Point(series, *along[0], name, *second)
    return found
