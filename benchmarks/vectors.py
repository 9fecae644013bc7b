"""Loading GloVe text beside gensim, and opening the converted space."""

import tempfile
from pathlib import Path

import numpy as np
from common import Targets, describe_machine, timed
from gensim.models import KeyedVectors

import connote

WORDS, DIMS = 100_000, 300

if __name__ == "__main__":
    describe_machine()
    targets, random = Targets(), np.random.default_rng(0)
    spelt = np.array([f"{value:.5g}" for value in random.normal(0, 0.4, 50_000)], object)
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "glove.txt")).open("w") as file:
            file.writelines(f"w{i} {' '.join(random.choice(spelt, DIMS))}\n" for i in range(WORDS))
        stored = connote.convert(path, Path(folder, "glove.space"))
        before, ours = timed(lambda: connote.load(path))
        slow, theirs = timed(lambda: KeyedVectors.load_word2vec_format(path, no_header=True))
        quick = (before + timed(lambda: connote.load(path))[0]) / 2
        print(f"{WORDS:,} × {DIMS}: connote {quick:.2f} s, gensim {slow:.1f} s")
        targets.check("largest difference", np.abs(ours.vectors - theirs.vectors).max(), most=1e-7)
        targets.check("times as fast as gensim", slow / quick, least=12)
        targets.check("seconds to reopen", timed(lambda: connote.load(stored)["w5"])[0], most=0.2)
    targets.finish()
