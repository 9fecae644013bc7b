"""Choosing and mixing the documents of corpora."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from connote.api.likeness import show_choice, topic_of, usual_size
from connote.compute.progress import log
from connote.compute.threads import thread_count
from connote.corpus import selection
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.corpus.where import matching
from connote.errors import ConnoteError, check_real, check_whole, counted, listing
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.io.where import Where, parse_conditions
from connote.judgments.stimuli import Items
from connote.judgments.words import like_words
from connote.methods.tuning.relevance import most_relevant
from connote.space.opening import SpaceLike, as_space
from connote.wiki.subtree import CategoryWalk, Rules

Names = str | Sequence[str]


def words_wanted(size: int | CorpusLike) -> int:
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


def categories(
    corpus: CorpusLike,
    category: Names,
    *,
    without: Names = (),
    depth: int | str | None = None,
    also_reachable: str = Rules.also_reachable,
    apart_from: Names = (),
    apart_without: Names = (),
    hidden: bool = False,
) -> CategoryWalk:
    """Walk down from some of a wiki's categories, to see what `context` would choose.

    Args:
        corpus: A corpus that was built from a wiki's dump.
        category: The roots, which are at depth 0.
        without: Categories that the walk does not enter.
        depth: How deep to go, or `all`. By default 5, or to the end if that adds little.
        also_reachable: Whether to `keep` or `drop` an article that is under `without` and that the
            walk reaches another way.
        apart_from: Another context's roots. Articles that are under both are left out.
        apart_without: Categories that the other context's walk does not enter.
        hidden: Enter the wiki's hidden categories, which serve its upkeep.
    """
    rules = Rules(category, without, depth, also_reachable, apart_from, apart_without, hidden)
    return CategoryWalk(as_corpus(corpus), rules)


def context(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    where: Where | None = None,
    category: Names = (),
    without: Names = (),
    depth: int | str | None = None,
    also_reachable: str = Rules.also_reachable,
    apart_from: Names = (),
    apart_without: Names = (),
    hidden: bool = False,
    like: Items | None = None,
    space: SpaceLike | None = None,
    size: int | CorpusLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Corpus:
    """Copy some of a corpus's documents, those that meet every condition, into one of their own.

    Args:
        corpus: The corpus to choose from.
        output: The folder to write. Without one, the corpus lasts until Python exits.
        where: Conditions on metadata, as `{"topic": "nature"}` or `["year>=2000"]`.
        category: Keep the articles under these; see `categories` for this and the next six.
        like: Keep the documents most relevant to these words, or to a file of them.
        space: Vectors to judge relevance by; by default, rough ones are learned from the corpus.
        size: The words to keep, or a corpus to match. Without `like`, they are drawn at random;
            with it, the default is 2 million, or a tenth of a small corpus.
        seed: Of the draw, or of the rough vectors.
        threads: By default, every core that this process may use. Results do not depend on it.
        force: Replace a corpus that is at `output`.
        progress: Show progress on stderr.
    """
    source, conditions = as_corpus(corpus), parse_conditions(where)
    walking = category or without or apart_from or apart_without or hidden or depth is not None
    if not conditions and not walking and size is None and like is None:
        raise ConnoteError(
            "Say which documents to keep, with --where, --category, --like or --size."
        )
    staged = StagedFolder(output, "corpus", force=force)
    documents, walk = matching(source, conditions), None
    parameters: dict[str, Any] = {"where": list(map(str, conditions))}
    columns: dict[str, Any] = {}
    if walking:
        rules = Rules(category, without, depth, also_reachable, apart_from, apart_without, hidden)
        walk = CategoryWalk(source, rules)
        for row in walk.depths.query("kept").itertuples():
            sizes = counted(row.articles, "article"), counted(row.words, "word")
            log.info("Depth %d: %s, as in %s", row.depth, ", ".join(sizes), row.largest)
        if not len(documents := np.intersect1d(documents, walk.documents)):
            raise ConnoteError(
                f"No article is under {listing(rules.category)} to depth {walk.depth}. Go deeper, "
                "or look with `connote categories`."
            )
        parameters |= asdict(rules) | {"depth": walk.depth}
    if like is not None:
        words, guide = like_words(like), None if space is None else as_space(space)
        wanted = usual_size(source) if size is None else words_wanted(size)
        with threadpool_limits(1):
            topic = topic_of(source, words, guide, check_whole("seed", seed, 0), progress)
            relevance = topic.relevance(thread_count(threads))
        documents = most_relevant(source, relevance, documents, wanted)
        show_choice(source, documents, relevance)
        documents = np.sort(documents)
        columns["relevance"] = relevance[documents]
        parameters |= {
            "like": words,
            "size": wanted,
            "seed": seed,
            "space": guide and guide.as_input(),
        }
    elif space is not None:
        raise ConnoteError("--space judges relevance to --like. Give both, or neither.")
    elif size is not None:
        parameters |= {"size": words_wanted(size), "seed": check_whole("seed", seed, 0)}
        random = np.random.default_rng(seed)
        documents = selection.sample(source, documents, parameters["size"], random)
    with staged:
        origin = {"method": "context", "parameters": parameters}
        columns |= walk.columns(documents) if walk else {}
        return selection.copy_documents([(source, documents)], staged, origin, columns)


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
    staged = StagedFolder(output, "corpus", force=force)
    sizes = np.array([source.size for source in sources])
    if take is not None:
        wanted = sizes * np.array(take, float)
    else:
        parts = sizes / sizes.sum() if shares is None else np.array(shares, float) / sum(shares)
        most = (sizes[parts > 0] / parts[parts > 0]).min()
        wanted = parts * (most if size is None else words_wanted(size))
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
    with staged:
        origin = {"method": "mix", "parameters": {"words": words, "seed": int(seed)}}
        return selection.copy_documents(chosen, staged, origin)
