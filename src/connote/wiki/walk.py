"""Breadth-first walks down a category graph, which has cycles and is no tree."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from connote.compute.arrays import Bools, Indices
from connote.corpus.graph import CategoryGraph, Links
from connote.errors import ConnoteError, nearest, warn
from connote.wiki.site import CATEGORIES, Site

_MOST_TO_SEARCH = 20_000


def find_categories(graph: CategoryGraph, names: Iterable[str], namespace: str) -> list[int]:
    """The numbers of some categories. One that has moved brings its target with it."""
    numbers: list[int] = []
    for typed in names:
        name = Site("", ((CATEGORIES, namespace),), capitalised=False).category(typed)
        number = pc.index(graph.names, name).as_py()
        if number < 0:
            number = _by_any_case(graph, name, typed)
        while number >= 0 and number not in numbers:
            numbers.append(number)
            if (target := int(graph.redirects[number])) >= 0:
                warn(f"{graph.names[number]} has moved to {graph.names[target]}; both are used.")
            number = target
    return numbers


def _by_any_case(graph: CategoryGraph, name: str, typed: str) -> int:
    """A category's number whatever its name's case, or an error that offers near names."""
    if (number := pc.index(graph.names, Site().title(name)).as_py()) >= 0:
        return number
    lowered = pc.utf8_lower(graph.names)
    alike = np.flatnonzero(pc.equal(lowered, name.lower()))
    if len(alike) == 1:
        return int(alike[0])
    ends = f"^{re.escape(name.lower()[:3])}|{re.escape(name.lower()[-4:])}$".replace("\\ ", " ")
    close = pc.less_equal(pc.abs(pc.subtract(pc.utf8_length(lowered), len(name))), 4)
    if len(graph.names) > _MOST_TO_SEARCH:
        close = pc.and_(close, pc.match_substring_regex(lowered, ends))
    holding = graph.names.filter(pc.match_substring(lowered, name.lower()))[:_MOST_TO_SEARCH]
    shortest = " or ".join(map(repr, sorted(holding.to_pylist(), key=len)[:3]))
    advice = nearest(name, graph.names.filter(close)[:_MOST_TO_SEARCH].to_pylist())
    advice = advice or (f"Did you mean {shortest}?" if shortest else "Check its name on the wiki.")
    raise ConnoteError(f"There is no category {typed!r}. {advice}")


def _firsts(values: Indices, owners: Indices) -> Links:
    """Each distinct value, and the owner that it first occurs with."""
    distinct, at = np.unique(values, return_index=True)
    return distinct, owners[at]


@dataclass(frozen=True)
class Walk:
    """Each category's least `depth` and the `parent` it was reached from, with -1 for none.

    `via` is the shallowest category that holds each document, or -1.
    """

    depth: Indices
    parent: Indices
    via: Indices

    def document_depths(self) -> Indices:
        """Each document's least depth, or -1."""
        return np.where(self.via >= 0, self.depth[self.via], -1)

    def path(self, category: int) -> list[int]:
        """The categories from a root down to this one."""
        steps = [category]
        while (above := int(self.parent[steps[-1]])) >= 0:
            steps.append(above)
        return steps[::-1]


def walk(
    graph: CategoryGraph, documents: int, roots: list[int], closed: Bools, most: int | None = None
) -> Walk:
    """Walk from the roots, at depth 0, to depth `most`, and enter no category that is `closed`."""
    depth, parent = np.full((2, len(graph.names)), -1, np.int32)
    via = np.full(documents, -1, np.int32)
    here: Indices = np.unique(np.array(roots, np.int64))
    level = 0
    while len(here):
        depth[here] = level
        articles, holders = graph.articles.take(here)
        new = via[articles] < 0
        articles, holders = _firsts(articles[new], holders[new])
        via[articles] = holders
        if level == most:
            break
        below, above = graph.subcategories.take(here)
        new = (depth[below] < 0) & ~closed[below]
        here, above = _firsts(below[new], above[new])
        parent[here], level = above, level + 1
    return Walk(depth, parent, via)
