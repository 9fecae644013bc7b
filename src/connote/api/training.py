"""Training skip-gram spaces."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from connote.api.opening import CorpusLike, as_corpus
from connote.corpus.store import Corpus
from connote.ground.errors import ConnoteError, check_whole, counted
from connote.ground.folders import Draft
from connote.ground.progress import Meter, log
from connote.ground.reading import PathLike
from connote.ground.threads import run_all, thread_count
from connote.learn.settings import SkipGram
from connote.learn.skipgram import REVISION, Trainer
from connote.space.model import Space
from connote.space.store import SpaceWriter


def train(
    corpus: CorpusLike,
    output: PathLike | None = None,
    *,
    seeds: int | None = None,
    seed: int = 0,
    dims: int = SkipGram.dims,
    window: int = SkipGram.window,
    negatives: int = SkipGram.negatives,
    epochs: int = SkipGram.epochs,
    min_count: int = SkipGram.min_count,
    subsample: float = SkipGram.subsample,
    learning_rate: float = SkipGram.learning_rate,
    threads: int | None = None,
    force: bool = False,
    progress: bool = True,
) -> Space:
    """Train skip-gram with negative sampling. The defaults are those of Iordan et al.

    Args:
        corpus: The text to learn from.
        output: The folder to write. Without one, the space lasts until Python exits.
        seeds: Train this many runs, one thread each, which repeat bit for bit. Without it, all
            threads share one run, which is quicker than `seeds=1` but does not repeat.
        seed: Run i uses `seed + i`.
        dims: Dimensions of the space.
        window: The farthest neighbour on each side.
        negatives: Noise words set against each pair of neighbours.
        epochs: Passes over the corpus.
        min_count: Rarer words are dropped.
        subsample: word2vec's threshold for thinning frequent words; 0 keeps them all.
        learning_rate: The first rate, which falls in a straight line to 0.0001.
        threads: By default, every core that this process may use.
        force: Replace a space that is at `output`.
        progress: Show the rate and the time left on stderr.
    """
    settings = SkipGram(dims, window, negatives, epochs, min_count, subsample, learning_rate)
    first, count = check_whole("seed", seed, 0), 1 if seeds is None else check_whole("seeds", seeds)
    source, cores = as_corpus(corpus), thread_count(threads)
    check_trainable(source, settings)
    with Draft(output, "space", force=force) as draft:
        job = Training(source, settings)
        with Meter("Training", count * epochs * source.size, show=progress) as meter:
            space = job.run(draft, range(first, first + count), cores, seeds is None, meter)
        log.info("Trained %s in %s", counted(count, "run"), meter.summary())
    if not space.manifest["repeatable"]:
        log.info("Threads shared this run, so it is not repeatable. With --seeds, runs are.")
    return space


def check_trainable(corpus: Corpus, settings: SkipGram) -> None:
    """Refuse a corpus from which nothing could be learned, rather than return random vectors."""
    if (corpus.counts >= settings.min_count).sum() < 2:
        raise ConnoteError(
            f"{corpus.path}: fewer than two words occur {settings.min_count} times or more in its "
            f"{counted(corpus.size, 'word')}. Use more text, or lower --min-count."
        )
    if corpus.size <= len(corpus) and (corpus.offsets[1:] - corpus.offsets[:-1]).max() < 2:
        raise ConnoteError(
            f"{corpus.path}: no document has two words, so no word has a neighbour. If the text "
            "has one word on each line, build the corpus with --whole-files."
        )


class Training:
    """A corpus and settings, ready to train."""

    def __init__(self, corpus: Corpus, settings: SkipGram) -> None:
        self._corpus, self._settings = corpus, settings
        self._trainer = Trainer(corpus.ids, corpus.offsets, corpus.counts, settings)

    def run(
        self, draft: Draft, seeds: Sequence[int], threads: int, shared: bool, meter: Meter
    ) -> Space:
        """Train a run for each seed, and store them. `shared` puts all threads on each run."""
        writer = SpaceWriter(draft)

        def one(index: int) -> None:
            weights = self._trainer.train(seeds[index], threads if shared else 1, meter)
            writer.add_run(index, seeds[index], weights.inputs, {"outputs": weights.outputs})

        tasks = [partial(one, index) for index in range(len(seeds))]
        run_all(tasks, 1 if shared else threads, meter.stop)
        corpus, counts = self._corpus, self._trainer.counts
        origin = {
            "method": "skipgram",
            "revision": REVISION,
            "parameters": asdict(self._settings),
            "seed": seeds[0],
            "repeatable": not shared or threads == 1,
            "device": "cpu",
            "inputs": [corpus.as_input()],
        }
        return writer.finish(corpus.commonest(len(counts)), counts, corpus.spelling, origin)
