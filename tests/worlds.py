"""Generated items, spaces and raters whose true agreement is known."""

import numpy as np
import pandas as pd

import connote


def unit(rows):
    rows = np.asarray(rows, float)
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def cosines(rows):
    return (unit(rows) @ unit(rows).T)[np.triu_indices(len(rows), 1)]


def space_of(runs, words=None, name="space"):
    runs = [np.asarray(run, np.float32) for run in runs]
    space = connote.Space(words or [f"w{i}" for i in range(len(runs[0]))], runs[0], name=name)
    return space.with_runs([(i, run, {}) for i, run in enumerate(runs)])


def rate(random, latent, raters):
    """Pairs by raters. Each rater also has a view of the items that is theirs alone."""
    truth = cosines(latent) * np.sqrt(latent.shape[1])
    truth = truth + 0.4 * random.normal(size=len(truth))
    own = np.transpose([cosines(random.normal(size=(len(latent), 4))) for _ in range(raters)])
    return truth[:, None] + 1.2 * own + 0.7 * random.normal(size=own.shape)


def pair_table(ratings, count, prefix="w"):
    first, second = np.triu_indices(count, 1)
    columns = {f"rater{i + 1}": column for i, column in enumerate(ratings.T)}
    words = {"word1": [f"{prefix}{i}" for i in first], "word2": [f"{prefix}{i}" for i in second]}
    return pd.DataFrame(words | columns)
