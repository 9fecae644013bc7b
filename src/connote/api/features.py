"""Projecting words onto features, and choosing and checking the features' endpoints."""

import pandas as pd

from connote.api.outputs import TableOutput
from connote.evaluation.options import Sources
from connote.evaluation.runner import read_judgments
from connote.evaluation.tasks.proposal import Proposing, propose_endpoints
from connote.interpret.projection import Checking, Projecting, check_endpoints, rate_items
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables.stated import Columns
from connote.io.tables.writing import write_csv
from connote.judgments.features import Features, read_features
from connote.judgments.features.writing import write_features
from connote.judgments.options import ReadingOptions
from connote.judgments.stimuli import Items
from connote.parameters import takes
from connote.space.opening import SpaceLike, as_space


@takes(Projecting, TableOutput)
def project(
    space: SpaceLike,
    items: Items | None = None,
    *,
    features: Features,
    method: str | None = None,
    overlap: str = Projecting.overlap,
    compose: bool = False,
    output: PathLike | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Rate words on features such as size, by projection.

    A rating is the place of an item's unit vector on the axis from a feature's low endpoints to its
    high ones.

    Returns
    -------
    DataFrame
        `item`, `feature` and `rating`. Items and features that cannot be rated have no rows, and
        are named in a warning.

    Examples
    --------
    >>> import connote
    >>> space = connote.Space(["small", "big", "ant", "cow"], [[-1, 0], [1, 0], [-3, 4], [4, 3]])
    >>> size = connote.Feature("size", ["small"], ["big"])
    >>> connote.project(space, ["ant", "cow"], features=size).round(2)
      item feature  rating
    0  ant    size    -0.6
    1  cow    size     0.8
    """
    options = Projecting(
        space=space, items=items, features=features, method=method, overlap=overlap, compose=compose
    )
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        write_csv(table := rate_items(as_space(space), options), output, guard)
    return table


@takes(Checking)
def check_features(space: SpaceLike, features: Features, *, compose: bool = False) -> pd.DataFrame:
    """Tell whether each feature's endpoints agree with one another in a space.

    Each low and high endpoint is held out in turn.

    Returns
    -------
    DataFrame
        A row for each feature and method. `ordered` is how often the others' axis puts the two in
        the right order, and `cosine` is between that axis and their difference. `methods_cosine` is
        between the adjectives' axis and the objects'; below zero, they conflict.

    Examples
    --------
    >>> import connote
    >>> words = ["small", "tiny", "big", "huge"]
    >>> space = connote.Space(words, [[-1, 0], [-3, 1], [1, 0], [3, 1]])
    >>> size = connote.Feature("size", words[:2], words[2:])
    >>> connote.check_features(space, size)[["feature", "endpoints", "ordered"]]
      feature endpoints  ordered
    0    size     agree      1.0
    """
    options = Checking(space=space, features=features, compose=compose)
    return check_endpoints(as_space(space), read_features(features), options.compose)


@takes(Proposing, ReadingOptions, TableOutput)
def propose(
    space: SpaceLike,
    on: Sources,
    output: PathLike | None = None,
    *,
    items: Items | None = None,
    columns: Columns = (),
    sheet: str | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Propose features' endpoints: the lowest and highest rated items that a space knows.

    Test these endpoints on other items; or let `connote.evaluate(method='proposed')` test the
    method, which proposes them anew without each item.

    Returns
    -------
    DataFrame
        `feature`, `low_objects` and `high_objects`. It serves as `features`, and so does the
        `output`, which is TOML or JSON if its name says so, and else CSV.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> words = ["ant", "rat", "cat", "dog", "cow", "whale"]
    >>> space = connote.Space(words, [[i + 1, 6 - i] for i in range(6)])
    >>> connote.propose(space, pd.DataFrame({"word": words, "size": [1, 2, 3, 4, 6, 7]}))
      feature      low_objects       high_objects
    0    size  [ant, rat, cat]  [whale, cow, dog]
    """
    options = Proposing(space=space, on=on, items=items)
    with OutputGuard(options.all_inputs(), force=force) as guard:
        guard.claim(output)
        reading = ReadingOptions(kind="features", columns=columns, sheet=sheet)
        tests = read_judgments(options.on, reading)
        table = pd.DataFrame(propose_endpoints(as_space(space), tests, options))
        write_features(table, output, guard)
    return table
