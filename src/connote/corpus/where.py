"""Choosing documents by their metadata."""

import fnmatch
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from connote.corpus.store import Corpus
from connote.errors import ConnoteError, listing, suggest, warn
from connote.io.spelling import Spelling
from connote.io.tables import is_number, number

Where = str | Iterable[str] | Mapping[str, Any]

_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|==|=|<|>|~)\s*(.*?)\s*", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ][\d:.+Z-]+)?)?")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, order=True)
class Condition:
    """A test of one field, such as `topic=nature`."""

    field: str
    relation: str
    value: str

    def __str__(self) -> str:
        return f"{self.field}{self.relation}{self.value}"


def _text(value: object) -> str:
    """A value as a user would type it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return Spelling().normalise(str(value)).strip().removesuffix(" 00:00:00")


def parse_conditions(where: Where | None) -> list[Condition]:
    """Conditions from strings, or from a mapping of each field to a value or to a list of them."""
    if isinstance(where, Mapping):
        return sorted(
            Condition(field, "=", _text(value))
            for field, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) and values else [values])
        )
    conditions = []
    for text in [where] if isinstance(where, str) else where or ():
        if not (match := _CONDITION.fullmatch(text)):
            raise ConnoteError(
                f"Cannot read the condition {text!r}. Write FIELD=VALUE, as in topic=nature; "
                "the other relations are != < <= > >= and ~ for a pattern with * in it."
            )
        conditions.append(Condition(match[1], match[2].replace("==", "="), _text(match[3])))
    return sorted(conditions)


def matching(corpus: Corpus, conditions: list[Condition]) -> NDArray[np.int64]:
    """The documents that meet the conditions. Of those with = or ~ on one field, any will do."""
    chosen = np.ones(len(corpus), bool)
    alternatives: dict[str, NDArray[np.bool_]] = {}
    for condition in conditions:
        met = _meets(corpus, condition)
        if condition.relation in ("=", "~"):
            alternatives[condition.field] = alternatives.get(condition.field, False) | met
        else:
            chosen &= met
    for met in alternatives.values():
        chosen &= met
    if not chosen.any():
        raise ConnoteError(
            f"{corpus.path}: no document meets {' and '.join(map(str, conditions))}. "
            "Loosen a condition; `connote info` shows the fields and their values."
        )
    return np.flatnonzero(chosen)


def _meets(corpus: Corpus, condition: Condition) -> NDArray[np.bool_]:
    """Which documents meet one condition. A field that holds a list does if any entry does."""
    table, field, wanted = corpus.documents, condition.field, condition.value
    if field not in table:
        raise ConnoteError(f"{corpus.path} has no field {field!r}. {suggest(field, table.columns)}")
    column = table[field].explode().dropna()
    codes, distinct = column.factorize()
    values = [_text(value) for value in distinct]
    if condition.relation in _ORDERS:
        hits = _ordered(values, condition, corpus)
    elif condition.relation == "~":
        hits = [fnmatch.fnmatchcase(value, wanted) for value in values]
    else:
        numeric = table[field].dtype.kind in "iuf" and is_number(wanted)
        target = _text(number(wanted)) if numeric and not wanted.isdigit() else wanted
        hits = [value == target for value in values]
        if not any(hits):
            common = [values[i] for i in np.argsort(-np.bincount(codes), kind="stable")]
            raise ConnoteError(
                f"{corpus.path}: no document has {field}={wanted}. {suggest(wanted, common)}"
            )
        if others := [v for v in values if v != wanted and v.casefold() == wanted.casefold()]:
            warn(f"{corpus.path}: {field} is also written {listing(others)}, unlike {condition}.")
    met = np.zeros(len(table), bool)
    met[column.index[np.array(hits, bool)[codes]]] = True
    return ~met if condition.relation == "!=" else met


def _ordered(values: list[str], condition: Condition, corpus: Corpus) -> list[bool]:
    """Compare numbers, or ISO dates to the bound's precision."""
    compare, bound = _ORDERS[condition.relation], condition.value
    if _DATE.fullmatch(bound):
        odd = [value for value in values if not _DATE.fullmatch(value)]
        keys: list[Any] = [value.replace("T", " ")[: len(bound)] for value in values]
        limit: Any = bound.replace("T", " ")
    elif is_number(bound) and "," not in bound:
        odd = [value for value in values if number(value) is None]
        keys, limit = [number(value) for value in values], number(bound)
    else:
        raise ConnoteError(
            f"{condition}: the bound must be a plain number or a date such as 2005-01-31. Give "
            "each condition its own --where."
        )
    if odd:
        form = "numbers" if is_number(bound) else "ISO dates"
        raise ConnoteError(
            f"{corpus.path}: {condition} compares {form}, "
            f"but {condition.field} holds {odd[0]!r}. Give both in one of those forms."
        )
    return [compare(key, limit) for key in keys]
