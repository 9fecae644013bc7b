"""The job that makes each kind of corpus."""

from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from connote.api.contexts import context, mix
from connote.api.corpora import build_corpus, input_files
from connote.compute.processes import Processes
from connote.corpus import build, selection
from connote.corpus.parsing import describe_model
from connote.corpus.store import Corpus
from connote.errors import ConnoteError
from connote.io.folders import Folder, read_manifest
from connote.io.reading import sha256
from connote.io.where import parse_conditions
from connote.judgments.stimuli import read_items
from connote.study.cache import Cache, Job
from connote.study.entry import Entry
from connote.study.grammar import ContextCorpus, MixedCorpus, TextCorpus
from connote.study.spec import Study
from connote.wiki import dump
from connote.wiki.importing import part_name, parts_folder, read_part


def text_inputs(study: Study, entry: TextCorpus) -> tuple[list[Path], list[str]]:
    """An entry's files and phrases. A corpus that was built already is its only file."""
    paths = [path for pattern in entry.files for path in study.find(pattern)]
    if len(paths) == 1 and read_manifest(paths[0]):
        Corpus.open(paths[0])
        if entry.model_fields_set != {"files"}:
            raise ConnoteError(f"{paths[0]} is tokenised already. Leave out the other fields.")
        return paths, []
    phrases = entry.phrases
    if isinstance(phrases, str):
        phrases = list(read_items(study.find_one(phrases)).values())
    return list(input_files(paths)), sorted(phrases)


def corpus_job(
    study: Study, entry: Entry, made: Mapping[str, Corpus], cache: Cache
) -> Job | Folder:
    """The job that makes an entry's corpus, or the folder of one that is built already."""
    if isinstance(entry, TextCorpus):
        files, phrases = text_inputs(study, entry)
        if files[0].is_dir():
            return Folder.open(files[0], "corpus")
        return _text_job(entry, [file.absolute() for file in files], phrases, cache)
    assert isinstance(entry, ContextCorpus | MixedCorpus)
    return _selection_job(study, entry, made, cache)


def _read_ahead(file: Path, threads: int, output: Path) -> None:
    """Leave a dump's part where its import will find it."""
    with Processes(threads) as processes:
        for _ in read_part(dump.Dump(file), processes, parts_folder(output) / part_name(file)):
            pass


@lru_cache(4096)
def _hash(path: Path, *_: int) -> str:
    """A job is described more than once, and a dump is too large to hash each time."""
    return sha256(path)


def _text_job(entry: TextCorpus, files: list[Path], phrases: list[str], cache: Cache) -> Job:
    options = {**entry.parameters(), "phrases": phrases}
    if not entry.lemmas:  # so that a corpus cached without the option is still found
        del options["lemmas"]
    # A file's name is metadata of its documents, and its suffix says how it is read.
    inputs = [
        [name, _hash(path, path.stat().st_mtime_ns, path.stat().st_size)]
        for path, name in input_files(files).items()
    ]
    parser = entry.parse and describe_model(entry.parse)
    running: dict[str, Any] = {"progress": cache.progress, "threads": cache.threads}
    dumps = list(filter(dump.is_dump, files))
    wiki = {"dump": dump.REVISION} if dumps else {}
    return Job(
        "corpus",
        {"text": build.REVISION, "options": {**options, "parse": parser}, "inputs": inputs} | wiki,
        lambda path, _: build_corpus(files, path, force=True, **running, **options),
        pieces=[partial(_read_ahead, file, cache.threads) for file in dumps if dumps[1:]],
    )


def _selection_job(
    study: Study, entry: ContextCorpus | MixedCorpus, made: Mapping[str, Corpus], cache: Cache
) -> Job:
    options: dict[str, Any] = {**entry.parameters(), "size": None}
    if entry.size is not None:
        options["size"] = selection.parse_size(entry.size) or made[str(entry.size)].size
    if isinstance(entry, MixedCorpus):
        sources = [made[name] for name in entry.mix]
        inputs = [[source.name, source.folder.content()] for source in sources]
        identity = {"mix": selection.REVISION, "options": options, "inputs": inputs}
        return Job("corpus", identity, lambda path, _: mix(sources, path, force=True, **options))
    source = made[entry.source]
    options["where"] = list(map(str, parse_conditions(entry.where)))
    options["like"] = entry.like and study.words(entry.like)
    work = partial(
        context, source, force=True, threads=cache.threads, progress=cache.progress, **options
    )
    identity = {
        "context": selection.REVISION,
        "options": options,
        "inputs": source.folder.content(),
    }
    return Job("corpus", identity, lambda path, _: work(output=path))
