"""Building corpora from text."""

import itertools
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from connote.compute.processes import Processes
from connote.compute.progress import Meter
from connote.compute.threads import in_background, thread_count
from connote.corpus.batches import Batch, thin
from connote.corpus.build import build
from connote.corpus.formats.conllu import read_conllu
from connote.corpus.formats.documents import READERS, Reader, Source, read_objects, read_workbook
from connote.corpus.parsing import describe_model, parse_batches
from connote.corpus.store import Corpus
from connote.errors import ConnoteError, check_real, listing, warn
from connote.io.folders import StagedFolder, read_manifest
from connote.io.reading import (
    PathLike,
    existing,
    files_under,
    is_notice,
    matches,
    plain_name,
    sha256,
)
from connote.io.workbooks import is_workbook
from connote.judgments.stimuli import Items, read_items
from connote.wiki.dump import is_dump
from connote.wiki.importing import WikiImport, parts_folder
from connote.wiki.sql import is_table

_READERS = {**READERS, ".conllu": read_conllu, ".conll": read_conllu}
_BESIDE_DUMPS = re.compile(
    r"multistream-index\d*\.txt|(md5|sha1)sums\.(txt|json)|^dumpstatus\.json"
)
_WORTH_PROCESSES = 1 << 22
"""Smaller dumps are read before other processes would have started."""


def _is_known(path: Path) -> bool:
    return plain_name(path).suffix.lower() in _READERS or is_dump(path) or is_table(path)


def _reader(path: Path) -> Reader:
    usual = read_workbook if is_workbook(path) else READERS[".txt"]
    return _READERS.get(plain_name(path).suffix.lower(), usual)


def input_files(inputs: Iterable[PathLike]) -> dict[Path, str]:
    """The files that paths, folders and globs stand for, with their names in the corpus."""
    found: dict[Path, Path] = {}
    for given in inputs:
        for path in matches(given) or [existing(given)]:
            for file in _readable(path) if path.is_dir() else [path]:
                if _BESIDE_DUMPS.search(file.name):  # a dump's index or hashes, which are no text
                    continue
                if file.resolve() in found:
                    warn(f"{file} was named more than once, and is read once.")
                found.setdefault(file.resolve(), file)
    if not found:
        raise ConnoteError("These are a dump's index or hashes. Give its pages-articles file.")
    whole = {file: Path(os.path.abspath(file)) for file in found.values()}  # noqa: PTH100
    root = os.path.commonpath([path.parent for path in whole.values()])
    return {file: path.relative_to(root).as_posix() for file, path in whole.items()}


def _readable(folder: Path) -> list[Path]:
    if manifest := read_manifest(folder):
        raise ConnoteError(f"{folder} is a connote {manifest['kind']} already. Name text files.")
    files = files_under(folder)
    stored = [p.parent for p in files if p.name == "manifest.json" and read_manifest(p.parent)]
    files = [path for path in files if not any(map(path.is_relative_to, stored))]
    readable = [path for path in files if _is_known(path) and not is_notice(path)]
    if not any(map(is_dump, readable)):
        readable = [path for path in readable if not is_table(path)]
    if not readable:
        raise ConnoteError(
            f"{folder} holds no file of a known kind ({', '.join(_READERS)}, .xml). To read other "
            f"files as plain text, name them with a glob, as in '{folder}/*'."
        )
    if passed := sorted(path.name for path in set(files) - set(readable)):
        warn(f"{folder}: passed over notices and files of no known kind: {listing(passed, 5)}.")
    return readable


def _paths(inputs: Any) -> list[PathLike] | None:
    """The inputs as paths, or None if they are documents.

    A list of strings is paths if all of them exist, or if the first looks like a file's name.
    """
    if isinstance(inputs, str | os.PathLike):
        return [inputs]
    if not isinstance(inputs, list | tuple) or not inputs:
        return None
    if not all(isinstance(entry, str | os.PathLike) for entry in inputs):
        return None

    def is_path(entry: PathLike) -> bool:
        if not isinstance(entry, str):
            return True
        return _is_known(Path(entry)) and (" " not in entry or os.path.exists(entry))  # noqa: PTH110

    exist = all(os.path.exists(entry) for entry in inputs)  # noqa: PTH110
    return list(inputs) if exist or is_path(inputs[0]) else None


