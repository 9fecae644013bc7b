"""Collecting judgments in a browser."""

import os
import re
from pathlib import Path
from typing import Any

from connote.errors import ConnoteError, check_choice, check_whole, warn
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing
from connote.io.tables import read_text
from connote.judgments.experiments.pages import (
    KINDS,
    feature_fields,
    item_fields,
    set_fields,
    task_page,
)
from connote.judgments.features import Features, read_features
from connote.judgments.intrusion_answers import read_sets
from connote.judgments.stimuli import Items, read_stimuli

_MOST_POINTS = 21
_HEAVY_BYTES = 50e6


def collect(
    task: str,
    items: Items,
    output: PathLike,
    *,
    features: Features | None = None,
    features_each: int = 1,
    trials: int | None = None,
    scale: tuple[int, int] = (1, 5),
    images_each: int = 1,
    hide_words: bool = False,
    title: str = "A study of word meaning",
    consent: PathLike | None = None,
    instructions: PathLike | None = None,
    post: str | None = None,
    completion: str | None = None,
    force: bool = False,
) -> Path:
    """Write a page that runs a task in a browser, and whose answers `evaluate` reads.

    Args:
        task: `similarity`, `features` or `intrusion`.
        items: The stimuli. In a file, each `category` is a condition between participants, and
            `image` names an item's images. For `intrusion`, the file that `intruders` wrote.
        output: The HTML file.
        features: The features to rate.
        features_each: How many of them, drawn at random, each person rates.
        trials: The most pairs, items or sets for each person, drawn at random; by default all.
        scale: The lowest and the highest rating.
        images_each: How many of an item's images, drawn at random, a trial shows.
        hide_words: Show an item that has images without its word.
        title: The page's heading.
        consent: A text file that people must agree to.
        instructions: A text file that they read next.
        post: An address to send each person's CSV to. Without it, the browser saves the file.
        completion: An address that the last page links to, such as Prolific's completion URL.
        force: Replace `output`.
    """
    check_choice("task", task, KINDS)
    path = Path(output).expanduser()
    OutputGuard([items, features, consent, instructions], force=force).claim(path)
    if (task == "features") != (features is not None):
        raise ConnoteError("--features belongs to the features task, which needs it.")
    low = check_whole("The scale's low end", scale[0], -_MOST_POINTS)
    high = check_whole("The scale's high end", scale[1], low + 1, low + _MOST_POINTS - 1)
    for address in filter(None, (post, completion)):
        if not re.fullmatch(r"https?://\S+", address):
            raise ConnoteError(f"{address} is no web address. Start it with https://.")
    fields: dict[str, Any] = {"name": path.stem, "title": title, "points": [*range(low, high + 1)]}
    fields |= {"post": post, "completion": completion, "showWords": not hide_words}
    fields["trials"] = None if trials is None else check_whole("trials", trials)
    fields["featuresEach"] = check_whole("features_each", features_each)
    fields["imagesEach"] = check_whole("images_each", images_each)
    file = Path(items).expanduser() if isinstance(items, str | os.PathLike) else None
    if task != "intrusion":
        home = file.parent if file else Path()
        fields |= item_fields(read_stimuli(items), home, 2 if task == "similarity" else 1)
    elif file:
        fields |= set_fields(read_sets(existing(file)))
    else:
        raise ConnoteError("The intrusion task needs the path of the file that `intruders` wrote.")
    if features is not None:
        fields |= feature_fields(read_features(features))
    texts = (
        None if text is None else read_text(existing(text)) for text in (consent, instructions)
    )
    page = task_page(task, fields, *texts)
    with OutputGuard(force=force) as outputs:
        outputs.write(path, page)
    if consent is None:
        warn("The consent page is a placeholder. Pass the text that was approved, with --consent.")
    if len(page) > _HEAVY_BYTES:
        warn(f"{path} is {len(page) / 1e6:.0f} MB, which loads slowly. Use smaller images.")
    return path
