"""How well the readable dimensions of `Prediction.why` follow the prediction, and people.

    python benchmarks/reasons.py

Each named category is predicted by itself. The figures are means over a data set's categories.
"""

import warnings

import numpy as np
import pandas as pd

import connote
from connote.judgments.datasets import named
from connote.prediction.fitting.people import rated
from connote.prediction.result import reasons_of


def measure(name: str) -> dict[str, float]:
    """One category's figures."""
    prediction, people = connote.predict(name, progress=False), rated(name).similarity
    reasons, similarity = reasons_of(prediction), prediction.similarity.to_numpy()
    assert reasons is not None
    pairs = np.triu_indices(len(similarity), 1)
    has_one = np.array([bool(reasons.of_pair(a, b)) for a, b in zip(*pairs, strict=True)])
    rank = pd.Series(similarity[pairs]).rank(pct=True).to_numpy()
    return {
        "r with the prediction": reasons.agreement(similarity, within=False) or np.nan,
        "r with people": reasons.agreement(people, within=False) or np.nan,
        "top tenth with a reason": has_one[rank > 0.9].mean(),
        "bottom half with a reason": has_one[rank <= 0.5].mean(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", connote.ConnoteWarning)
    families = ("leuven", "richie-bhatia2021", "spa-verb", "things")
    means = {family: pd.DataFrame(map(measure, named(family))).mean() for family in families}
    print(pd.DataFrame(means).T.round(2).to_string())
