"""Ten times the text, many threads on one model, and a GPU. Each part runs where it can.

python benchmarks/scale.py CORPUS [length] [threads] [gpu]
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from common import Targets, describe_machine, timed
from corpus import measure

import connote
from connote.compute.gpu import Gpu
from connote.compute.threads import thread_count

TESTS = ["wordsim353", "simlex999", "men"]


def scores(space):
    table = connote.evaluate(space, TESTS)
    return table.query("metric == 'spearman'")["value"].to_numpy()


def length(corpus, targets):
    """The rarest words are kept at both sizes, so that the vocabulary is the same."""
    with tempfile.TemporaryDirectory() as folder:
        long = connote.mix([corpus] * 10, Path(folder, "long.corpus"))
        once, tenfold = (measure("train-all", c.path) for c in (corpus, long))
    print(f"{corpus.size:,} words: {once[0]:.0f} s, {once[1]:.0f} MB; tenfold: {tenfold.round()}")
    targets.check("time at ten times the text", tenfold[0] / once[0], most=10)
    targets.check("private memory at ten times the text", tenfold[1] / once[1], most=1.1)


def threads(corpus, targets):
    """Sixteen threads are as stale on fewer cores, so the scores can be checked anywhere."""
    small = connote.context(corpus, size="10M")
    (alone, one), (together, many) = (
        timed(lambda n=n: connote.train(small, threads=n)) for n in (1, 16)
    )
    print(f"{TESTS}: one thread {scores(one).round(3)}, sixteen {scores(many).round(3)}")
    targets.check("largest fall in a score", (scores(one) - scores(many)).max(), most=0.02)
    if thread_count(None) >= 16:
        targets.check("times as fast on 16 cores", alone / together, least=11)


def gpu(corpus, targets):
    try:
        Gpu()
    except connote.ConnoteError as error:
        print(f"No GPU was measured: {error}")
        return
    for text in (connote.context(corpus, size="3M"), corpus):
        gap = scores(connote.train(text, seeds=3)) - scores(
            connote.train(text, seeds=3, device="cuda")
        )
        targets.check(f"largest difference at {text.size:,} words", np.abs(gap).max(), most=0.02)
    long = connote.mix([corpus] * 10)
    for seeds, least in ((10, 400), (1, 250)):
        seconds = timed(lambda n=seeds: connote.train(long, seeds=n, min_count=50, device="cuda"))[
            0
        ]
        targets.check(
            f"M words/s with {seeds} seeds", 5e-6 * seeds * long.size / seconds, least=least
        )
    counted = connote.svd(corpus, top=35_560, device="cuda")
    connote.nnse(counted, dims=1000, top=3000, device="cuda")  # compiles
    seconds = timed(lambda: connote.nnse(counted, dims=1000, alpha=0.05, device="cuda"))[0]
    targets.check("seconds for NNSE at the paper's size", seconds, most=3)


if __name__ == "__main__":
    describe_machine()
    warnings.simplefilter("ignore", connote.ConnoteWarning)
    verdicts = Targets()
    for part in (length, threads, gpu):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(connote.Corpus.open(sys.argv[1]), verdicts)
    verdicts.finish()
