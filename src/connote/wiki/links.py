"""Which page is in which category, from a wiki's tables or else from its pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connote.compute.arrays import Indices
from connote.corpus.graph import CategoryGraph, Links, Ragged
from connote.errors import ConnoteError, warn
from connote.wiki.site import CATEGORIES
from connote.wiki.sql import SqlTable
from connote.wiki.sql_kernel import NULL

_USED = ("categorylinks", "linktarget", "page", "page_props")
_TRACKS_HIDDEN = "Hidden categories"


def check_tables(tables: Sequence[SqlTable]) -> dict[str, SqlTable]:
    """The tables by name, once it is clear that they can give a graph."""
    by_name: dict[str, SqlTable] = {}
    for table in tables:
        if table.name not in _USED:
            warn(f"{table.path}: the table {table.name} is not needed, so it was passed over.")
        elif (first := by_name.setdefault(table.name, table)) is not table:
            raise ConnoteError(f"{first.path} and {table.path} are one table. Give one.")
    links = by_name.get("categorylinks")
    if links is None and "linktarget" in by_name:
        raise _lacking(by_name["linktarget"], "categorylinks", "names the targets of links")
    if links and "cl_to" not in links.columns and "linktarget" not in by_name:
        raise _lacking(links, "linktarget", "gives categories only as numbers (cl_target_id)")
    return by_name


def _lacking(table: SqlTable, other: str, why: str) -> ConnoteError:
    """The message for a table that is of no use without another."""
    name = table.path.name
    name = name.replace(table.name, other) if table.name in name else f"{other}.sql.gz"
    return ConnoteError(
        f"{table.path} {why}, so the {other} table is needed too. Add {name}, from the same dump."
    )


class _Lookup:
    """Values for some ids, from pieces of (ids, values), and -1 for any other id."""

    def __init__(self, pieces: Iterable[Links]) -> None:
        keys, values = zip(([np.iinfo(np.int64).max], [-1]), *pieces, strict=True)
        every = np.concatenate(keys).astype(np.int64)
        order = np.argsort(every, kind="stable")
        self._keys = every[order]
        self._values = np.concatenate(values).astype(np.int32)[order]

    def __call__(self, keys: Indices) -> Indices:
        at = np.searchsorted(self._keys, keys)
        return np.where(self._keys[at] == keys, self._values[at], np.int32(-1))


class GraphBuilder:
    """Numbers categories as they are met, and gathers their subcategories and articles."""

    def __init__(self, tables: Mapping[str, SqlTable]) -> None:
        self._tables, self.from_table = tables, "categorylinks" in tables
        self._numbers: dict[str, int] = {}
        self._pages: list[Links] = []
        self._hidden: list[Indices] = []
        self._moved: dict[int, int] = {}
        self._subcategories: list[Links] = []
        self._members: list[Links] = []

    def _number(self, names: pa.Array) -> Indices:
        """Each category's number, from its name as text or as a table's bytes."""
        encoded = pc.dictionary_encode(names)
        distinct = encoded.dictionary.to_pylist()
        if pa.types.is_binary(names.type):
            distinct = (n.decode(errors="replace").replace("_", " ") for n in distinct)
        known = self._numbers
        numbers = np.array([known.setdefault(name, len(known)) for name in distinct], np.int32)
        return numbers[encoded.indices.to_numpy()]

    def _listed(self, pages: pa.RecordBatch, owners: Indices) -> list[Links]:
        """The (category, owner) links that pages state themselves, unless a table gives them."""
        if self.from_table:
            return []
        lengths = pc.list_value_length(pages["categories"]).to_numpy()
        return [(self._number(pages["categories"].flatten()), np.repeat(owners, lengths))]

    def add_articles(self, pages: pa.RecordBatch, first: int) -> None:
        """Articles, numbered from `first`."""
        self._members += self._listed(pages, np.arange(first, first + len(pages), dtype=np.int32))

    def add_categories(self, pages: pa.RecordBatch) -> None:
        """Categories' own pages."""
        numbers = self._number(pages["title"])
        self._pages.append((pages["page_id"].fill_null(-1).to_numpy(), numbers))
        self._hidden.append(numbers[np.asarray(pages["hidden"])])
        self._subcategories += self._listed(pages, numbers)
        moved = np.asarray(pages["redirect"].is_valid())
        targets = self._number(pages["redirect"].drop_null())
        self._moved |= zip(numbers[moved].tolist(), targets.tolist(), strict=True)

    def _categories_in(self, table: str, *columns: str) -> Iterator[Links]:
        """The ids and numbers of a table's rows that are categories."""
        rows = self._tables[table].read(columns[:2], columns[2]) if table in self._tables else ()
        for (ids, namespaces), titles in rows:
            wanted = namespaces == CATEGORIES
            yield ids[wanted], self._number(titles.filter(wanted))

    def _read_links(self, category_of: _Lookup, article_of: _Lookup) -> None:
        """Take the links from the categorylinks table, and say if many lead nowhere."""
        table = self._tables["categorylinks"]
        target_of = _Lookup(self._categories_in("linktarget", "lt_id", "lt_namespace", "lt_title"))
        title_column = "cl_to" if "cl_to" in table.columns else None
        optional = [name for name in ("cl_type", "cl_target_id") if name in table.columns]
        counts: Counter[str] = Counter()
        for (pages, *rest), titles in table.read(["cl_from", *optional], title_column):
            more = dict(zip(optional, rest, strict=True))
            parents = target_of(more.get("cl_target_id", np.full(len(pages), NULL)))
            spelt = (parents < 0) & (pc.binary_length(titles).to_numpy() > 0)
            parents[spelt] = self._number(titles.filter(spelt))
            children, articles = category_of(pages), article_of(pages)
            for links, members in ((self._subcategories, children), (self._members, articles)):
                whole = (parents >= 0) & (members >= 0)
                links.append((parents[whole], members[whole]))
            is_subcategory = more.get("cl_type", 0 * pages) == ord("s")
            counts["links"] += len(pages)
            counts["no target"] += int(np.sum(parents < 0))
            counts["subcategories"] += int(np.sum(is_subcategory))
            counts["unnamed"] += int(np.sum(is_subcategory & (children < 0)))
        # The files of one dump are no snapshot, so a few ids always dangle.
        for lost, total, other, why in (
            ("no target", "links", "linktarget", "links whose categories have no name"),
            ("unnamed", "subcategories", "page", "subcategories that have no page in the dump"),
        ):
            if counts[lost] > counts[total] / 2 and other not in self._tables:
                raise _lacking(table, other, f"has {counts[lost]:,} {why}")
            if counts[lost] > counts[total] / 50:
                warn(
                    f"{table.path}: left out {counts[lost]:,} of {counts[total]:,} {total}, as "
                    f"{why}. Check that all the files are from one dump, and that none is missing."
                )
        if counts["links"] and not any(len(members) for _, members in self._members):
            warn(
                f"{table.path} puts none of these articles in a category. Check that it is theirs."
            )

    def finish(self, page_ids: Indices, documents: Indices) -> CategoryGraph:
        """`page_ids` are all the articles', and `documents` their places in the corpus or -1."""
        self._pages += self._categories_in("page", "page_id", "page_namespace", "page_title")
        category_of = _Lookup(self._pages)
        if self.from_table:
            self._read_links(category_of, _Lookup([(page_ids, np.arange(len(page_ids)))]))
        if "page_props" in self._tables:
            for (ids,), names in self._tables["page_props"].read(["pp_page"], "pp_propname"):
                hiding = np.asarray(pc.equal(names, b"hiddencat"))
                self._hidden.append(category_of(ids[hiding]))
        for at, (parents, articles) in enumerate(self._members):
            places = documents[articles].astype(np.int32)
            self._members[at] = parents[places >= 0], places[places >= 0]
        count = len(self._numbers)
        children, members = Ragged.of(self._subcategories, count), Ragged.of(self._members, count)
        hidden, moved = np.zeros(count + 1, bool), np.full(count, -1, np.int32)
        if _TRACKS_HIDDEN in self._numbers:
            tracker = np.array([self._numbers[_TRACKS_HIDDEN]])
            self._hidden += [tracker, children.take(tracker)[0]]
        for numbers in self._hidden:
            hidden[numbers] = True  # -1, for a page that is no category, sets the spare place
        moved[list(self._moved)] = list(self._moved.values())
        names = pa.array(list(self._numbers), pa.large_string())
        return CategoryGraph(names, hidden[:-1], moved, children, members)
