"""The job that makes each kind of corpus."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from connote.api.contexts import context, mix
from connote.api.corpora import build_corpus, input_files
from connote.corpus import build, selection
from connote.corpus.parsing import describe_model
from connote.corpus.store import Corpus
from connote.corpus.where import parse_conditions
from connote.ground.errors import ConnoteError
from connote.ground.folders import Folder, read_manifest
from connote.ground.reading import sha256
from connote.human.items import read_items
from connote.study.cache import Cache, Job
from connote.study.entry import Entry
from connote.study.grammar import ContextCorpus, MixedCorpus, TextCorpus
from connote.study.spec import Study
from connote.wiki import dump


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


def make_corpus(
    study: Study, name: str, entry: Entry, made: Mapping[str, Corpus], cache: Cache
) -> Folder:
    """An entry's corpus, from the cache if it is there."""
    if isinstance(entry, TextCorpus):
        files, phrases = text_inputs(study, entry)
        if files[0].is_dir():
            return Folder.open(files[0], "corpus")
        job = _text_job(entry, files, phrases, cache)
    else:
        assert isinstance(entry, ContextCorpus | MixedCorpus)
        job = _selection_job(study, entry, made, cache)
    return cache.get(f"Corpus {name}", job)


def _text_job(entry: TextCorpus, files: list[Path], phrases: list[str], cache: Cache) -> Job:
    options = {**entry.parameters(), "phrases": phrases}
    # A file's name is metadata of its documents, and its suffix says how it is read.
    inputs = [[name, sha256(path)] for path, name in input_files(files).items()]
    parser = entry.parse and describe_model(entry.parse)
    running: dict[str, Any] = {"progress": cache.progress, "threads": cache.threads}
    wiki = {"dump": dump.REVISION} if any(map(dump.is_dump, files)) else {}
    return Job(
        "corpus",
        {"text": build.REVISION, "options": {**options, "parse": parser}, "inputs": inputs} | wiki,
        lambda path, _: build_corpus(files, path, force=True, **running, **options),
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
