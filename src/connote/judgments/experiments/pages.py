"""One self-contained page that puts a task to people."""

import base64
import os
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, TypedDict

import jinja2

from connote.errors import ConnoteError, counted, listing
from connote.io.folders import digest
from connote.io.reading import PathLike, existing, files_under, matches, read_text
from connote.judgments.experiments.options import Collect
from connote.judgments.features import read_features
from connote.judgments.intrusion_answers import read_sets
from connote.judgments.readers.collected import COLUMNS, FORMAT, SHARED
from connote.judgments.stimuli import Item, read_stimuli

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
}
_CONSENT = (
    "This page records your answers, how long each takes, and the participant id in your link, for "
    "research. Taking part is voluntary. If you close the page before the end, nothing is sent."
)
_NO_CONSENT = "The consent page is a placeholder. Pass the text that was approved, with `consent`."
_IMAGE_TYPES = {
    rb"\x89PNG": "png",
    rb"\xff\xd8\xff": "jpeg",
    rb"GIF8": "gif",
    rb"RIFF....WEBP": "webp",
    rb"....ftypavif": "avif",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|svg|!)": "svg+xml",
}


class Page(NamedTuple):
    """A task's page, the image files that went into it, and what to tell whoever wrote it."""

    html: bytes
    images: list[Path]
    notes: list[str]


class _Material(TypedDict, total=False):
    """What a task shows, under the names that task.js reads: items and their images, or sets."""

    conditions: list[dict[str, str | list[int]]]
    items: list[dict[str, str | list[int]]]
    images: list[dict[str, str]]
    sets: list[dict[str, str | list[str]]]


def _embedded(path: Path) -> dict[str, str]:
    """An image's name, and its content as an address that a browser shows."""
    content = path.read_bytes()
    for start, kind in _IMAGE_TYPES.items():
        if re.match(start, content, re.S):
            data = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
            return {"name": path.name, "data": data}
    raise ConnoteError(f"{path} is no image that browsers show. Save it as PNG or JPEG.")


def _image_files(item: Item, home: Path) -> list[Path]:
    """An item's images: files, folders or globs, with semicolons between."""
    files = []
    for pattern in filter(None, map(str.strip, item.image.split(";"))):
        paths = [f for p in matches(pattern, home) for f in (files_under(p) if p.is_dir() else [p])]
        if not paths:
            raise ConnoteError(
                f"No image matches {pattern!r}, for the item {item.id}, in {home.resolve()}. "
                "Give paths from the folder of the items file."
            )
        files += [file for file in paths if file.name.lower() not in ("thumbs.db", "desktop.ini")]
    return files


def _of_items(items: Sequence[Item], home: Path, fewest: int) -> tuple[_Material, list[Path]]:
    """The items and a condition for each category; and the files of the images, below `home`."""
    images = {item: _image_files(item, home) for item in items}
    if bare := [item.id for item in items if not images[item] and not item.word]:
        raise ConnoteError(f"{listing(bare)} has no word and no image to show. Give it one.")
    files = list(dict.fromkeys(file for item in items for file in images[item]))
    places = {file: at for at, file in enumerate(files)}
    material = _Material(conditions=[], items=[], images=[_embedded(file) for file in files])
    for item in items:
        shown = [places[file] for file in images[item]]
        material["items"].append({"id": item.id, "word": item.word, "images": shown})
    for key, name in sorted({i.category.casefold(): i.category for i in reversed(items)}.items()):
        members = [at for at, item in enumerate(items) if item.category.casefold() == key]
        if len(members) < fewest:
            raise ConnoteError(
                f"The category {name!r} has {counted(len(members), 'item')}, and each is a "
                f"condition that needs {fewest}. Add items, or remove the column 'category'."
            )
        material["conditions"].append({"name": name, "items": members})
    return material, files


def _material(parameters: Collect) -> tuple[_Material, list[Path]]:
    """What a task shows, and the files of its images."""
    items = parameters.items
    file = Path(items).expanduser() if isinstance(items, str | os.PathLike) else None
    if parameters.task != "intrusion":
        fewest = 2 if parameters.task == "similarity" else 1
        return _of_items(read_stimuli(items), file.parent if file else Path(), fewest)
    if not file:
        raise ConnoteError(
            "The intrusion task needs the path of the file that `connote.intruders` wrote."
        )
    sets = read_sets(file)
    if odd := [key for key, shown in sets.items() if len(shown.words) != 6]:
        raise ConnoteError(f"Set {listing(odd)} does not have six words. Use `connote.intruders`.")
    listed = [{"id": key, **asdict(shown)} for key, shown in sets.items()]
    return _Material(conditions=[{"name": ""}], sets=listed), []


def _paragraphs(file: PathLike | None, usual: str) -> list[str]:
    """The paragraphs of a text file; or, if there is none or it is empty, of the usual text."""
    text = "" if file is None else read_text(existing(file))
    return [part.strip() for part in re.split(r"\n\s*\n", text or usual) if part.strip()]


def task_page(parameters: Collect) -> Page:
    """The page. Saved progress is kept under a hash of what is asked, so an edit starts afresh."""
    output, wording = Path(parameters.output).expanduser(), _WORDING[parameters.task]
    material, images = _material(parameters)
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
    return Page(html, images, notes)
