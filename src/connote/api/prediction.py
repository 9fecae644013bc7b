"""Predicting people's judgments of some stimuli."""

from collections.abc import Sequence

from connote.api.outputs import TableOutput
from connote.compute.resources import Resources
from connote.corpus.store import CorpusLike
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.results_folder import ResultsFolder
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.prediction.options import Predicting
from connote.prediction.predicting import predict_similarities
from connote.prediction.result import Prediction
from connote.space.models import Models


class PredictionOutput(TableOutput):
    """Where a prediction goes."""

    output: PathLike | None = None
    """A folder for the matrix in several forms, the senses, the figures and a report."""


@takes(Predicting, Resources, PredictionOutput)
def predict(
    stimuli: Items,
    *,
    sources: str | Sequence[str] = (),
    models: Models = (),
    model_values: str | None = None,
    corpus: CorpusLike | None = None,
    weight: float = Predicting.weight,
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    force: bool = False,
) -> Prediction:
    """Predict how alike people find each pair of some English stimuli, with no corpus.

    The stimuli are their own context, so a pair's similarity depends on the rest of the list. The
    blend was learned from other people's ratings of other things. The sources, of about 500 MB, are
    downloaded once.

    Returns
    -------
    Prediction
        The matrix from 0 to 1, a 95% interval for each pair, and the sense that each item got.

    Examples
    --------
    >>> import connote
    >>> prediction = connote.predict(["heron", "crane", "sparrow", "robin", "eagle"])
    >>> prediction.stimuli.loc[1, "taken_as"]
    'crane.n.05'
    >>> prediction.similarity["crane"].drop("crane").idxmax()
    'heron'
    """
    options = Predicting(
        stimuli=stimuli,
        sources=sources,
        models=models,
        model_values=model_values,
        corpus=corpus,
        weight=weight,
    )
    resources = Resources(threads=threads, progress=progress)
    if output is None:
        return predict_similarities(options, resources)
    from connote.report.prediction.files import FILES, prediction_files  # Matplotlib is slow

    with OutputGuard(options.all_inputs(), force=force) as guard:
        folder = ResultsFolder(guard, output, "prediction")
        folder.check_empty()
        folder.claim(FILES)
        prediction = predict_similarities(options, resources)
        folder.write(prediction_files(prediction))
    return prediction
