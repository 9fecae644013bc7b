"""Rating many words on features, from people's ratings of a few."""

from collections.abc import Sequence

from connote.api.outputs import TableOutput
from connote.compute.resources import Resources
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables.stated import Columns
from connote.io.tables.where import Where
from connote.io.tables.writing import check_table_name, write_csv
from connote.judgments.features import Features
from connote.judgments.inputs import Source
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.prediction.norms.norming import predict_norms
from connote.prediction.norms.options import Norming
from connote.prediction.norms.result import Norms


@takes(Norming, ReadingOptions, Resources, TableOutput)
def norms(
    stimuli: Items,
    ratings: Source | None = None,
    *,
    features: Features | None = None,
    scale: tuple[float, float] | None = None,
    columns: Columns = (),
    sheet: str | None = None,
    column: str | None = None,
    item_columns: str | Sequence[str] = (),
    where: Where = (),
    missing: Sequence[float] = (),
    sources: str | Sequence[str] = (),
    threads: int | None = None,
    progress: bool = True,
    output: PathLike | None = None,
    force: bool = False,
) -> Norms:
    """Rate English words on features such as size, from people's ratings of a few.

    Each feature is learned from the rated words, which count by their raters where those are given,
    and is cross-validated. A warning names any that cannot be predicted. With no ratings, the words
    are projected onto the features' endpoints. The sources are those of `connote.predict`.

    Returns
    -------
    Norms
        Each stimulus's rating on the raters' scale, with a 95% interval, and each feature's
        accuracy. A rated stimulus keeps its raters' own mean.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> sizes = {"ant": 1, "bee": 1, "mouse": 2, "rat": 2, "cat": 3, "dog": 4, "horse": 6}
    >>> sizes |= {"cow": 6, "elephant": 7, "whale": 7}
    >>> ratings = pd.DataFrame({"word": list(sizes), "size": list(sizes.values())})
    >>> norms = connote.norms(["wasp", "rhinoceros", "cat"], ratings, scale=(1, 7))
    >>> norms.ratings["size"].sort_values().index.tolist()
    ['wasp', 'cat', 'rhinoceros']
    >>> norms.to_frame()["rated"].tolist()
    [False, False, True]
    """
    options = Norming(
        stimuli=stimuli, ratings=ratings, features=features, scale=scale, sources=sources
    )
    reading = ReadingOptions(
        columns=columns,
        sheet=sheet,
        column=column,
        item_columns=item_columns,
        where=where,
        scale=options.scale,
        missing=missing,
    )
    resources = Resources(threads=threads, progress=progress)
    check_table_name(output)
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        result = predict_norms(options, reading, resources)
        write_csv(result.to_frame(), output, guard)
    return result
