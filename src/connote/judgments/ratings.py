"""Ratings of single items on named features, per rater where that is known."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats
from connote.compute.progress import log
from connote.errors import ConnoteError, listing, warn
from connote.io.tables import Table, is_number
from connote.io.tables.roles import BOOKKEEPING, FEATURE, ONE_RATER, RATED_ITEM, RATER, RATING
from connote.judgments.brain import FEWEST_VOXELS
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.similarities import rater_means

_MOST_FEATURES = 99


class Rating(NamedTuple):
    """One answer."""

    feature: str
    item: str
    label: str
    rater: str
    value: float


@dataclass(frozen=True)
class Scale:
    """One feature's ratings, as items by raters with NaN for none, and who those raters are."""

    ratings: Floats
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


class _Layout(NamedTuple):
    """A table under its header, and which of its columns hold what.

    It is `plain` unless it has further columns of text, which suggest another kind of table.
    """

    table: Table
    item: int
    feature: int | None
    rater: int | None
    numeric: list[int]
    plain: bool


def _layout(table: Table) -> _Layout | None:
    """Where the parts are, if a header stands over one column of items and some of numbers."""
    table = table.below_titles(2)
    at = table.header_row
    if at and (above := table.rows[at - 1].cells)[-1] and not above[0]:
        table = table.under(at - 1)  # a lone column of ratings, with nothing over the items
    names, rater = table.names, columns.rater_column(table)
    feature = next(iter(table.columns(FEATURE)), None)
    rest = [i for i, name in enumerate(names) if i != feature and not RATER.fits(name)]
    numeric = columns.numeric_columns(table, rest)
    text = [i for i in sorted({*rest} - {*numeric}) if any(table.cells(i))]
    named = [i for i in table.columns(RATED_ITEM) if i in text and i == names.index(names[i])]
    if not numeric or not (len(text) == 1 or named):
        return None
    headed = [i for i in numeric if names[i]]
    counted_off = table.having(ONE_RATER, headed) == headed
    if any(is_number(names[i]) for i in numeric) and not (counted_off and named):
        return None
    only_items = all(RATED_ITEM.fits(names[i]) or names[i] == "id" for i in text)
    plain = len(text) == 1 or feature is not None or rater is not None or only_items
    return _Layout(table, (named or text)[0], feature, rater, headed, plain)


def _holds_ratings(table: Table) -> bool:
    """Whether a table holds ratings of single items, and not a brain image for each."""
    if (layout := _layout(table)) is None:
        return False
    names = [layout.table.names[i] for i in layout.numeric]
    numbered = [name for name in names if re.search(r"\d$", name)]
    # A column such as p1 or r1 may be a parcel or a region.
    of_people = all(ONE_RATER.fits(name) and re.match("[a-z]{2}", name) for name in numbered)
    few = len(names) <= _MOST_FEATURES and len(numbered) < FEWEST_VOXELS
    return layout.plain and (few or (bool(numbered) and of_people))


def _read(
    name: str, tables: Iterable[Table], options: ReadingOptions, credit: str
) -> FeatureRatings:
    """Read tables that are long, or have a column for each rater or for each feature.

    A file with a column for each rater and none of features is named for its feature, less the
    words that all the files' names start with. A file that names no rater is one rater.
    """
    tables = list(tables)
    stems = [table.stem for table in tables]
    starts = [stems[0][: gap.end()] for gap in re.finditer(r"[\W_]+", stems[0]) if stems[1:]]
    shared = max((s for s in starts if all(t.startswith(s) for t in stems)), key=len, default="")
    files = (_ratings(table, shared, table.name if stems[1:] else "", options) for table in tables)
    rated = gather_ratings(name, (rating for ratings in files for rating in ratings), credit)
    source = tables[0].export or "ratings of single items"
    log.info("%s: read %s, with the features %s", name, source, listing(rated.scales))
    return rated


def _rating_columns(layout: _Layout, options: ReadingOptions) -> list[int]:
    """The columns to read. A note names the other columns of numbers."""
    table, names = layout.table, layout.table.names
    if options.column is not None:
        return [columns.column_called(table, options.column, layout.numeric)]
    numeric = [i for i in layout.numeric if names[i] != "id"]
    scores = table.having(RATING, numeric)
    if layout.feature is not None and len(scores) == 1:
        return scores
    people = table.having(ONE_RATER, numeric)
    long = layout.feature is not None or layout.rater is not None
    chosen = [i for i in numeric if not (long and BOOKKEEPING.fits(names[i]))]
    beside = {names[i] for i in chosen if i not in scores}
    if people[1:]:
        chosen = people
    elif beside and beside <= {"mean", "sd", "n"}:
        chosen = scores or chosen
    if passed := [table.header[i] for i in numeric if i not in chosen]:
        warn(f"{table}: passed over the columns {listing(passed)}. To read one, pass `column`.")
    return chosen


def _ratings(table: Table, prefix: str, person: str, options: ReadingOptions) -> Iterator[Rating]:
    """One table's answers.

    If no column says so, the rater is `person`, and the feature is its name less `prefix`.
    """
    if (layout := _layout(table)) is None:
        raise ConnoteError(
            f"{table}: expected a header over one column of items and columns of ratings, such as "
            "'participant, item, feature, rating'. Head the columns so."
        )
    table, names, chosen = layout.table, layout.table.header, _rating_columns(layout, options)
    by_rater = table.having(ONE_RATER, chosen) == chosen
    if not chosen or (layout.feature is not None and chosen[1:] and not by_rater):
        choices = listing(table.names_of(layout.numeric))
        raise ConnoteError(f"{table}: say which column ({choices}) is the ratings, with `column`.")
    columns.check_words(table, [i for i in (layout.item, layout.feature) if i is not None])
    values = options.apply(columns.ratings_in(table, chosen), table)
    lone_score = not chosen[1:] and chosen[0] in table.having(RATING, layout.numeric)
    title = table.stem.removeprefix(prefix) or table.stem
    for row, answers in zip(table.body, values.tolist(), strict=True):
        item = row.cells[layout.item]
        who = person if layout.rater is None else row.cells[layout.rater]
        for i, value in zip(chosen, answers, strict=True):
            headed_as = title if by_rater or lone_score else names[i]
            feature = headed_as if layout.feature is None else row.cells[layout.feature]
            yield Rating(feature, item, item, names[i] if by_rater else who, value)


def _folded(text: str) -> str:
    """A name without regard to case, or to how its accents are encoded."""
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
        raise ConnoteError(f"{name} holds no usable rating. Check the file, and `scale` if given.")
    scales = {}
    for answers in features.values():
        raters = {rater: i for i, rater in enumerate(dict.fromkeys(r.rater for r in answers))}
        entries = [(items[_folded(r.item)][0], raters[r.rater], r.value) for r in answers]
        if repeats := len(entries) - len({entry[:2] for entry in entries}):
            warn(f"{name}, {answers[0].feature}: averaged {repeats:,} repeated ratings of an item.")
        scales[answers[0].feature] = Scale(rater_means(entries, len(items), len(raters)), [*raters])
    first = [rating for _, rating in items.values()]
    return FeatureRatings(name, [r.item for r in first], [r.label for r in first], scales, credit)


KIND = JudgmentKind("features", FeatureRatings, _holds_ratings, _read)
EXPECTED_KIND = replace(KIND, recognises=lambda table: _layout(table) is not None)
"""The same, where such ratings are expected, so that further columns do not matter."""
