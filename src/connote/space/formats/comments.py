"""The remarks that some tools write above their vectors."""

import re

from connote.io.tables import is_number

_REMARK = re.compile(r"(#|%|//)[^\r\n]*[\r\n]+")
_GAP = re.compile(r"[\s,;|]+")


def leading_comments(text: str) -> str:
    """The lines at the start that begin with #, % or //, and are not such a word with its numbers.

    A mark alone is a word only if it has as many numbers as the next row has.
    """
    end = 0
    while match := _REMARK.match(text, end):
        word, *cells = _GAP.split(match[0].strip())
        following = re.split(r"[\r\n]", text[match.end() : match.end() + 2 * len(match[0]) + 999])
        as_wide = len(_GAP.split(following[0].strip())) in (1, len(cells) + 1)
        if cells and all(map(is_number, cells)) and (as_wide or word != match[1]):
            break
        end = match.end()
    return text[:end]
