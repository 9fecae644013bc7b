"""A Methods paragraph, from the tables that the manifests fill, with its references."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from connote.errors import counted, listing
from connote.evaluation.options import CLEANING_RULES, SOLVERS
from connote.evaluation.registry import tasks
from connote.methods.references import cited_in
from connote.methods.registry import SPACE_METHODS
from connote.version import __version__

Rows = Sequence[Mapping[str, Any]]
"""A table's rows as pandas gives them, whose cells have no declared type."""

_NO_SETTINGS = ("space", "method", "from", "words")


def _values(rows: Rows, key: str) -> list[str]:
    """A column's distinct values as text, in order, less the empty ones."""
    cells = (row.get(key) for row in rows)
    return list(dict.fromkeys(str(v) for v in cells if isinstance(v, list | dict) or pd.notna(v)))


def _spaces(tables: Mapping[str, Rows]) -> Iterator[str]:
    """The sentences on the corpora, and on each method's spaces with their settings."""
    if corpora := tables.get("corpora"):
        words, chosen = defaultdict(list), {}
        for row in corpora:
            name = row["corpus"].partition("[")[0]  # a sweep's variants are named once
            words[name].append(row["words"])
            if _values([row], "chosen"):
                chosen[name] = row["chosen"]
        sizes = (
            f"{name} ({f'{min(n):,} to ' * (min(n) < max(n))}{counted(max(n), 'word')})"
            for name, n in words.items()
        )
        yield f"The corpora were {listing(sizes, 20)}."
        yield from (f"The corpus {name} was {how}." for name, how in chosen.items())
    sentences = {method.name: method.sentence for method in SPACE_METHODS.values()}
    family = {row["space"]: row["family"] for row in tables.get("sweeps", ())}
    spaces = tables.get("spaces", ())
    for method in _values(spaces, "method"):
        groups = defaultdict(list)
        for row in spaces:
            if row["method"] == method:
                groups[str(family.get(row["space"], row["space"]))].append(row)
        described = defaultdict(list)
        for name, rows in groups.items():
            values = {key: _values(rows, key) for key in rows[0] if key not in _NO_SETTINGS}
            settings = (f"{k.replace('_', ' ')} {' or '.join(v)}" for k, v in values.items() if v)
            described[", ".join(settings)].append(name)
        parts = "; ".join(f"{listing(names, 20)} ({text})" for text, names in described.items())
        origin = f"learned by {sentences[method]}" if sentences.get(method) else method
        yield f"These spaces were {origin}: {parts}."


def _matrices(tables: Mapping[str, Rows]) -> Iterator[str]:
    """The sentences on the models that are predictions or other matrices."""
    origins = dict.fromkeys((row["space"], row["origin"]) for row in tables.get("matrices", ()))
    yield from (f"The similarities called {name} were {origin}." for name, origin in origins)
    if origins:
        yield "A matrix's own values stood in place of cosines."


def _by_metric(tables: Mapping[str, Rows], name: str, *, of_triplets: bool) -> Rows:
    """A table's rows of triplets' accuracy, whose errors are found otherwise; or the rest."""
    return [row for row in tables.get(name, ()) if (row["metric"] == "accuracy") == of_triplets]


