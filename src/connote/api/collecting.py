"""Collecting judgments in a browser."""

from collections.abc import Sequence
from pathlib import Path

from connote.errors import warn
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.judgments.experiments.options import Collect
from connote.judgments.experiments.pages import task_page
from connote.judgments.features import Features
from connote.judgments.stimuli import Items
from connote.parameters import takes


@takes(Collect)
def collect(
    task: str,
    items: Items,
    output: PathLike,
    *,
    features: Features | None = None,
    features_each: int = Collect.features_each,
    trials: int | None = None,
    scale: Sequence[float] = Collect.scale,
    images_each: int = Collect.images_each,
    hide_words: bool = False,
    title: str = Collect.title,
    consent: PathLike | None = None,
    instructions: PathLike | None = None,
    post: str | None = None,
    completion: str | None = None,
    force: bool = False,
) -> Path:
    """Write a page that runs a task in a browser, and whose answers `connote.evaluate` reads.

    Returns
    -------
    pathlib.Path
        The page. It holds its images and needs no server.

    Examples
    --------
    >>> import connote
    >>> from pathlib import Path
    >>> _ = Path("consent.txt").write_text("You may stop at any time.")
    >>> items = ["otter", "seal", "bus"]
    >>> connote.collect("similarity", items, "task.html", scale=(1, 7), consent="consent.txt").name
    'task.html'
    """
    parameters = Collect(
        task=task,
        items=items,
        output=output,
        features=features,
        features_each=features_each,
        trials=trials,
        scale=scale,
        images_each=images_each,
        hide_words=hide_words,
        title=title,
        consent=consent,
        instructions=instructions,
        post=post,
        completion=completion,
        force=force,
    )
    page = task_page(parameters)
    with OutputGuard([*parameters.all_inputs(), *page.images], force=force) as outputs:
        outputs.write(output, page.html)
    for note in page.notes:
        warn(note)
    return Path(output).expanduser()
