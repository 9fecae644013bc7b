"""Text that may be shared: a folder's name is often a person's."""

import re
from collections import Counter
from collections.abc import Sequence

_NAME = r"""[^\s/\\'"`(),:]+"""
_SPACED_NAME = r"""(?:(?![.,;] )[^/\\:"`\n])*[^\s/\\:"`]"""
_SLASH = r"[/\\]+"
_FOLDERS = re.compile(
    rf"\b[a-z]+://(?:[^\s/]+/?(?=[^\s/]))*/"  # an address, which may hold a password
    rf"|(?<![^\s'\"`(=])(?:[A-Za-z]:|~\w*|\.\.?)?{_SLASH}(?!\s)(?:{_SPACED_NAME}{_SLASH})+"
    rf"|(?<![^\s'\"`(=])(?:{_NAME}{_SLASH})+(?={_NAME}(?: {_NAME})*?\.[A-Za-z]\w{{1,6}}\b)"
    rf"|^(?:{_NAME}{_SLASH})+(?={_NAME}: )"  # a message starts with its place
)


def without_folders(text: str) -> str:
    """Text in which each path is cut down to its last name."""
    return _FOLDERS.sub("", text)


def distinct_without_folders(labels: Sequence[str]) -> list[str]:
    """Labels less their folders. Files of one name are numbered."""
    names, seen = [without_folders(label) or label for label in labels], Counter[str]()
    times = Counter(names)
    for i, name in enumerate(names):
        if times[name] > 1 and name != labels[i]:
            seen[name] += 1
            names[i] = f"{name} ({seen[name]})"
    return names
