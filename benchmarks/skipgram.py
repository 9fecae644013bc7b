"""Skip-gram against gensim's `corpus_file` mode: the same tokens, settings and cores.

gensim is timed on `train` alone, after it has counted its vocabulary. connote is timed on its whole
call, storing included, once after each of gensim's epochs, so a drifting machine favours neither.
"""

import argparse
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import Targets, describe_machine, sample_files, timed
from gensim.models import Word2Vec
from threadpoolctl import threadpool_limits

import connote

TESTS = ["wordsim353", "simlex999", "men"]


def gensim_epoch(models: list[Word2Vec], text: Path, epoch: int, epochs: int) -> None:
    """One epoch of each model at once, at its place in the schedule of learning rates."""
    first, last = np.linspace(0.025, 1e-4, epochs + 1)[epoch : epoch + 2]

    def train(model: Word2Vec) -> None:  # its inner loop releases the GIL for the whole epoch
        words, rates = model.corpus_total_words, {"start_alpha": first, "end_alpha": last}
        model.train(corpus_file=str(text), total_words=words, epochs=1, **rates)

    with threadpool_limits(1), ThreadPoolExecutor(len(models)) as pool:
        list(pool.map(train, models))


def scores(spaces: list[connote.Space]) -> pd.Series:
    """Mean Spearman correlations. Both tools keep the same words, so they score the same pairs."""
    table = connote.evaluate(spaces, TESTS).query("metric == 'spearman'")
    return table.groupby("test", sort=False)["value"].mean()


def compare(
    corpus: connote.Corpus,
    text: Path,
    seeds: int | None,
    threads: int,
    epochs: int,
    targets: Targets,
) -> None:
    """A run on each thread, or with no `seeds`, one model on them all."""
    runs, settings = seeds or 1, {"sg": 1, "vector_size": 100, "window": 9, "negative": 5}
    models = [Word2Vec(workers=threads // runs, seed=seed, **settings) for seed in range(runs)]
    for model in models:
        model.build_vocab(corpus_file=str(text))
    train = partial(
        connote.train, corpus, seeds=seeds, epochs=epochs, threads=threads, progress=False
    )
    theirs, rounds = 0.0, []
    for epoch in range(epochs):
        theirs += timed(partial(gensim_epoch, models, text, epoch, epochs))[0]
        rounds.append(timed(partial(train, seed=epoch * runs)))
    ours, work = np.mean([seconds for seconds, _ in rounds]), corpus.size * epochs * runs / 1e6
    name = f"{runs} seeds" if seeds else "one model"
    print(f"\n{name}: connote {work / ours:.2f}, gensim {work / theirs:.3f} M words/s")
    rivals = [connote.Space(model.wv.index_to_key, model.wv.vectors) for model in models]
    table = pd.DataFrame({"connote": scores([s for _, s in rounds]), "gensim": scores(rivals)})
    print(table.round(3))
    targets.check("times gensim's throughput", theirs / ours, least=25 if seeds else 20)
    for test, row in table.iterrows():
        targets.check(f"{test} less gensim's", row["connote"] - row["gensim"], least=-0.02)


def main() -> None:
    """Measure several seeds, one thread each, and then one model on all threads."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", default="10M", help="a random part of the sample")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore", connote.ConnoteWarning)
    describe_machine()
    corpus = connote.context(
        connote.build_corpus(sample_files(), progress=False), size=options.words
    )
    connote.train(connote.context(corpus, size="20k"), progress=False)  # compiles
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "tokens.txt")
        text.write_text("".join(" ".join(words) + "\n" for words in corpus), "utf-8")
        for seeds in (options.threads, None):
            compare(corpus, text, seeds, options.threads, options.epochs, targets)
    targets.finish()


if __name__ == "__main__":
    main()
