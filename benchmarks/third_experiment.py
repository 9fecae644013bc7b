"""Why projection and regression, Iordan et al.'s third experiment, do not beat cosine here.

    python benchmarks/third_experiment.py [SPACE]

Each table changes one candidate cause. SPACE is one to set beside the large English vectors.
Figures are Pearson's r, as means over categories, and intervals are the jackknife's over items.
"""

import sys
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from third_experiment_scoring import Rated, judgments, project, summary, vectors, written_features
from third_experiment_sorts import sorts_tables

import connote
from connote.judgments.datasets import named, source_file
from connote.judgments.features import read_features
from connote.judgments.published.layouts import things_objects
from connote.prediction.sources.registry import source_folder

ENGLISH, DUTCH = "richie-bhatia2021", "leuven"
PAPERS = {"birds": "nature", "mammals": "nature", "vehicles": "transportation"}
"""The categories that the paper's own features and endpoints fit."""
GROUPS = {
    "English, the paper's features": [f"{ENGLISH}:birds", f"{ENGLISH}:vehicles"],
    "English, all": list(named(ENGLISH)),
    "Dutch, the paper's features": [f"{DUTCH}:{topic}" for topic in PAPERS],
}
BOTH_LANGUAGES = ("birds", "clothing", "fruit", "sports", "vehicles")
GAIN = [("regression", "cosine")]
FEWEST_ITEMS, SUBSETS = 8, 200
PAPERS_GAINS = 0.654 - 0.519, 0.409 - 0.145
"""Over cosine, with the paper's large vectors: for vehicles, and for animals."""


def features_of(name: str) -> list[connote.Feature]:
    """The paper's twelve features if they fit a category, or else twelve model-labelled ones."""
    topic = name.partition(":")[2]
    return read_features(PAPERS[topic]) if topic in PAPERS else written_features("objects", topic)


def usable(name: str, *spaces: connote.Space) -> Rated:
    """A category's items that the spaces know, and that are no endpoints."""
    return Rated.named(name).usable(spaces, features_of(name))


def basic(space: connote.Space, name: str, rated: Rated) -> dict[str, np.ndarray]:
    """Cosine, and projection and regression with both items of a pair left out."""
    places, _ = project(space, features_of(name), rated.words)
    cosine = rated.score(rated.cosines(vectors(space, rated.words)))
    return {"cosine": cosine, "regression": rated.regress(rated.nearness(places))}


def every_method(space: connote.Space, name: str) -> dict[str, np.ndarray]:
    """The experiment on one category, with its controls."""
    rated = usable(name, space)
    places, dealt = project(space, features_of(name), rated.words)
    own, near = vectors(space, rated.words), rated.nearness(places)
    quick, centred = rated.only(rated.words, False), rated.cosines(own - own.mean(axis=0))
    return basic(space, name, rated) | {
        "its chance": rated.chance(places),
        "least squares": rated.regress(near, ridge=False),
        "the paper's protocol": rated.regress(near, "one", ridge=False),
        "chance of that": rated.chance(places, "one", ridge=False),
        "nothing left out": rated.regress(near, "none", ridge=False),
        "equal weights": rated.score((near / near.std(axis=0)).sum(axis=1)),
        "random endpoints": np.mean([rated.regress(rated.nearness(d)) for d in dealt], axis=0),
        "raw dimensions": quick.regress(rated.nearness(own)),
        "projected cosine": rated.score(rated.cosines(places)),
        "centred cosine": rated.score(centred),
        "features and centred cosine": rated.regress(np.column_stack([near, centred])),
    }


