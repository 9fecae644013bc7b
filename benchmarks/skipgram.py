"""Skip-gram against gensim's `corpus_file` mode: the same tokens, settings and cores.

gensim is timed on `train` alone, after it has counted its vocabulary. connote is timed on its whole
call, storing included, both before and after gensim, so that a drifting machine favours neither.
"""

import argparse
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from common import Targets, describe_machine, sample_files, timed
from gensim.models import Word2Vec
from threadpoolctl import threadpool_limits

import connote

TESTS = ["wordsim353", "simlex999", "men"]


def gensim_runs(
    text: Path, seeds: range, workers: int, threads: int, epochs: int
) -> tuple[float, list[connote.Space]]:
    """The seconds to train a model for each seed on `threads` cores in all, and the models."""
    settings = {"sg": 1, "vector_size": 100, "window": 9, "negative": 5, "epochs": epochs}
    models = [Word2Vec(workers=workers, seed=seed, **settings) for seed in seeds]
    for model in models:
        model.build_vocab(corpus_file=str(text))

    def train(model: Word2Vec) -> None:  # its inner loop releases the GIL for a whole epoch
        model.train(corpus_file=str(text), total_words=model.corpus_total_words, epochs=epochs)

    with threadpool_limits(1), ThreadPoolExecutor(threads // workers) as pool:
        seconds, _ = timed(lambda: list(pool.map(train, models)))
    return seconds, [connote.Space(model.wv.index_to_key, model.wv.vectors) for model in models]


def scores(spaces: list[connote.Space]) -> pd.Series:
    """Mean Spearman correlations. Both tools keep the same words, so they score the same pairs."""
    table = connote.evaluate(spaces, TESTS).query("metric == 'spearman'")
    return table.groupby("test", sort=False)["value"].mean()


def main() -> None:
    """Measure several seeds, one thread each, and then one model on all threads."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", default="10M", help="a random part of the sample")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore", connote.ConnoteWarning)
    describe_machine()
    corpus = connote.context(
        connote.build_corpus(sample_files(), progress=False), size=options.words
    )
    settings = {"epochs": options.epochs, "threads": options.threads, "progress": False}
    connote.train(connote.context(corpus, size="20k"), **settings)  # compiles
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "tokens.txt")
        text.write_text("".join(" ".join(words) + "\n" for words in corpus), "utf-8")
        for name, seeds, least in (("several seeds", options.seeds, 25), ("one model", None, 20)):
            runs = seeds or 1

            def ours(first: int, seeds: int | None = seeds) -> tuple[float, connote.Space]:
                return timed(lambda: connote.train(corpus, seeds=seeds, seed=first, **settings))

            rounds = [ours(0), ours(runs)]
            workers = 1 if seeds else options.threads
            theirs, models = gensim_runs(
                text, range(runs), workers, options.threads, options.epochs
            )
            rounds += [ours(2 * runs), ours(3 * runs)]
            seconds = np.mean([seconds for seconds, _ in rounds])
            work = corpus.size * options.epochs * runs / 1e6
            print(f"\n{name}: connote {work / seconds:.2f}, gensim {work / theirs:.3f} M words/s")
            table = pd.DataFrame(
                {"connote": scores([s for _, s in rounds]), "gensim": scores(models)}
            )
            print(table.round(3))
            targets.check("times gensim's throughput", theirs / seconds, least=least)
            for test, row in table.iterrows():
                targets.check(f"{test} less gensim's", row["connote"] - row["gensim"], least=-0.02)
    targets.finish()


if __name__ == "__main__":
    main()
