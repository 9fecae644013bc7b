"""Sweeps: their variants, the names of those, and their places along the swept settings."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from connote.errors import ConnoteError, check_choice
from connote.methods.method import CorpusMethod
from connote.parameters import Input, Option, Parameters
from connote.study.file.grammar import (
    Table,
    as_list,
    entry_from,
    fields_of,
    kind_of,
    section_named,
    takes_list,
)

Variants = dict[str, dict[str, list[str]]]
"""In each section, the variants that each name stands for."""

_MOST_VARIANTS = 10_000


@dataclass(frozen=True)
class Variant:
    """One combination of an entry's `swept` values, and the entry that it gives."""

    swept: Table
    entry: Parameters
    optional: bool


def spread_out(section: str, table: Table, variants: Variants) -> Iterator[Variant]:
    """Every combination of an entry's swept values. A test is of every space by default."""
    kind = kind_of(section, table)
    if section == "tests":
        spaces = dict.fromkeys(itertools.chain(*variants["spaces"].values()))
        table = {"spaces": list(spaces), **table}
    fields = fields_of(kind)
    choices = {key: _values(key, fields.get(key), value, variants) for key, value in table.items()}
    swept = [key for key, values in choices.items() if len(values) > 1]
    for count, values in enumerate(itertools.product(*choices.values())):
        if count == _MOST_VARIANTS:
            raise ConnoteError(f"The sweep has over {_MOST_VARIANTS:,} points. Shorten its lists.")
        chosen = dict(zip(choices, values, strict=True))
        entry = entry_from(kind, chosen)
        yield Variant({key: chosen[key] for key in swept}, entry, bool(chosen.get("optional")))


def _values(key: str, option: Option | None, value: object, variants: Variants) -> list[object]:
    """The values that a field takes. The name of a swept entry stands for all its variants."""
    nested = isinstance(value, list) and value and all(isinstance(v, list | dict) for v in value)
    values = [value] if option and takes_list(option) and not nested else as_list(value)
    if not values:
        raise ConnoteError(f"`{key}` is an empty list. Give it a value.")
    if option is None or (reads := option.mark(Input)) is None:
        return values

    def meant(name: object) -> Sequence[object]:
        if (section := section_named(option, name)) is None:
            return [name]
        check_choice("name", name, variants[section])
        return variants[section][str(name)]

    if not reads.many:
        return [variant for name in values for variant in meant(name)]
    groups = [[meant(name) for name in as_list(group)] for group in values]
    if reads.kind == "corpus":  # one mixture for each variant, not one of them all
        return [list(parts) for group in groups for parts in itertools.product(*group)]
    return [list(itertools.chain(*group)) for group in groups]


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

    @property
    def settings(self) -> tuple[object, ...]:
        """What it has in common with the like point of another family."""
        return self.setting, self.at, self.second, self.second_at


def variant_name(name: str, swept: Mapping[str, object]) -> str:
    """A name such as `nature[dims=50]`."""
    texts = {k: ":".join(map(str, v)) if isinstance(v, list) else v for k, v in swept.items()}
    return f"{name}[{','.join(f'{key}={text}' for key, text in texts.items())}]" if swept else name


def _place(
    key: str, value: object, corpora: Mapping[str, CorpusMethod]
) -> tuple[str, float] | None:
    """A setting's name and number. A corpus may have one, as a mixture has its proportion."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return key, value
    return corpora[str(value)].position() if key == "corpus" else None


def points(
    name: str, combinations: Sequence[Mapping[str, object]], corpora: Mapping[str, CorpusMethod]
) -> dict[str, Point]:
    """Where each variant lies along the first two swept settings that are numbers."""
    places = [{key: _place(key, value, corpora) for key, value in c.items()} for c in combinations]
    numeric = [key for key in places[0] if all(place[key] for place in places)]
    placed = {}
    for swept, place in zip(combinations, places, strict=True):
        if along := [known for key in numeric if (known := place[key])]:
            series = variant_name(name, {k: v for k, v in swept.items() if k != numeric[0]})
            second = along[1] if along[1:] else (None, None)
            placed[variant_name(name, swept)] = Point(series, *along[0], name, *second)
    return placed