def _tests(tables: Mapping[str, Rows]) -> Iterator[str]:
    """The sentences on the human data, on each kind of test that ran, and on the raters."""
    tests, scores = tables.get("tests", ()), tables.get("evaluation", ())
    if credits := [credit.partition(";")[0] for credit in _values(tests, "credit") if credit]:
        yield f"The human data were from {'; '.join(credits)}."
    if scores:
        yield "Each run was scored, on the items that all of a test's spaces know."
    sentences = {name: task.sentence for name, task in tasks().items()}
    yield from filter(None, map(sentences.get, _values(tests, "kind")))
    yield from (SOLVERS[solver] for solver in _values(tests, "solver"))
    for rule in _values(tables.get("reliability", ()), "rule"):
        rows = [row for row in tables["reliability"] if row["rule"] == rule]
        lost = [
            f"{row['raters_before'] - row['raters']} of {row['raters_before']} in {row['test']}"
            + (f", {row['feature']}" if pd.notna(row["feature"]) else "")
            for row in rows
            if row["raters"] < row["raters_before"]
        ]
        yield CLEANING_RULES[rule] + (
            "." if rule == "none" else f" ({'; '.join(lost) or 'there were none'})."
        )
    if "reliability" in tables:
        yield (
            "Reliability is one rater's mean correlation with the mean of the others, and the "
            "noise ceiling is the square root of the Spearman–Brown split-half reliability."
        )
    if any(row["metric"].startswith("rsa_") for row in scores):
        yield (
            "For RSA, each participant's correlation was tested across participants by t-test, "
            "with noise ceilings as in Nili et al. 2014."
        )
    if any(row["metric"].startswith("rsa_") and pd.notna(row["p_items"]) for row in scores):
        yield "To generalise over items, their mean was tested by permuting those (Mantel 1967)."
    if any(row["metric"] == "accuracy" and pd.notna(row["ceiling"]) for row in scores):
        yield (
            "For triplets, reliability is how often an answer was the commonest among other "
            "people's, and the noise ceiling is an empirical Bayes estimate of the share of all "
            "people who would give the commonest answer."
        )
    if "jackknife" in _values(_by_metric(tables, "comparisons", of_triplets=False), "by"):
        yield "For RSA over items and participants, a jackknife's variance over items was added."


def _statistics(tables: Mapping[str, Rows]) -> Iterator[str]:
    """The sentences on the intervals and the tests of significance."""
    schemes = _values(_by_metric(tables, "intervals", of_triplets=False), "over")
    of_triplets = _values(_by_metric(tables, "intervals", of_triplets=True), "over")
    if "seeds" in (*schemes, *of_triplets):
        yield "Intervals over seeds are Student's."
    if left_out := [scheme for scheme in of_triplets if scheme != "seeds"]:
        yield (
            f"For triplets, intervals over {listing(left_out)} are Student's on the log odds, with "
            "the jackknife's standard error."
        )
    if "items" in of_triplets and "triplets" in of_triplets:
        yield (
            "Leaving out items overcounts each triplet's own noise, so the variance over triplets "
            "was subtracted, leaving no less than that variance."
        )
    if drawn := [scheme for scheme in schemes if scheme != "seeds"]:
        draws = " or ".join(n for n in _values(tables["tests"], "draws") if n != "0")
        yield (
            f"Intervals over {listing(drawn)} are Student's on Fisher's z, with the standard error "
            f"of {draws} bootstrap draws in which any model was fitted anew."
        )
    if "items" in schemes and "pairs" in schemes:
        yield (
            "Resampling items overcounts each pair's own noise, so the variance over pairs was "
            "subtracted, leaving no less than that variance."
        )
    shuffled = [row for row in tables.get("tests", ()) if row.get("permutations")]
    if shuffles := _values(shuffled, "permutations"):
        times = " or ".join(shuffles)
        yield f"Scores were tested against {times} permutations of the items (Mantel 1967)."
    if compared := _values(_by_metric(tables, "comparisons", of_triplets=True), "over"):
        yield (
            "Differences in accuracy were tested two-sidedly, by t-tests over "
            f"{listing(compared)}, and corrected within each test (Holm 1979)."
        )
    if _by_metric(tables, "comparisons", of_triplets=False):
        yield (
            "Differences were tested two-sidedly, by t-tests over seeds and by the same bootstrap "
            "draws, and corrected within each test (Holm 1979)."
        )
    if "interactions" in tables:
        yield "The interaction is the difference of two such differences; their variances add."


def methods(tables: Mapping[str, Rows]) -> tuple[str, list[str]]:
    """The paragraph, and the works that it cites."""
    sentences = [*_spaces(tables), *_matrices(tables), *_tests(tables), *_statistics(tables)]
    text = " ".join([f"All analyses used connote {__version__}.", *sentences])
    return text, cited_in(text)
