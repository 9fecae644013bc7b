"""The articles under some categories: which they are, why, and whether the walk has drifted."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from connote.compute.arrays import Bools, Indices
from connote.compute.progress import log
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, check_whole, counted, listing, warn
from connote.io.notebook import card
from connote.parameters import Names, OneOf, Parameters
from connote.wiki.site import Site
from connote.wiki.walk import find_categories, walk

USUAL_DEPTH = 5

_MOST_BELOW = 0.25
_SUBTREES = 12
_NO_ROOT = "A walk starts from a category. Name one with `category`."


class Rules(Parameters):
    """What to walk."""

    category: Names = ()
    """Keep the articles under these categories, which are at depth 0."""
    without: Names = ()
    """Categories that the walk does not enter."""
    depth: int | str | None = None
    """How deep to go, or "all". By default 5, or to the end if that adds little."""
    also_reachable: Annotated[str, OneOf(("keep", "drop"))] = "keep"
    """What becomes of an article that is under `without` and that the walk reaches another way."""
    apart_from: Names = ()
    """Another context's roots. Articles that are under both are left out."""
    apart_without: Names = ()
    """Categories that the other context's walk does not enter."""
    hidden: bool = False
    """Enter the wiki's hidden categories, which serve its upkeep."""

    def check(self) -> None:
        if isinstance(self.depth, str) and self.depth.isdecimal():
            object.__setattr__(self, "depth", int(self.depth))
        if self.depth not in (None, "all"):
            check_whole("`depth`, unless it is 'all',", self.depth, 0)
        limits = self.without, self.apart_from, self.apart_without, self.hidden
        if not self.category and (any(limits) or self.depth is not None):
            raise ConnoteError(_NO_ROOT)


