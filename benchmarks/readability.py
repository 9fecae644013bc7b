"""The automatic measures of readability against people's word-intrusion scores.

Hoyle et al. (2021) had 26 people look for an intruder in each of 300 topics. Here each topic gets
its NPMI in a corpus, and the rate at which a space finds intruders drawn from the same model's
other topics.
"""

import argparse
import json

import numpy as np
from common import Targets
from scipy import stats

import connote
from connote.evaluation.tasks.interpretability import COHERENCE_WORDS
from connote.evaluation.tasks.intrusion import TOP, detect
from connote.interpret.coherence import coherence
from connote.io.reading import data_folder, existing
from connote.judgments.intrusion_answers import IntrusionSet


def detection_rates(topics: list[list[str]], judge: connote.Space) -> list[float]:
    """Over 50 intruders for each topic; NaN if the judge lacks one of its top words."""
    random, rates = np.random.default_rng(0), []
    for topic in topics:
        others = [w for other in topics for w in other[:TOP] if w not in topic and w in judge]
        sets = [IntrusionSet("", [*topic[:TOP], w], w) for w in random.choice(others, 50).tolist()]
        rates.append(detect(sets, judge).mean())
    return rates


def main() -> None:
    """Print each measure's rank correlation with people."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("judge", help="a space")
    options = parser.parse_args()
    corpus, judge = connote.Corpus.open(options.corpus), connote.load(options.judge)
    data = json.loads(existing(f"{data_folder()}/hoyle2021/all_data.json").read_text())
    models = [model for text in data.values() for model in text.values()]
    people = np.concatenate([model["metrics"]["intrusion_scores_avg"] for model in models])
    measures = {
        "NPMI": coherence([t[:COHERENCE_WORDS] for m in models for t in m["topics"]], corpus),
        "intrusion": np.concatenate([detection_rates(m["topics"], judge) for m in models]),
    }
    targets = Targets()
    for name, values in measures.items():
        known = np.isfinite(values)
        rho, p = stats.spearmanr(values[known], people[known], alternative="greater")
        print(f"automatic {name}: Spearman {rho:.2f} with people, on {known.sum()} topics")
        targets.check("its p-value", p, most=0.01)
    targets.finish()


if __name__ == "__main__":
    main()
