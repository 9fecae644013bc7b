"""Brain decoding: its speed on full-size generated images, and its score on reduced real ones."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import Targets, describe_machine, timed
from scipy import io

import connote
from connote.io.reading import data_folder

# Mitchell et al.'s nouns by category, which is the order of the columns of the verb features.
NOUNS = """bear cat cow dog horse arm eye foot hand leg apartment barn church house igloo arch
chimney closet door window coat dress pants shirt skirt bed chair desk dresser table ant bee beetle
butterfly fly bottle cup glass knife spoon bell key refrigerator telephone watch chisel hammer
pliers saw screwdriver carrot celery corn lettuce tomato airplane bicycle car train truck""".split()  # noqa: SIM905


def generated(targets: Targets) -> None:
    """60 words, 6 presentations and 20,000 voxels, of which 500 carry a weak signal."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(60, 15)) @ random.normal(size=(15, 300)) / 67
    signal = vectors @ random.normal(size=(300, 20_000)) * (np.arange(20_000) < 500)
    data, info = np.empty((360, 1), object), np.empty((1, 360), [("word", object)])
    for trial in range(360):
        data[trial, 0] = random.normal(signal[None, trial % 60], 2)
        info[0, trial] = (NOUNS[trial % 60],)
    with tempfile.TemporaryDirectory() as folder:
        io.savemat(path := Path(folder, "generated.mat"), {"data": data, "info": info})
        seconds, table = timed(lambda: connote.evaluate(connote.Space(NOUNS, vectors), path))
        shuffles = {str(i): connote.Space(NOUNS, random.permutation(vectors)) for i in range(20)}
        shuffled = connote.evaluate(shuffles, path, progress=False)["value"].mean()
    targets.check(f"seconds for {table['n'][0]:,} folds, reading included", seconds, most=60)
    targets.check("accuracy on the planted signal", table["value"][0], least=0.9)
    targets.check("distance from chance of 20 shuffles", abs(shuffled - 0.5), most=0.05)


def real(targets: Targets) -> None:
    """Mitchell et al.'s 25 verb features on nine participants' 500 random voxels."""
    path = (data_folder() or Path()) / "mitchell2008-reduced" / "SemanticFs_Base.txt"
    if not path.is_file():
        sys.exit("Set CONNOTE_DATA to a folder that holds mitchell2008-reduced.")
    verbs = connote.Space(NOUNS, np.loadtxt(path).T, name="verbs")
    row = connote.evaluate(verbs, "mitchell2008-reduced", progress=False).iloc[0]
    print(f"verb features: {row.value:.3f} ({row.low:.3f} to {row.high:.3f} over participants)")
    targets.check("distance from the reference figure of 0.62", abs(row.value - 0.62), most=0.05)


if __name__ == "__main__":
    describe_machine()
    targets = Targets()
    generated(targets)
    real(targets)
    targets.finish()
