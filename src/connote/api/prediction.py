"""Predicting people's judgments of some stimuli."""

from collections.abc import Sequence
from typing import Annotated

import pandas as pd

from connote.api.outputs import TableOutput
from connote.compute.progress import log
from connote.compute.resources import Resources
from connote.corpus.store import CorpusLike
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.results_folder import ResultsFolder
from connote.io.tables.writing import write_csv
from connote.judgments.features import Features
from connote.judgments.inputs import Sources
from connote.judgments.stimuli import Items
from connote.parameters import OneOf, Positive, takes
from connote.prediction.picking.options import PICKS, Picking
from connote.prediction.rated.options import Asking, Fitting, warn_of_idle
from connote.prediction.rated.refitting import pairs_to_ask, predict_from_ratings
from connote.prediction.result import Prediction
from connote.space.models import Models, ModelsInput


class PredictionOutput(TableOutput):
    """Where a prediction goes."""

    output: PathLike | None = None
    """A folder for the matrix in several forms, the senses, the figures and a report."""


@takes(Fitting, Resources, PredictionOutput)
def predict(
    stimuli: Items,
    *,
    ratings: Sources | None = None,
    sources: str | Sequence[str] = (),
    models: Models = (),
    model_values: str | None = None,
    corpus: CorpusLike | None = None,
    weight: float = Fitting.weight,
    features: Features | None = None,
    seed: int = Fitting.seed,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    force: bool = False,
    **reading: object,
) -> Prediction:
    """Predict how alike people find each pair of some English stimuli, with no corpus.

    The stimuli are their own context, so a pair's similarity depends on the rest of the list. The
    blend was learned from other people's ratings of other things. The sources, of about 500 MB, are
    downloaded once. With `ratings` of some pairs, the blend is fitted to those; the other keywords
    say how to read them, as in `evaluate`.

    Returns
    -------
    Prediction
        The matrix, a 95% interval for each pair, and the sense that each item got. It runs from 0
        to 1, or on the raters' own scale.

    Examples
    --------
    >>> import connote
    >>> prediction = connote.predict(["heron", "crane", "sparrow", "robin", "eagle"])
    >>> prediction.stimuli.loc[1, "taken_as"]
    'crane.n.05'
    >>> prediction.similarity["crane"].drop("crane").idxmax()
    'heron'
    """
    options = Fitting.from_values(
        {"stimuli": stimuli, "ratings": ratings, "sources": sources, "models": models}
        | {"corpus": corpus, "weight": weight, "features": features, "seed": seed}
        | {"model_values": model_values, **reading}
    )
    resources = Resources(threads=threads, progress=progress)
    if output is None:
        return predict_from_ratings(options, resources)
    from connote.report.prediction.files import FILES, prediction_files  # Matplotlib is slow

    with OutputGuard(options.all_inputs(), force=force) as guard:
        folder = ResultsFolder(guard, output, "prediction")
        folder.check_empty()
        folder.claim(FILES)
        prediction = predict_from_ratings(options, resources)
        folder.write(prediction_files(prediction))
    return prediction


class Designing(Asking):
    """Which pairs to choose."""

    pick: Annotated[str, OneOf(("informative", *PICKS))] = "informative"
    """The pairs whose ratings would say most about the rest; those on which two models disagree
    most; or sets of near and far pairs that are matched on frequency and length."""
    models: ModelsInput = ()
    """A space, a labelled matrix or a prediction. For informative pairs it joins the blend.
    Otherwise the pairs are picked by it, and `connote.predict` stands in for a missing one."""
    uses: Positive | None = None
    """For disagreement and near-far, the most pairs that one stimulus may be in. By default, as few
    as the pool allows."""


@takes(Designing, Resources, TableOutput)
def design(
    stimuli: Items,
    *,
    pairs: int,
    ratings: Sources | None = None,
    raters: int = Designing.raters,
    pick: str = Designing.pick,
    models: Models = (),
    seed: int = Designing.seed,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    force: bool = False,
    **options: object,
) -> pd.DataFrame:
    """Choose the pairs most worth asking for a budget, or the next ones given some ratings.

    It can also pick pairs as stimuli for an experiment. The other keywords are those of `predict`.

    Returns
    -------
    DataFrame
        `item1` and `item2`, the most telling pair first, and the whole matrix's `expected_r` with
        people once the pairs so far are rated. Other ways to `pick` have columns of their own.

    Examples
    --------
    >>> import connote
    >>> chosen = connote.design(["heron", "stork", "sparrow", "robin", "eagle"], pairs=3)
    >>> list(chosen), len(chosen)
    (['item1', 'item2', 'expected_r'], 3)
    """
    asked = Designing.from_values(
        {"stimuli": stimuli, "pairs": pairs, "ratings": ratings, "raters": raters, "pick": pick}
        | {"models": models, "seed": seed, **options}
    )
    resources = Resources(threads=threads, progress=progress)
    with OutputGuard(asked.all_inputs(), force=force) as guard:
        guard.claim(output)
        if asked.pick in PICKS:
            from connote.prediction.picking.picking import pick_pairs  # slow to import

            idle = [name for name in asked.options if name not in Picking.options]
            warn_of_idle(asked, idle, "they bear only on informative pairs")
            table, summary = pick_pairs(
                Picking.from_values(asked.values(Picking.options)), resources
            )
            log.info("%s", " ".join(summary))
        else:
            warn_of_idle(asked, ["uses"], "they bear only on the other ways to `pick`")
            table = pairs_to_ask(asked, resources)
        write_csv(table, output, guard)
    return table