def main_tables(space: connote.Space) -> list[pd.DataFrame]:
    """The experiment by groups of categories, and by category."""
    scores = {name: every_method(space, name) for names in GROUPS.values() for name in names}
    name = f"{ENGLISH}:vehicles"
    table = connote.regress(space, name, features="transportation").scores.query(
        "metric == 'pearson'"
    )
    for method in ("cosine", "regression"):
        assert np.isclose(table.set_index("method")["value"][method], scores[name][method][0])
    gains = [
        *GAIN,
        ("the paper's protocol", "cosine"),
        ("regression", "centred cosine"),
        ("regression", "equal weights"),
        ("regression", "random endpoints"),
        ("features and centred cosine", "centred cosine"),
    ]
    groups = {
        key: summary([scores[name] for name in names], gains) for key, names in GROUPS.items()
    }
    each = pd.DataFrame({name: summary([own], GAIN) for name, own in scores.items()}).T
    each["items"] = [len(own["cosine"]) - 1 for own in scores.values()]
    shown = ["items", "cosine", "regression", "the paper's protocol", "regression - cosine"]
    return [pd.DataFrame(groups), each[shown]]


def vectors_table(spaces: list[connote.Space]) -> pd.DataFrame:
    """Each space on the English categories' items that all of them know."""
    sets = {name: usable(name, *spaces) for name in named(ENGLISH)}
    each = {s.name: summary([basic(s, *entry) for entry in sets.items()], GAIN) for s in spaces}
    return pd.DataFrame(each)


def between_seeds(space: connote.Space) -> float:
    """The correlation of two runs' gains by the paper's protocol, over sets of ten items."""
    random, gains = np.random.default_rng(0), []
    for name in named(ENGLISH):
        whole = usable(name, space)
        runs = [
            (project(run, features_of(name), whole.words)[0], vectors(run, whole.words))
            for run in space.runs[:2]
        ]
        for _ in range(SUBSETS):
            rows = random.choice(len(whole.words), 10, replace=False)
            rated = whole.only([whole.words[row] for row in rows], jackknife=False)
            for places, own in runs:
                fitted = rated.regress(rated.nearness(places[rows]), "one", ridge=False)
                gains.append(fitted - rated.score(rated.cosines(own[rows])))
    return np.corrcoef(np.reshape(gains, (-1, 2)).T)[0, 1]


def raters_table(space: connote.Space) -> pd.DataFrame:
    """Dutch and English raters, on the items that both rated."""
    scores: dict[str, list] = {DUTCH: [], ENGLISH: []}
    for topic in BOTH_LANGUAGES:
        both = {family: usable(f"{family}:{topic}", space) for family in scores}
        shared = [word for word in both[ENGLISH].words if word in both[DUTCH].words]
        for family, other in ((DUTCH, ENGLISH), (ENGLISH, DUTCH)):
            rated = both[family].only(shared)
            agreement = {"the other raters": rated.score(both[other].only(shared).ratings)}
            scores[family].append(basic(space, f"{family}:{topic}", rated) | agreement)
    return pd.DataFrame({family: summary(sets, GAIN) for family, sets in scores.items()})


def peoples_features(name: str) -> pd.DataFrame:
    """Words by features: people's mean ratings, or THINGS's dimensions for unambiguous words."""
    if name == "things":
        words = [item.word for item in things_objects()]
        values = np.loadtxt(source_file(name, "things/spose_embedding_66d_sorted.txt"))
        times = Counter(words)
        return pd.DataFrame(values, words).loc[[word for word in words if times[word] == 1]]
    norms = judgments(name)
    means = {feature: np.nanmean(scale.ratings, axis=1) for feature, scale in norms.scales.items()}
    return pd.DataFrame(means, [label.lower() for label in norms.labels])