class CategoryWalk:
    """The articles under some of a wiki's categories, as `connote.categories` returns them.

    `depths` and `subtrees` summarise the walk, and `why` explains one article.

    Attributes
    ----------
    documents : numpy.ndarray
        The numbers, in the corpus, of the articles that the walk keeps.
    depth : int
        How many steps below its roots the walk went.

    Examples
    --------
    >>> import connote
    >>> from pathlib import Path
    >>> pages = {
    ...     "Category:Owls": "[[Category:Birds]]",
    ...     "Heron": "A wading bird. [[Category:Birds]]",
    ...     "Barn owl": "A pale owl. [[Category:Owls]]",
    ...     "Otter": "A mammal.",
    ... }
    >>> page = "<page><title>{}</title><revision><text>{}</text></revision></page>"
    >>> xml = "".join(page.format(*entry) for entry in pages.items())
    >>> _ = Path("wiki.xml").write_text(f"<mediawiki>{xml}</mediawiki>")
    >>> walk = connote.categories(connote.build_corpus("wiki.xml"), "Birds")
    >>> walk
    <CategoryWalk from Birds to depth 1: 2 articles>
    >>> walk.why("Barn owl")
    'Birds > Owls > Barn owl'
    >>> walk.depths["articles"].tolist()
    [1, 1]
    """

    def __init__(self, corpus: Corpus, rules: Rules) -> None:
        if not rules.category:
            raise ConnoteError(_NO_ROOT)
        self._corpus, self._graph, self._rules = corpus, corpus.category_graph(), rules
        self._lengths = np.diff(corpus.offsets)
        roots, excluded, rivals, not_theirs = (
            find_categories(self._graph, names, corpus.manifest["categories"]["namespace"])
            for names in (rules.category, rules.without, rules.apart_from, rules.apart_without)
        )
        if both := set(roots) & {*excluded, *rivals}:
            raise ConnoteError(f"{self._names(both)} is both asked for and left out. Choose one.")
        closed = self._graph.hidden & (not rules.hidden)
        closed_to_rivals = closed.copy()
        closed[excluded] = closed_to_rivals[not_theirs] = True
        self._walk = walk(self._graph, len(corpus), roots, closed)
        self._depths = self._walk.document_depths()
        self.depth = self._chosen_depth(self._depths)
        reached = (self._depths >= 0) & (self._depths <= self.depth)
        self._removed: dict[str, Bools] = {}
        if rivals:
            theirs = walk(self._graph, len(corpus), rivals, closed_to_rivals).document_depths()
            shared = reached & (theirs >= 0) & (theirs <= self._chosen_depth(theirs))
            self._removed[f"it is also under {self._names(rivals)}"] = shared
            count = counted(shared.sum(), "article")
            log.info("Left out %s also under %s", count, self._names(rivals))
        if excluded:
            closed[roots] = True  # or a cycle would put everything under what is excluded
            most = USUAL_DEPTH if rules.depth is None else self.depth
            under = reached & (walk(self._graph, len(corpus), excluded, closed, most).via >= 0)
            self._also_reachable(under, self._names(excluded))
        self.documents = np.flatnonzero(~np.any([~reached, *self._removed.values()], axis=0))
        self._warn_of_drift()

    def _names(self, categories: Iterable[int]) -> str:
        """Some categories' names, for a message."""
        return listing(self._graph.names[int(i)] for i in categories)

    def _path(self, category: int) -> str:
        """The steps from a root down to a category, as in "Birds > Owls"."""
        return " > ".join(self._graph.names[i].as_py() for i in self._walk.path(category))

    def _chosen_depth(self, depths: Indices) -> int:
        """By default, go to the end if little lies below the usual depth, else stop there."""
        if isinstance(self._rules.depth, int | np.integer):
            return int(self._rules.depth)
        below, every = self._lengths[depths > USUAL_DEPTH].sum(), self._lengths[depths >= 0].sum()
        whole = self._rules.depth == "all" or below <= _MOST_BELOW * every
        return int(depths.max(initial=0)) if whole else USUAL_DEPTH

    def _also_reachable(self, under: Bools, names: str) -> None:
        """Keep or drop the articles under an excluded category that the walk reached anyway."""
        count, dropping = counted(int(under.sum()), "article"), self._rules.also_reachable == "drop"
        if dropping:
            self._removed[f"it is also under {names}"] = under
        if under.any():
            other = "keep" if dropping else "drop"
            warn(
                f"{'Dropped' if dropping else 'Kept'} {count} under {names} that the walk reaches "
                f"another way. `also_reachable='{other}'` would {other} them."
            )

    @cached_property
    def depths(self) -> pd.DataFrame:
        """What is first reached at each depth, to the walk's very end, and whether it is `kept`."""
        count, reached = int(self._walk.depth.max()) + 1, self._depths >= 0
        reached &= ~np.any(list(self._removed.values()), axis=0)
        levels = np.arange(count)
        words = np.bincount(self._depths[reached], self._lengths[reached], count).astype(int)
        sizes = np.bincount(self._walk.via[reached], self._lengths[reached], len(self._graph.names))
        examples = []
        for level in levels:
            here = np.flatnonzero(self._walk.depth == level)
            examples.append(self._names(here[np.argsort(-sizes[here], kind="stable")[:3]]))
        return pd.DataFrame(
            {
                "depth": levels,
                "categories": np.bincount(self._walk.depth + 1)[1:],
                "articles": np.bincount(self._depths[reached], minlength=count),
                "words": words,
                "kept": levels <= self.depth,
                "largest": examples,
            }
        )

    @cached_property
    def subtrees(self) -> pd.DataFrame:
        """The categories that most words came through.

        A category is left out if nearly all its words came through one of its subcategories.
        """
        steps, count = self._walk, len(self._graph.names)
        via = steps.via[self.documents]
        words_through = np.bincount(via, self._lengths[self.documents], count)
        totals = np.array([np.bincount(via, minlength=count), words_through]).astype(int)
        largest_child = np.zeros(count, int)
        for level in range(min(self.depth, int(steps.depth.max())), 0, -1):
            here = np.flatnonzero(steps.depth == level)
            np.maximum.at(largest_child, steps.parent[here], totals[1, here])
            for total in totals:
                np.add.at(total, steps.parent[here], total[here])
        shown = np.flatnonzero((steps.depth > 0) & (largest_child < 0.9 * totals[1]))
        shown = shown[np.argsort(-totals[1, shown], kind="stable")[:_SUBTREES]]
        articles, words = totals[:, shown]
        return pd.DataFrame(
            {
                "depth": steps.depth[shown],
                "articles": articles,
                "words": words,
                "share": words / max(self._lengths[self.documents].sum(), 1),
                "path": list(map(self._path, shown.tolist())),
            }
        )

    def _warn_of_drift(self) -> None:
        """Warn if the walk was cut short, or shows a sign of having left its topic."""
        depths = self.depths
        beyond = int(depths["articles"][~depths["kept"]].sum())
        if beyond and self._rules.depth is None:
            warn(
                f"The walk stops at depth {self.depth}. Below it lie {counted(beyond, 'article')} "
                "more, where walks usually drift off their topic. `depth` goes deeper."
            )
        deep = self.subtrees.query("depth >= 3 and share > 1 / 3 and articles >= 20")
        kept = depths[depths["kept"]]
        sizes = kept["categories"].to_numpy()
        narrowed = np.flatnonzero(np.diff(sizes) < 0)
        if len(deep):
            row = deep.sort_values("depth").iloc[0]
            warn(
                f"The walk may have drifted: {row['share']:.0%} of its words come through "
                f"{row['path']}. If that is off the topic, pass it to `without`, or lower `depth`."
            )
        elif len(narrowed) and sizes[narrowed[0] :].max() > 4 * sizes[narrowed[0]] + 20:
            warn(
                f"The walk may have drifted: it narrows at depth {narrowed[0] + 1}, and then "
                f"widens to {sizes.max():,} categories. See `connote.categories`, or lower `depth`."
            )
        elif kept["words"][USUAL_DEPTH + 1 :].sum() > kept["words"].sum() / 2:
            warn(
                f"The walk may have drifted: most of its words lie below depth {USUAL_DEPTH}. Look "
                "at `connote.categories`, or lower `depth`."
            )

    def columns(self, documents: Indices) -> dict[str, Indices | pa.Array]:
        """The fields that a context gains from the walk.

        Parameters
        ----------
        documents : numpy.ndarray
            The numbers of some articles that the walk reached.

        Returns
        -------
        dict
            Their "category_depth", and the "category_path" that admitted each.
        """
        distinct, places = np.unique(self._walk.via[documents], return_inverse=True)
        paths = pa.array(map(self._path, distinct.tolist()), pa.string())
        return {"category_depth": self._depths[documents], "category_path": paths.take(places)}

    def why(self, title: str) -> str:
        """Say how the walk reached an article, or why it is not there.

        Parameters
        ----------
        title : str
            The article's title.

        Returns
        -------
        str
            The path from a root, as in "Birds > Owls > Barn owl", with any reason for leaving the
            article out.
        """
        titles = self._corpus.metadata()["title"]
        rows = (pc.index(titles, form).as_py() for form in (title, Site().title(title)))
        if (at := next((at for at in rows if at >= 0), None)) is None:
            raise ConnoteError(
                f"{self._corpus.name} has no article {title!r}. Give its exact title."
            )
        if self._depths[at] < 0:
            return f"{titles[at]} is not reached from {listing(self._rules.category)}."
        reasons = [reason for reason, removed in self._removed.items() if removed[at]]
        if self._depths[at] > self.depth:
            reasons.append(f"it is at depth {self._depths[at]}")
        path = f"{self._path(int(self._walk.via[at]))} > {titles[at]}"
        return f"{path} (left out: {reasons[0]})" if reasons else path

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        tables = (table.to_html(index=False) for table in (self.depths, self.subtrees))
        return card(repr(self)[1:-1], {}) + "".join(tables)

    def __repr__(self) -> str:
        size = counted(len(self.documents), "article")
        return f"<CategoryWalk from {listing(self._rules.category)} to depth {self.depth}: {size}>"
