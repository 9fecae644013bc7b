"""Building corpora, and choosing and mixing their documents."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from connote.api.opening import CorpusLike, as_corpus
from connote.corpus import selection
from connote.corpus.batches import Batch, thin
from connote.corpus.build import build
from connote.corpus.conllu import read_conllu
from connote.corpus.parsing import describe_model, parse_batches
from connote.corpus.readers import READERS, Reader, Source, read_objects
from connote.corpus.store import Corpus
from connote.corpus.where import Where, matching, parse_conditions
from connote.ground.errors import ConnoteError, check_real, check_whole, listing, warn
from connote.ground.folders import Draft, read_manifest
from connote.ground.progress import Meter
from connote.ground.reading import (
    PathLike,
    existing,
    files_under,
    is_notice,
    matches,
    plain_name,
    sha256,
)
from connote.ground.threads import in_background, thread_count
from connote.human.items import Items, read_items
from connote.wiki.dump import read_dump

_READERS = {**READERS, ".conllu": read_conllu, ".conll": read_conllu}
_DUMP = re.compile(r"\.xml(-p\d+p\d+.*)?$", re.IGNORECASE)


def _reader(path: Path) -> Reader | None:
    name = plain_name(path)
    return read_dump if _DUMP.search(name.name) else _READERS.get(name.suffix.lower())


def input_files(inputs: Iterable[PathLike]) -> dict[Path, str]:
    """The files that paths, folders and globs stand for, with their names in the corpus."""
    found: dict[Path, Path] = {}
    for given in inputs:
        for path in matches(given) or [existing(given)]:
            for file in _readable(path) if path.is_dir() else [path]:
                if file.resolve() in found:
                    warn(f"{file} was named more than once, and is read once.")
                found.setdefault(file.resolve(), file)
    whole = {file: Path(os.path.abspath(file)) for file in found.values()}  # noqa: PTH100
    root = os.path.commonpath([path.parent for path in whole.values()])
    return {file: path.relative_to(root).as_posix() for file, path in whole.items()}


def _readable(folder: Path) -> list[Path]:
    if manifest := read_manifest(folder):
        raise ConnoteError(f"{folder} is a connote {manifest['kind']} already. Name text files.")
    files = files_under(folder)
    stored = [p.parent for p in files if p.name == "manifest.json" and read_manifest(p.parent)]
    files = [path for path in files if not any(map(path.is_relative_to, stored))]
    readable = [path for path in files if _reader(path) and not is_notice(path)]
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
        return _reader(Path(entry)) is not None and (" " not in entry or os.path.exists(entry))  # noqa: PTH110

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
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Corpus:
    """Tokenise documents into a corpus.

    Args:
        inputs: Files, folders or globs; or a DataFrame or any iterable of documents, each a string,
            a list of words, or a mapping with the text and its metadata.
        output: The folder to write. Without one, the corpus lasts until Python exits.
        text_field: The field or column that holds the text.
        whole_files: Make each text file one document, rather than each of its lines.
        tokenised: Split at ASCII white space alone.
        lowercase: Fold case. By default all but tokenised text is folded.
        phrases: Word sequences to keep as one word, or a file of them.
        encoding: Of files that have no byte-order mark; by default UTF-8.
        fraction: Keep each document with this chance, by the same draws every time.
        parse: The spaCy model, by name or folder, that tokenises and parses the text.
        threads: Processes that parse; by default, one for each core.
        force: Replace a corpus that is at `output`.
        progress: Show progress on stderr.
    """
    if isinstance(phrases, str | os.PathLike | Mapping):
        phrases = read_items(phrases).values()
    draft, paths = Draft(output, "corpus", force=force), _paths(inputs)
    files = input_files(paths) if paths else {}
    sources = [
        Source(path, name, text_field, encoding, whole_files) for path, name in files.items()
    ]
    batches: Iterable[Batch] = itertools.chain.from_iterable(
        (_reader(source.path) or READERS[".txt"])(source) for source in sources
    )
    if not paths:
        batches = read_objects(inputs, text_field)  # type: ignore[arg-type]
    parameters: dict[str, Any] = {
        "text_field": text_field,
        "whole_files": whole_files,
        "encoding": encoding,
    }
    if (fraction := check_real("fraction", fraction, 0, 1)) < 1:
        batches, parameters["fraction"] = thin(batches, fraction), fraction
    if parse is not None:
        parameters["parse"] = describe_model(parse)
        batches = parse_batches(batches, parse, thread_count(threads))
    with (
        draft,
        Meter("Reading", show=progress) as meter,
        in_background(_describe, sources) as facts,
    ):
        return build(
            batches,
            draft,
            tokenised=tokenised,
            lowercase=lowercase,
            phrases=list(phrases),
            described=listing(paths, 3) if paths else "The documents",
            origin=lambda: {"method": "text", "parameters": parameters, "inputs": list(facts)},
            meter=meter,
        )


def _words_wanted(size: int | CorpusLike) -> int:
    """A number of words, or the size of the corpus to match."""
    if isinstance(size, Corpus):
        return size.size
    if words := selection.parse_size(size):
        return words
    if isinstance(size, str | os.PathLike) and Path(size).expanduser().exists():
        return Corpus.open(size).size
    raise ConnoteError(
        f"The size {str(size)!r} is neither a number of words, such as 2.7M, nor a corpus to match."
    )


def context(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    where: Where | None = None,
    size: int | CorpusLike | None = None,
    seed: int = 0,
    force: bool = False,
) -> Corpus:
    """Copy some of a corpus's documents into a corpus of their own.

    Args:
        corpus: The corpus to choose from.
        output: The folder to write. Without one, the corpus lasts until Python exits.
        where: Conditions on metadata, as `{"topic": "nature"}` or `["year>=2000"]`.
        size: Draw documents at random up to this many words, or as many as this corpus has.
        seed: Of the draw.
        force: Replace a corpus that is at `output`.
    """
    source, conditions = as_corpus(corpus), parse_conditions(where)
    if not conditions and size is None:
        raise ConnoteError("Say which documents to keep, with --where FIELD=VALUE or --size WORDS.")
    draft = Draft(output, "corpus", force=force)
    documents = matching(source, conditions)
    parameters: dict[str, Any] = {"where": list(map(str, conditions))}
    if size is not None:
        parameters |= {"size": _words_wanted(size), "seed": check_whole("seed", seed, 0)}
        random = np.random.default_rng(seed)
        documents = selection.sample(source, documents, parameters["size"], random)
    with draft:
        origin = {"method": "context", "parameters": parameters}
        return selection.copy_documents([(source, documents)], draft, origin)


def check_mixture(
    corpora: int, shares: Sequence[float] | None, take: Sequence[float] | None, sized: bool
) -> None:
    """Refuse proportions that cannot describe a mixture of so many corpora."""
    if corpora < 2:
        raise ConnoteError("A mixture needs two or more corpora.")
    if take is not None and (shares is not None or sized):
        raise ConnoteError("`take` settles the whole mixture. Leave out `shares` and `size`.")
    for name, values, most in (("shares", shares, np.inf), ("take", take, 1)):
        if values is not None:
            numbers = [check_real(f"Each of `{name}`", value, 0, most) for value in values]
            if len(numbers) != corpora or not any(numbers):
                raise ConnoteError(
                    f"Give `{name}` one number for each of the {corpora} corpora, not all zero."
                )


def mix(
    corpora: Sequence[CorpusLike],
    output: PathLike | None = None,
    *,
    shares: Sequence[float] | None = None,
    take: Sequence[float] | None = None,
    size: int | CorpusLike | None = None,
    seed: int = 0,
    force: bool = False,
) -> Corpus:
    """Mix whole documents drawn at random from several corpora. By default, all of each.

    Args:
        corpora: The corpora to draw from.
        output: The folder to write. Without one, the corpus lasts until Python exits.
        shares: Each corpus's share of the mixture's words.
        take: Instead, the fraction of each corpus to take. The paper's mixture takes half of each.
        size: The mixture's words; by default, as many as `shares` allows.
        seed: Of the draw.
        force: Replace a corpus that is at `output`.
    """
    sources = [as_corpus(corpus) for corpus in corpora]
    check_mixture(len(sources), shares, take, size is not None)
    draft = Draft(output, "corpus", force=force)
    sizes = np.array([source.size for source in sources])
    if take is not None:
        wanted = sizes * np.array(take, float)
    else:
        parts = sizes / sizes.sum() if shares is None else np.array(shares, float) / sum(shares)
        most = (sizes[parts > 0] / parts[parts > 0]).min()
        wanted = parts * (most if size is None else _words_wanted(size))
    streams = np.random.default_rng(check_whole("seed", seed, 0)).spawn(len(sources))
    words = [round(count) for count in wanted]
    chosen = [
        (source, selection.sample(source, np.arange(len(source)), count, random))
        for source, count, random in zip(sources, words, streams, strict=True)
        if count
    ]
    if not chosen:
        raise ConnoteError("These proportions take no word from any corpus. Raise them.")
    selection.report_overlap(chosen)
    with draft:
        origin = {"method": "mix", "parameters": {"words": words, "seed": int(seed)}}
        return selection.copy_documents(chosen, draft, origin)
