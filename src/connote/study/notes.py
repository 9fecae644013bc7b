"""Holding connote's warnings back, so that they reach the cache and the report."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from connote.errors import ConnoteWarning

_IDENTIFYING = re.compile(
    r"(?<![^\W_])(A(?=[A-Z]*\d)[A-Z\d]{11,20}|[\da-f]{24}|R_[^\W_]{15}|(\d{1,3}\.){3}\d{1,3})(?![^\W_])"
)
"""MTurk's, Prolific's and Qualtrics's ids, and IP addresses."""


def anonymous(note: str) -> str:
    """A note less any id that came into it, as in a file's name."""
    return _IDENTIFYING.sub("[id]", note)


@contextmanager
def noting(notes: list[str]) -> Iterator[None]:
    """Add connote's warnings to `notes`, and let any others through."""
    caught: list[warnings.WarningMessage] = []
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ConnoteWarning)
            yield
    finally:
        for warning in caught:
            if warning.category is ConnoteWarning:
                notes.append(str(warning.message))
            else:
                place = warning.filename, warning.lineno
                warnings.warn_explicit(warning.message, warning.category, *place)
