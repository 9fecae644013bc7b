"""One self-contained page that puts a task to people."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2

from connote.io.folders import digest
from connote.io.reading import PathLike, existing, read_text
from connote.judgments.experiments.material import material_of, plan_of
from connote.judgments.experiments.options import Collect
from connote.judgments.features import read_features
from connote.judgments.readers.collected import COLUMNS, FORMAT, SHARED

_HEAVY_MEGABYTES = 50


class _Wording(NamedTuple):
    """What a kind of task usually tells people, asks on each trial, and calls the scale's ends."""

    instructions: str
    question: str = ""
    ends: Sequence[str] = ()


_WORDING = {
    "similarity": _Wording(
        "You will see two things at a time. Say how similar you find them. There are no right or "
        "wrong answers.",
        "How similar are these?",
        ["not similar", "very similar"],
    ),
    "features": _Wording(
        "You will see one thing at a time. Rate it on the scale that is named above it. There are "
        "no right or wrong answers.",
    ),
    "intrusion": _Wording(
        "You will see six words at a time. Choose the one that does not belong with the others.",
        "Which word does not belong?",
    ),
    "triplets": _Wording(
        "You will see three things at a time. Choose the one that is least like the other two. "
        "There are no right or wrong answers.",
        "Which is the odd one out?",
    ),
    "target-triplets": _Wording(
        "You will see one thing at the top, and two below it. Choose the one of those two that is "
        "more like the one at the top. There are no right or wrong answers.",
        "Which is more like the one at the top?",
    ),
}
_CONSENT = (
    "This page records your answers, how long each takes, and the participant id in your link, for "
    "research. Taking part is voluntary. If you close the page before the end, nothing is sent."
)
_NO_CONSENT = "The consent page is a placeholder. Pass the text that was approved, with `consent`."


class Page(NamedTuple):
    """A task's page, the image files that went into it, and what to tell whoever wrote it."""

    html: bytes
    images: list[Path]
    notes: list[str]
    plan: str
    """How the questions are shared out, where there is more to that than chance."""


def _paragraphs(file: PathLike | None, usual: str) -> list[str]:
    """The paragraphs of a text file; or, if there is none or it is empty, of the usual text."""
    text = "" if file is None else read_text(existing(file))
    return [part.strip() for part in re.split(r"\n\s*\n", text or usual) if part.strip()]


def task_page(parameters: Collect) -> Page:
    """The page. Saved progress is kept under a hash of what is asked, so an edit starts afresh."""
    output, wording = Path(parameters.output).expanduser(), _WORDING[parameters.task]
    material, images = material_of(parameters)
    features = [] if parameters.features is None else read_features(parameters.features)
    task = {
        "format": FORMAT,
        "kind": parameters.task,
        "name": output.stem,
        "title": parameters.title,
        "question": wording.question,
        "ends": wording.ends,
        "points": parameters.points(),
        "trials": parameters.trials,
        "featuresEach": parameters.features_each,
        "imagesEach": parameters.images_each,
        "showWords": not parameters.hide_words,
        "post": parameters.post,
        "completion": parameters.completion,
        "columns": [*SHARED, *COLUMNS[parameters.task], "rt"],
        "features": [  # whose ends are plain words, so that no endpoint primes the raters
            {"name": f.name, "question": f"Rate this for {f.name}", "definition": f.definition}
            | {"ends": [f"low {f.name}", f"high {f.name}"]}
            for f in features
        ],
        **material,
    }
    task["id"] = digest(task)[:16]
    task["consent"] = _paragraphs(parameters.consent, _CONSENT)
    task["instructions"] = _paragraphs(parameters.instructions, wording.instructions)
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    html, notes = templates.get_template("task.html").render(task=task).encode(), []
    if parameters.consent is None:
        notes.append(_NO_CONSENT)
    if (megabytes := len(html) / 1e6) > _HEAVY_MEGABYTES:
        notes.append(f"{output} is {megabytes:.0f} MB, which loads slowly. Use smaller images.")
    return Page(html, images, notes, plan_of(material, parameters))
