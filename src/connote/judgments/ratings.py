"""Ratings of single items on named features, per rater where that is known."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from connote.compute.progress import log
from connote.errors import ConnoteError, listing, warn
from connote.io.reading import plain_name
from connote.io.tables import Row, Table, check_commas, is_number
from connote.judgments.brain import FEWEST_VOXELS
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.similarities import rater_means

_ITEMS = (
    "item",
    "word",
    "wort",
    "stimulus",
    "stim",
    "object",
    "concept",
    "noun",
    "row",
    "name",
    "label",
)
_FEATURES = ("feature", "dimension", "attribute", "property", "scale")
_MOST_FEATURES = 99


@dataclass(frozen=True)
class Rating:
    """One answer."""

    feature: str
    item: str
    label: str
    rater: str
    value: float


@dataclass(frozen=True)
class Scale:
    """One feature's ratings, as items by raters with NaN for none, and who those raters are."""

    ratings: NDArray[np.float64]
    raters: list[str]


@dataclass(frozen=True)
class FeatureRatings:
    """Items, and their ratings on each feature."""

    name: str
    ids: list[str]
    labels: list[str]
    scales: dict[str, Scale]
    credit: str = ""

    def sizes(self) -> dict[str, int]:
        """What there is to score. `raters` is the most that any feature has."""
        most = max(len(scale.raters) for scale in self.scales.values())
        raters = {"raters": most} if most > 1 else {}
        return {"items": len(self.ids), "features": len(self.scales), **raters}


@dataclass(frozen=True)
class _Layout:
    header: int
    item: int
    feature: int | None
    rater: int | None
    numeric: list[int]
    plain: bool


def _layout(rows: list[Row]) -> _Layout | None:
    """Where the parts are, if a header stands over one column of items and some of numbers."""
    at = next((i for i, row in enumerate(rows[:4]) if sum(map(bool, row.cells)) > 1), 0)
    if at and rows[at - 1].cells[-1] and not rows[at - 1].cells[0]:
        at -= 1  # a lone column of ratings, with nothing over the items
    names = [cell.casefold() for cell in rows[at].cells]
    cells = list(zip(*(row.cells for row in rows[at + 1 :]), strict=True))
    if not cells:
        return None
    rater = columns.rater_column(names, cells)
    feature = next((names.index(name) for name in _FEATURES if name in names), None)
    rest = [i for i, name in enumerate(names) if i != feature and not columns.names_rater(name)]
    numeric = [i for i in rest if columns.mostly_numbers(cells[i])]
    text = [i for i in rest if i not in numeric and any(cells[i])]
    named = [names.index(name) for name in _ITEMS if name in names and names.index(name) in text]
    if not numeric or not (len(text) == 1 or named):
        return None
    counted_off = all(columns.ONE_RATER.fullmatch(names[i]) for i in numeric if names[i])
    if any(is_number(names[i]) for i in numeric) and not (counted_off and named):
        return None
    plain = (
        len(text) == 1
        or feature is not None
        or rater is not None
        or {names[i] for i in text} <= {*_ITEMS, "id"}
    )
    return _Layout(at, (named or text)[0], feature, rater, [i for i in numeric if names[i]], plain)


def holds_ratings(rows: list[Row], *, expected: bool = False) -> bool:
    """Whether a table holds ratings of single items, and not a brain image for each.

    Where they are `expected`, other columns of text do not matter.
    """
    if (layout := _layout(rows)) is None or expected:
        return layout is not None
    names = [rows[layout.header].cells[i].casefold() for i in layout.numeric]
    numbered = [name for name in names if re.search(r"\d$", name)]
    # A column such as p1 or r1 may be a parcel or a region.
    of_people = all(columns.ONE_RATER.fullmatch(n) and re.match("[a-z]{2}", n) for n in numbered)
    few = len(names) <= _MOST_FEATURES and len(numbered) < FEWEST_VOXELS
    return layout.plain and (few or (bool(numbered) and of_people))


def read_ratings(files: Sequence[tuple[Path, list[Row]]], coding: ReadingOptions) -> list[Rating]:
    """Read tables that are long, or have a column for each rater or for each feature.

    A file with a column for each rater and none of features is named for its feature, less the
    words that all the files' names start with. A file that names no rater is one rater.
    """
    stems = [plain_name(path).stem for path, _ in files]
    starts = [stems[0][: gap.end()] for gap in re.finditer(r"[\W_]+", stems[0]) if stems[1:]]
    shared = max((s for s in starts if all(t.startswith(s) for t in stems)), key=len, default="")
    found: list[Rating] = []
    for (path, rows), stem in zip(files, stems, strict=True):
        title = stem.removeprefix(shared) or stem
        found += _read(path, rows, title, path.name if stems[1:] else "", coding)
    return found