def _describe(source: Source) -> dict[str, str | None]:
    """A pipe has no hash, since it can be read only once."""
    return {"name": source.name, "sha256": sha256(source.path) if source.path.is_file() else None}


def build_corpus(
    inputs: PathLike | Iterable[Any],
    output: PathLike | None = None,
    *,
    text_field: str = "text",
    whole_files: bool = False,
    tokenised: bool = False,
    lowercase: bool | None = None,
    phrases: Items = (),
    encoding: str | None = None,
    fraction: float = 1,
    parse: str | None = None,
    lemmas: bool = False,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Corpus:
    """Tokenise documents into a corpus.

    Args:
        inputs: Files, folders or globs, which may be a wiki's dump and its tables; or a DataFrame
            or any iterable of documents, each a string, a list of words, or a mapping with the
            text and its metadata.
        output: The folder to write. Without one, the corpus lasts until Python exits.
        text_field: The field or column that holds the text.
        whole_files: Make each text file one document, rather than each of its lines.
        tokenised: Split at ASCII white space alone.
        lowercase: Fold case. By default all but tokenised text is folded.
        phrases: Word sequences to keep as one word, or a file of them.
        encoding: Of files that have no byte-order mark; by default UTF-8.
        fraction: Keep each document with this chance, by the same draws every time.
        parse: The spaCy model, by name or folder, that tokenises and parses the text.
        lemmas: Keep each word's lemma, from CoNLL-U or from the parse, in place of its form.
        threads: Processes that read a dump or parse; by default, one for each core.
        force: Replace a corpus that is at `output`.
        progress: Show progress on stderr.
    """
    if isinstance(phrases, str | os.PathLike | Mapping):
        phrases = read_items(phrases).values()
    staged, paths = StagedFolder(output, "corpus", force=force), _paths(inputs)
    files = input_files(paths) if paths else {}
    sources = [
        Source(path, name, text_field, encoding, whole_files, lemmas)
        for path, name in files.items()
    ]
    dumps, tables = [path for path in files if is_dump(path)], [p for p in files if is_table(p)]
    if tables and not dumps:
        raise ConnoteError(f"{tables[0]} is a wiki's table, and has no text. Add its pages' dump.")
    parameters: dict[str, Any] = {
        "text_field": text_field,
        "whole_files": whole_files,
        "encoding": encoding,
    }
    size = sum(path.stat().st_size for path in files)
    reading = Meter("Reading the dump", size, unit="bytes", show=progress and bool(dumps))
    processes = Processes(thread_count(threads) if size > _WORTH_PROCESSES else 1)
    parts = parts_folder(staged.path)
    wiki = WikiImport(tables, processes, parts if dumps[1:] or tables else None, reading)
    batches: Iterable[Batch] = itertools.chain.from_iterable(
        (wiki.read if source.path in dumps else _reader(source.path))(source)
        for source in sources
        if source.path not in tables
    )
    if not paths:
        batches = read_objects(inputs, text_field)  # type: ignore[arg-type]
    if (fraction := check_real("fraction", fraction, 0, 1)) < 1:
        batches, parameters["fraction"] = thin(batches, fraction), fraction
    if lemmas:
        if parse is None and not (files and all(_reader(path) is read_conllu for path in files)):
            raise ConnoteError("Lemmas come from CoNLL-U or from a parse. Add --parse MODEL.")
        parameters["lemmas"] = True
    if parse is not None:
        parameters["parse"] = describe_model(parse)
        batches = parse_batches(batches, parse, thread_count(threads), lemmas)

    def origin() -> dict[str, Any]:
        graph = wiki.store_graph(staged.data) if dumps else {}
        return {"method": "text", "parameters": parameters, "inputs": list(facts), **graph}

    with (
        staged,
        processes,
        reading,
        Meter("Reading", show=progress and not dumps) as meter,
        in_background(_describe, sources) as facts,
    ):
        built = build(
            wiki.placing(batches),
            staged,
            tokenised=tokenised,
            lowercase=lowercase,
            phrases=list(phrases),
            described=listing(paths, 3) if paths else "The documents",
            origin=origin,
            meter=meter,
        )
    if dumps:
        shutil.rmtree(parts, ignore_errors=True)
    return built