def people_table(space: connote.Space) -> pd.DataFrame:
    """People's own features in place of projections, on the English items that have them."""
    anchors, columns = {feature.name: feature for feature in read_features("grand2022")}, {}
    gains = [("people", "cosine"), ("people", "projections"), ("people, centred cosine", "cosine")]
    for source in ("grand2022", "binder2016", "things"):
        sets = []
        for name in named(ENGLISH):
            of_topic = f"{source}:{name.partition(':')[2]}"
            if source == "grand2022" and of_topic not in named(source):
                continue
            norms = peoples_features(of_topic if source == "grand2022" else source)
            features, method = features_of(name), "contextual"
            if source == "grand2022":  # the very features that people rated
                features, method = [anchors[feature] for feature in norms], "adjective"
            rated = Rated.named(name).usable([space], features, method)
            rated = rated.only([word for word in rated.words if word in norms.index])
            if len(rated.words) < FEWEST_ITEMS:
                continue
            people = norms.loc[rated.words].dropna(axis=1).to_numpy()
            places, near = project(space, features, rated.words, method)[0], rated.nearness(people)
            sets.append(
                {
                    "cosine": rated.score(rated.cosines(vectors(space, rated.words))),
                    "projections": rated.regress(rated.nearness(places)),
                    "people": rated.regress(near),
                    "its chance": rated.chance(people),
                    "people, centred cosine": rated.score(
                        rated.cosines(people - people.mean(axis=0))
                    ),
                    "people, the paper's protocol": rated.regress(near, "one", ridge=False),
                }
            )
            print(f"{source}, {name}: {len(rated.words)} items, {people.shape[1]} features")
        columns[source] = summary(sets, gains)
    return pd.DataFrame(columns)


def items_table(space: connote.Space) -> pd.DataFrame:
    """Random subsets of the English categories that have 20 items or more.

    The generated ratings are a control: they follow the projections with random weights, and have
    as much noise as signal.
    """
    random, rows = np.random.default_rng(0), []
    for name in named(ENGLISH):
        if len((whole := usable(name, space)).words) < 20:
            continue
        (places, _), own = (
            project(space, features_of(name), whole.words),
            vectors(space, whole.words),
        )
        for size in np.repeat([10, 15, 20], SUBSETS):
            chosen = random.choice(len(whole.words), size, replace=False)
            rated = whole.only([whole.words[row] for row in chosen], jackknife=False)
            near, cosines = rated.nearness(places[chosen]), rated.cosines(own[chosen])
            signal = near / near.std(axis=0) @ random.dirichlet(np.ones(near.shape[1]))
            matrix = np.zeros((size, size))
            matrix[tuple(rated.pairs.T)] = random.normal(signal, signal.std())
            generated = Rated(rated.words, matrix, jackknife=False)
            scores = {
                "cosine": rated.score(cosines),
                "centred cosine": rated.score(
                    rated.cosines(own[chosen] - own[chosen].mean(axis=0))
                ),
                "regression": rated.regress(near),
                "the paper's protocol": rated.regress(near, "one", ridge=False),
                "generated: cosine": generated.score(cosines),
                "generated: regression": generated.regress(near),
                "generated: the paper's protocol": generated.regress(near, "one", ridge=False),
            }
            rows.append({"items": size} | {method: score[0] for method, score in scores.items()})
    table = pd.DataFrame(rows)
    gain = table["the paper's protocol"] - table["cosine"]
    for least in PAPERS_GAINS:
        table[f"share where that protocol gains {least:.2f}"] = gain >= least
    means = table.groupby("items").mean().T
    means.loc["standard deviation of its gain"] = gain.groupby(table["items"]).std()
    poor = table[(table["items"] == 10) & (table["cosine"] < 0.25)]
    means["10, cosine under 0.25"] = poor.mean()
    print(
        f"{len(table) // (3 * SUBSETS)} categories; cosine is under 0.25 in {len(poor)} sets of 10"
    )
    return means.round(2)


def show(title: str, *tables: pd.DataFrame) -> None:
    """Print some tables under a title."""
    print(
        f"\n{title}", *(table.to_string() for table in tables), sep="\n\n", end="\n\n", flush=True
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # of labels and endpoints, and of scores with no spread
    english = connote.load(source_folder("english-vectors"))
    show("The experiment, with the large vectors", *main_tables(english))
    if others := [connote.load(path) for path in sys.argv[1:]]:
        show("The vectors", vectors_table([english, *others]))
    for other in (other for other in others if len(other.runs) > 1):
        print(
            f"{other.name}: two seeds' gains on ten items correlate at {between_seeds(other):.2f}"
        )
    show("The raters", raters_table(english))
    show("People's features", people_table(english))
    show("The number of items", items_table(english))
    show("Naming a feature", *sorts_tables(english))
