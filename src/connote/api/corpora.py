"""Making corpora."""

from collections.abc import Iterable, Sequence

from connote.api.outputs import FolderOutput
from connote.compute.resources import Resources
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.io.reading import PathLike
from connote.io.tables.where import Where
from connote.judgments.stimuli import Items
from connote.methods.corpora.context import Context, Walking
from connote.methods.corpora.mixture import Mixture
from connote.methods.corpora.text import Text
from connote.parameters import takes
from connote.space.opening import SpaceLike
from connote.wiki.subtree import CategoryWalk


@takes(Text, FolderOutput, Resources)
def build_corpus(
    inputs: PathLike | Iterable[object],
    output: PathLike | None = None,
    *,
    text_field: str = Text.text_field,
    whole_files: bool = False,
    tokenised: bool = False,
    lowercase: bool | None = None,
    phrases: Items = (),
    encoding: str | None = None,
    fraction: float = Text.fraction,
    parse: str | None = None,
    lemmas: bool = False,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Corpus:
    """Tokenise text, JSON Lines, CSV, Parquet, CoNLL-U or a wiki's dump into a corpus.

    Returns
    -------
    Corpus
        The documents, with their metadata.

    Examples
    --------
    >>> import connote
    >>> corpus = connote.build_corpus(["The polar bear swims."], phrases=["polar bear"])
    >>> corpus.tokens(0)
    ['the', 'polar_bear', 'swims']
    """
    return Text(
        inputs=inputs,
        text_field=text_field,
        whole_files=whole_files,
        tokenised=tokenised,
        lowercase=lowercase,
        phrases=phrases,
        encoding=encoding,
        fraction=fraction,
        parse=parse,
        lemmas=lemmas,
    ).make(output, force=force, using=Resources(threads=threads, progress=progress))


@takes(Context, FolderOutput, Resources)
def context(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    where: Where | None = None,
    category: Sequence[str] = (),
    without: Sequence[str] = (),
    depth: int | str | None = None,
    also_reachable: str = Context.also_reachable,
    apart_from: Sequence[str] = (),
    apart_without: Sequence[str] = (),
    hidden: bool = False,
    like: Items | None = None,
    space: SpaceLike | None = None,
    size: int | CorpusLike | None = None,
    seed: int = Context.seed,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Corpus:
    """Choose documents by metadata, by a wiki's categories, by relevance to words, or at random.

    Returns
    -------
    Corpus
        A copy of the documents that meet every condition.

    Examples
    --------
    >>> import connote
    >>> corpus = connote.build_corpus(
    ...     [{"text": "Otters swim.", "topic": "nature"}, {"text": "Buses stop.", "topic": "town"}]
    ... )
    >>> list(connote.context(corpus, where="topic=nature"))
    [['otters', 'swim']]
    """
    return Context(
        corpus=corpus,
        where=where,
        category=category,
        without=without,
        depth=depth,
        also_reachable=also_reachable,
        apart_from=apart_from,
        apart_without=apart_without,
        hidden=hidden,
        like=like,
        space=space,
        size=size,
        seed=seed,
    ).make(output, force=force, using=Resources(threads=threads, progress=progress))


@takes(Walking)
def categories(
    corpus: CorpusLike,
    category: Sequence[str],
    *,
    without: Sequence[str] = (),
    depth: int | str | None = None,
    also_reachable: str = Walking.also_reachable,
    apart_from: Sequence[str] = (),
    apart_without: Sequence[str] = (),
    hidden: bool = False,
) -> CategoryWalk:
    """Walk down from some of a wiki's categories, to see what `context` would choose.

    Returns
    -------
    CategoryWalk
        What the walk reaches, by depth and by subtree, and why.

    Examples
    --------
    >>> import connote, pathlib
    >>> _ = pathlib.Path("pages.xml").write_text('''<mediawiki>
    ... <page><title>Owl</title><ns>0</ns><id>1</id>
    ... <revision><text>Owls hunt. [[Category:Owls]]</text></revision></page>
    ... <page><title>Category:Owls</title><ns>14</ns><id>2</id>
    ... <revision><text>[[Category:Birds]]</text></revision></page></mediawiki>''')
    >>> connote.categories(connote.build_corpus("pages.xml"), "Birds").why("Owl")
    'Birds > Owls > Owl'
    """
    rules = Walking(
        corpus=corpus,
        category=category,
        without=without,
        depth=depth,
        also_reachable=also_reachable,
        apart_from=apart_from,
        apart_without=apart_without,
        hidden=hidden,
    )
    return CategoryWalk(as_corpus(corpus), rules)


@takes(Mixture, FolderOutput)
def mix(
    corpora: Sequence[CorpusLike],
    output: PathLike | None = None,
    *,
    shares: Sequence[float] | None = None,
    take: Sequence[float] | None = None,
    size: int | CorpusLike | None = None,
    seed: int = Mixture.seed,
    force: bool = False,
) -> Corpus:
    """Mix whole documents drawn at random from several corpora. By default, all of each.

    Returns
    -------
    Corpus
        The mixture. Each document's `source_corpus` says where it came from.

    Examples
    --------
    >>> import connote
    >>> nature = connote.build_corpus(["Otters swim."] * 10)
    >>> town = connote.build_corpus(["Buses stop."] * 10)
    >>> len(connote.mix([nature, town], take=[0.5, 0.2]))
    7
    """
    mixture = Mixture(corpora=corpora, shares=shares, take=take, size=size, seed=seed)
    return mixture.make(output, force=force)
