"""What a table's columns are for, and the headers by which each is known."""

import re
from collections.abc import Sequence


class Role:
    """What a column is for, as in `Role("rating", "rating", "score|value")`.

    Each of `headers` is a regular expression for a whole header in lower case. Columns that fit an
    earlier one are preferred.
    """

    def __init__(self, name: str, *headers: str) -> None:
        self.name = name
        self._patterns = [re.compile(header, re.DOTALL) for header in headers or [name]]

    def columns(self, header: Sequence[str]) -> list[int]:
        """The places in a header that have this role, the likeliest first."""
        names = [name.casefold() for name in header]
        return [i for p in self._patterns for i, name in enumerate(names) if p.fullmatch(name)]
