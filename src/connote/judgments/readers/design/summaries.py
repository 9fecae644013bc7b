"""Rows, sheets and matrices that sum people up, or measure something else, and are no person's."""

import re
from collections.abc import Sequence

import numpy as np

from connote.compute.arrays import Floats
from connote.io.tables import roles
from connote.judgments.readers.rows import SUMMARY

_OTHER = re.compile(
    r"(?i)(.*[\W_])?(st(d|andard)?[\W_]*(dev|err|abw)\w*|stabw|sds|rts?|times?|latenc\w+|counts?"
    r"|minimum|maximum)([\W_].*)?"
)
_ENDS, _MOST_SUMMARIES = ("min", "max"), 8


def is_mean(name: str) -> bool:
    """Whether something is named as a summary of the others."""
    return any(SUMMARY.fullmatch(w) or w in ("group", "summary") for w in name.lower().split())


def _is_other_measure(name: str) -> bool:
    """Whether something is named for a spread, a time or a count, and for no person."""
    is_named = _OTHER.fullmatch(name) or roles.SPREAD.fits(name) or roles.OTHER_MEASURE.fits(name)
    return bool(is_named) and not roles.RATER.fits(name) and not re.search(r"\d", name)


def of_ratings(names: Sequence[str]) -> list[int]:
    """Which of several sheets or matrices may hold ratings, by what they are called.

    If just one is named for the ratings, the others are named for other measures, and not people.
    """
    able = [i for i, name in enumerate(names) if not _is_other_measure(name.strip())]
    rated = [i for i in able if roles.RATING.fits(names[i]) and not is_mean(names[i])]
    if len(rated) == 1 and not any(roles.ONE_RATER.fits(names[i].strip()) for i in able):
        return rated
    return able or list(range(len(names)))


def _sums_up(row: Floats, people: Floats) -> bool:
    """Whether a row is the mean, the sum or a spread of some others, and is none of them."""
    if np.isfinite(row).sum() < 3 or any(np.array_equal(row, p, equal_nan=True) for p in people):
        return False
    known = np.ma.masked_invalid(people)
    spread = known.std(axis=0, ddof=1)
    statistics = known.mean(axis=0), known.sum(axis=0), known.std(axis=0), spread, spread**2
    gaps = (abs(own - np.ma.masked_invalid(row)) for own in statistics)
    limit = min(0.051, np.nanstd(row) / 10)
    return any(gap.count() >= 3 and gap.max() <= limit for gap in gaps)


def summary_rows(labels: Sequence[Sequence[str]], values: Floats) -> list[int]:
    """The last rows of a sheet with one for each person that sum them up, by label or by value."""
    found: list[int] = []
    for i in range(max(2, len(values) - _MOST_SUMMARIES), len(values)):
        # Initials, such as SD, are no summary until one has come.
        named = [cell for cell in labels[i] if found or len(cell) > 2]
        is_named = any(SUMMARY.fullmatch(c) or (found and _is_other_measure(c)) for c in named)
        is_named = is_named or (bool(found) and any(cell.lower() in _ENDS for cell in named))
        if is_named or _sums_up(values[i], values[: found[0] if found else i]):
            found.append(i)
    return found