def _rating_columns(
    names: list[str], layout: _Layout, path: Path, coding: ReadingOptions
) -> tuple[list[int], list[int]]:
    """The columns to read, and which of them is headed as plain ratings, not as a feature."""
    numeric = [i for i in layout.numeric if names[i].casefold() != "id"]
    scores = [i for i in numeric if columns.names_rating(names[i])]
    people = [i for i in numeric if columns.ONE_RATER.fullmatch(names[i].casefold())]
    long = layout.feature is not None or layout.rater is not None
    chosen = [i for i in numeric if not (long and columns.is_bookkeeping(names[i]))]
    if coding.column is not None:
        chosen = numeric = [columns.column_called(coding.column, names, layout.numeric, path)]
    elif layout.feature is not None and len(scores) == 1:
        chosen = numeric = scores
    elif people[1:]:
        chosen = people
    elif {*chosen} - {*scores} and all(
        names[i].casefold() in ("mean", "sd", "n") for i in {*chosen} - {*scores}
    ):
        chosen = scores or chosen
    if passed := [names[i] for i in numeric if i not in chosen]:
        warn(f"{path}: passed over the columns {listing(passed)}. To read one, pass --column.")
    return chosen, [] if chosen[1:] else scores


def _read(
    path: Path, rows: list[Row], title: str, person: str, coding: ReadingOptions
) -> list[Rating]:
    if (layout := _layout(rows)) is None:
        raise ConnoteError(
            f"{path}: expected a header over one column of items and columns of ratings, such as "
            "`participant, item, feature, rating`. Head the columns so."
        )
    names, body = rows[layout.header].cells, rows[layout.header + 1 :]
    chosen, scores = _rating_columns(names, layout, path, coding)
    by_rater = all(columns.ONE_RATER.fullmatch(names[i].casefold()) for i in chosen)
    if not chosen or (layout.feature is not None and chosen[1:] and not by_rater):
        choices = listing(names[i] for i in layout.numeric)
        raise ConnoteError(f"{path}: say which column ({choices}) is the ratings, with --column.")
    for row in body:
        columns.check_row(row, [i for i in (layout.item, layout.feature) if i is not None], path)
    check_commas([Row(row.line, [row.cells[i] for i in chosen]) for row in body], path)
    values = coding.apply(np.array([columns.numbers(row, chosen, path) for row in body]), path)

    def feature(row: Row, column: int) -> str:
        if layout.feature is not None:
            return row.cells[layout.feature]
        return title if by_rater or column in scores else names[column]

    def rater(row: Row, column: int) -> str:
        if by_rater:
            return names[column]
        return person if layout.rater is None else row.cells[layout.rater]

    return [
        Rating(
            feature(row, i), row.cells[layout.item], row.cells[layout.item], rater(row, i), value
        )
        for row, answers in zip(body, values.tolist(), strict=True)
        for i, value in zip(chosen, answers, strict=True)
    ]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def gather_ratings(name: str, ratings: Iterable[Rating], credit: str = "") -> FeatureRatings:
    """Join answers. Letter case does not matter, and a rater's repeats are averaged."""
    items: dict[str, tuple[int, Rating]] = {}
    features: dict[str, list[Rating]] = defaultdict(list)
    for rating in ratings:
        if not np.isnan(rating.value):
            items.setdefault(_folded(rating.item), (len(items), rating))
            features[_folded(rating.feature)].append(rating)
    if not items:
        raise ConnoteError(f"{name} holds no usable rating. Check the file, and --scale if given.")
    scales = {}
    for given in features.values():
        raters = {rater: i for i, rater in enumerate(dict.fromkeys(r.rater for r in given))}
        entries = [(items[_folded(r.item)][0], raters[r.rater], r.value) for r in given]
        if repeats := len(entries) - len({entry[:2] for entry in entries}):
            warn(f"{name}, {given[0].feature}: averaged {repeats:,} repeated ratings of an item.")
        scales[given[0].feature] = Scale(rater_means(entries, len(items), len(raters)), [*raters])
    first = [rating for _, rating in items.values()]
    return FeatureRatings(name, [r.item for r in first], [r.label for r in first], scales, credit)


def _read_all(
    name: str, tables: Iterable[Table], options: ReadingOptions, credit: str
) -> FeatureRatings:
    tables = list(tables)
    files = [(table.path or Path("table"), table.rows) for table in tables]
    rated = gather_ratings(name, read_ratings(files, options), credit)
    layout = tables[0].export or "ratings of single items"
    log.info("%s: read %s, with the features %s", name, layout, listing(rated.scales))
    return rated


KIND = JudgmentKind("features", FeatureRatings, lambda table: holds_ratings(table.rows), _read_all)
