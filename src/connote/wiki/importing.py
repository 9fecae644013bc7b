"""A wiki's files as a corpus's documents and its category graph."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from connote.compute.arrays import Indices
from connote.compute.processes import Processes
from connote.compute.progress import Meter, log
from connote.corpus.batches import Batch, metadata_table
from connote.corpus.formats.documents import Source
from connote.corpus.graph import Links
from connote.errors import ConnoteError, counted, listing, warn
from connote.io.folders import digest
from connote.io.writing import whole_file
from connote.wiki.dump import REVISION, Dump
from connote.wiki.links import GraphBuilder, check_tables
from connote.wiki.site import CATEGORIES, Site
from connote.wiki.sql import SqlTable

_SCHEMA = pa.schema(
    {
        "line": pa.int64(),
        "page_id": pa.int64(),
        "title": pa.string(),
        "text": pa.large_binary(),
        "categories": pa.list_(pa.string()),
        "hidden": pa.bool_(),
        "redirect": pa.string(),
    }
)
_ARTICLE_NUMBER = "\0article"
"""A column that follows articles through sampling, under a name that no user's field has."""

_MISSES = {
    "wikitext": "The category graph is from the wikitext, so it lacks the categories that "
    "templates add, and most marks of hidden ones. For those, add the dump's categorylinks, "
    "linktarget and page_props files.",
    "cirrus": "These pages name their categories, but no category's parents, so a walk stops at "
    "its roots. Add the wiki's `general` index, or the categorylinks, linktarget and page files.",
}


def parts_folder(output: Path) -> Path:
    """Where an import keeps its finished parts until the corpus is written."""
    return output.with_name(f".{output.name[:100]}.parts")


def part_name(path: Path) -> str:
    """What a finished part is kept as. A file that has changed gets another name."""
    facts = path.stat()
    return f"{digest([REVISION, path.name, facts.st_size, facts.st_mtime_ns])[:20]}.arrow"


def read_part(dump: Dump, processes: Processes, kept: Path | None) -> Iterator[pa.RecordBatch]:
    """A file's pages: from where they were `kept`, if they are there; else read, and kept."""
    if kept is not None and kept.is_file():
        with pa.OSFile(str(kept)) as source:
            stream = pa.ipc.open_stream(source)
            name, namespaces, capitalised = json.loads(stream.schema.metadata[b"site"])
            dump.site = Site(name, tuple(map(tuple, namespaces)), capitalised)
            yield from stream
        return
    batches = (
        pa.record_batch(list(zip(*pages, strict=True)), _SCHEMA)
        for pages in dump.pages(processes)
        if pages
    )
    if kept is None:
        yield from batches
        return
    first = list(islice(batches, 1))  # which reads the header
    schema = _SCHEMA.with_metadata({"site": json.dumps(astuple(dump.site))})
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with whole_file(kept) as file, pa.ipc.new_stream(file, schema, options=options) as out:
        for batch in chain(first, batches):
            out.write_batch(batch)
            yield batch


