"""Text that may be shared: a folder's name is often a person's."""

import re
from collections import Counter
from collections.abc import Sequence

_NAME = r"""[^\s/\\'"`(),:]+"""
_ENDING = r"\.[A-Za-z]\w{1,6}\b"
_SPACED_NAME = rf"""(?:(?![.;] |{_ENDING}[ ,'])[^/\\:"`\n])*+(?<![\s/\\])"""
_SLASH, _START = r"[/\\]++", r"""(?<![^\s'"`(=])"""
_FOLDERS = re.compile(
    r"\b[a-z]+://\S*/(?=[^\s/])"  # of an address, which may hold a password
    rf"|{_START}(?:[A-Za-z]:|~\w*|\.\.?)?{_SLASH}(?!\s)(?:{_SPACED_NAME}{_SLASH})+"  # absolute
    rf"|^(?:{_SPACED_NAME}{_SLASH})+(?={_NAME}{_ENDING}[:,] )"  # a message starts with its file,
    rf"|^(?:{_NAME}{_SLASH})+(?={_NAME}: )"  # or with its folder
    rf"|{_START}(?:{_NAME}{_SLASH})+(?={_NAME}(?: {_NAME}){{0,2}}?{_ENDING})"  # relative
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
