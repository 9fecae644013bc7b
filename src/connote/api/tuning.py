"""A general space tuned to some stimuli."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from connote.api.contexts import words_wanted
from connote.api.likeness import show_choice, topic_of, usual_size
from connote.api.training import settings_of
from connote.compute.memory import check_memory
from connote.compute.progress import Meter
from connote.compute.threads import run_all, thread_count
from connote.corpus.selection import copy_documents
from connote.corpus.store import Corpus, CorpusLike, as_corpus
from connote.errors import ConnoteError, check_whole, listing, warn
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.judgments.stimuli import Items
from connote.judgments.words import like_words
from connote.methods.settings import SkipGram
from connote.methods.skipgram.adaptation import Adapter, adaptable
from connote.methods.tuning import views as tuning
from connote.methods.tuning.inflections import forms_of
from connote.methods.tuning.relevance import Ints, Topic, counts_in, most_relevant
from connote.space.align import procrustes_mean
from connote.space.model import Space
from connote.space.opening import SpaceLike, as_space
from connote.space.store import SpaceWriter

_FEWEST_STIMULI = 20
_FEW_MENTIONS = 20
_USUAL_RUNS = 2


def tune(
    space: SpaceLike,
    corpus: CorpusLike,
    like: Items,
    output: PathLike | None = None,
    *,
    size: int | CorpusLike | None = None,
    epochs: int = SkipGram.epochs,
    seed: int = 0,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Space:
    """A space whose cosines best predict how alike people find some stimuli. It sees no ratings.

    It chooses the documents about the stimuli, adapts the general space to them, and blends that
    with counts of the stimuli's own mentions. Every word of the general space is kept.

    Args:
        space: The general space.
        corpus: Its corpus, or other text in its language.
        like: All the stimuli, of one kind: words, a file of them, or a named data set's items.
        output: The folder to write. Without one, the space lasts until Python exits.
        size: The words to adapt on; by default 2 million, or a tenth of a small corpus.
        epochs: Passes over them.
        seed: Of the adaptation.
        threads: By default, every core that this process may use. Results do not depend on it.
        force: Replace a space that is at `output`.
        progress: Show progress on stderr.
    """
    staged, words, cores = (
        StagedFolder(output, "space", force=force),
        like_words(like),
        thread_count(threads),
    )
    general, text, blend = as_space(space), as_corpus(corpus), tuning.Blend()
    wanted = usual_size(text) if size is None else words_wanted(size)
    check_whole("seed", seed, 0)
    if general.manifest["method"] == "tune":
        raise ConnoteError(f"{general.name} is tuned already. Start from the general space.")
    width = 4 * general.dims + 3 * min(len(words) + _FEWEST_STIMULI, tuning.MOST_AXES) + len(words)
    check_memory(
        16.0 * len(general) * width, f"Tuning {general.name}", "Use fewer words or stimuli."
    )
    with staged, threadpool_limits(1):
        topic = topic_of(text, words, general, seed, progress)
        relevance = topic.relevance(cores)
        chosen = most_relevant(text, relevance, np.arange(len(text)), wanted)
        show_choice(text, chosen, relevance)
        forms = stimulus_forms(general, topic)
        views = tuning.CountedViews(topic)
        with StagedFolder(staged.scratch / "context.corpus", "corpus") as scratch:
            context = copy_documents([(text, np.sort(chosen))], scratch, {})
        adapted = _adapted(general, context, epochs, seed, cores, progress)
        counting = partial(views.of_stimuli, forms, relevance, blend.temperature)
        own, others = run_all([counting, partial(views.of_others, chosen)], cores)
        vectors = tuning.blended(
            topic.vectors, adapted, [rows[0] for rows in forms], own, others, blend
        )
        writer = SpaceWriter(staged)
        writer.add_run(0, seed, vectors)
        merged = {general.words[r[0]]: [general.words[i] for i in r[1:]] for r in forms}
        origin: dict[str, Any] = {"method": "tune", "revision": tuning.REVISION, "seed": seed}
        origin |= {"parameters": {"size": wanted, "epochs": epochs, **asdict(blend)}}
        origin |= {"like": words, "forms": merged, "repeatable": True, "device": "cpu"}
        origin |= {"inputs": [general.as_input(), text.as_input()]}
        return writer.finish(general.words, general.counts, general.spelling, origin)


def stimulus_forms(space: Space, topic: Topic) -> list[list[int]]:
    """Each stimulus's rows. A few are joined by their nearest words, to show what they share."""
    counts = counts_in(space, topic.corpus, topic.rows)
    forms = forms_of(space.words, topic.words.tolist(), topic)
    mentioned = {space.words[rows[0]]: counts[rows].sum() for rows in forms}
    if absent := [word for word, count in mentioned.items() if not count]:
        warn(
            f"{topic.corpus.name} never mentions these, so their cosines are near zero and mean "
            f"little: {listing(absent)}. Leave them out, or use a corpus that has them."
        )
    if rare := [word for word, count in mentioned.items() if 0 < count < _FEW_MENTIONS]:
        warn(
            f"{topic.corpus.name} mentions these fewer than {_FEW_MENTIONS} times, so their "
            f"cosines are uncertain: {listing(rare)}."
        )
    taken = {row for rows in forms for row in rows}
    near: Ints = np.argsort(-topic.nearness, kind="stable")
    more = [[row] for row in near[counts[near] >= _FEW_MENTIONS][:100].tolist() if row not in taken]
    return forms + more[: max(_FEWEST_STIMULI - len(forms), 0)]


def _adapted(
    space: Space, context: Corpus, epochs: int, seed: int, threads: int, progress: bool
) -> Any:
    """The mean of the first runs, each continued on the context."""
    if not adaptable(space):
        warn(f"{space.name} is no skip-gram space of connote's, so its vectors are not adapted.")
        return space.take(slice(None))
    adapter = Adapter(space, context, replace(settings_of(space), epochs=epochs), grow=False)
    count = min(len(space.runs), _USUAL_RUNS)
    adapter.trainer.compile()
    with Meter("Adapting", count * epochs * context.size, show=progress) as meter:

        def one(index: int) -> Any:
            run = adapter.trainer.begin(seed + index, partial(adapter.start, index))
            return adapter.merged(index, adapter.trainer.train(run, 1, meter)).inputs

        return procrustes_mean(
            run_all([partial(one, i) for i in range(count)], threads, meter.stop)
        )