class WikiImport:
    """Reads dumps one after another, and then makes their graph.

    Each finished file's pages are kept in the folder `parts`, if there is one, to resume from.
    """

    def __init__(
        self, tables: Sequence[Path], processes: Processes, parts: Path | None, meter: Meter
    ) -> None:
        self._processes, self._parts, self._meter = processes, parts, meter
        self._tables = check_tables([SqlTable(path, meter.advance) for path in tables])
        self._graph = GraphBuilder(self._tables)
        self._sites: dict[str, Site] = {}
        self._cirrus = False
        self._articles = 0
        self._page_ids: list[Indices] = []
        self._kept: list[Links] = []

    def read(self, source: Source) -> Iterator[Batch]:
        """One document for each article. Redirects and other namespaces stay out."""
        dump = Dump(source.path, self._meter.advance)
        kept = self._parts / part_name(dump.path) if self._parts and dump.path.is_file() else None
        if kept and kept.is_file():
            log.info("%s: read already", source.name)
            self._meter.advance(source.path.stat().st_size)
        self._cirrus |= dump.cirrus
        for pages in read_part(dump, self._processes, kept):
            if source.name not in self._sites:
                self._sites[source.name] = dump.site
                self._check_one_wiki()
            self._graph.add_categories(pages.filter(pages["text"].is_null()))
            if len(articles := pages.filter(pages["text"].is_valid())):
                yield self._batch(articles, source.name)

    def _check_one_wiki(self) -> None:
        """Refuse tables that say they are of another wiki than the pages."""
        wikis = {name: site.name for name, site in self._sites.items()}
        wikis |= {table.path.name: table.wiki for table in self._tables.values()}
        if self._tables and len(set(filter(None, wikis.values()))) > 1:
            files = listing(f"{file} ({wiki})" for file, wiki in wikis.items() if wiki)
            raise ConnoteError(f"These files are of different wikis: {files}. Give one wiki's.")

    def _batch(self, articles: pa.RecordBatch, name: str) -> Batch:
        """Some articles as documents. Their categories go to the graph."""
        self._graph.add_articles(articles, self._articles)
        self._page_ids.append(articles["page_id"].fill_null(-1).to_numpy())
        numbers = np.arange(self._articles, self._articles + len(articles))
        self._articles += len(articles)
        metadata = metadata_table(name, articles["line"])
        for at, column in enumerate(("title", "page_id")):
            metadata = metadata.add_column(at, column, articles[column])
        texts = articles["text"].to_pylist()
        ends = np.cumsum([len(text) for text in texts], dtype=np.int64)
        return Batch(b"".join(texts), ends, metadata.append_column(_ARTICLE_NUMBER, [numbers]))

    def placing(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The same batches, noting where each article lands after any sampling and among others."""
        count = 0
        for batch in batches:
            if _ARTICLE_NUMBER in batch.metadata.column_names:
                places = np.arange(count, count + len(batch.ends))
                self._kept.append((batch.metadata[_ARTICLE_NUMBER].to_numpy(), places))
                metadata = batch.metadata.drop_columns(_ARTICLE_NUMBER)
                batch = replace(batch, metadata=metadata)
            count += len(batch.ends)
            yield batch

    def store_graph(self, folder: Path) -> dict[str, object]:
        """Write the graph, if there is one, and return the manifest's account of it."""
        if len(wikis := {site.name for site in self._sites.values()} - {""}) > 1:
            warn(f"The corpus joins {listing(sorted(wikis))}, so it has no category graph.")
            return {}
        page_ids = np.concatenate([np.zeros(0, np.int64), *self._page_ids])
        known = page_ids[page_ids >= 0]
        if twice := len(known) - len(np.unique(known)):
            warn(
                f"{listing(self._sites, 3)}: the corpus repeats {counted(twice, 'page id')}, so it "
                "may hold articles twice. Give a dump whole or in parts, and of one date."
            )
        documents = np.full(len(page_ids), -1, np.int32)
        for numbers, places in self._kept:
            documents[numbers] = places
        graph = self._graph.finish(page_ids, documents)
        if not len(graph.names):
            return {}
        graph.save(folder)
        kind_of_pages = "cirrus" if self._cirrus else "wikitext"
        source = "categorylinks" if self._graph.from_table else kind_of_pages
        if source == "wikitext":
            log.info("%s", _MISSES[source])
        elif source == "cirrus" and not len(graph.subcategories.values):
            warn(_MISSES[source])
        site = max(self._sites.values(), key=lambda site: len(site.namespaces))
        facts = {
            "source": source,
            "count": len(graph.names),
            "namespace": site.names(CATEGORIES)[-1],
            "subcategory_links": len(graph.subcategories.values),
            "article_links": len(graph.articles.values),
        }
        return {"categories": facts}
