"""One self-contained page that puts a task to people."""

import base64
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from connote.errors import ConnoteError, counted, listing
from connote.io.folders import digest
from connote.io.reading import files_under, matches
from connote.judgments.features import Feature
from connote.judgments.intrusion_answers import IntrusionSet
from connote.judgments.readers.collected import COLUMNS, FORMAT, SHARED
from connote.judgments.stimuli import Item

KINDS = tuple(COLUMNS)

_WORDING = {
    "similarity": (
        "You will see two things at a time. Say how similar you find them. There are no right or "
        "wrong answers.",
        "How similar are these?",
        ["not similar", "very similar"],
    ),
    "features": (
        "You will see one thing at a time. Rate it on the scale that is named above it. There are "
        "no right or wrong answers.",
        "",
        [],
    ),
    "intrusion": (
        "You will see six words at a time. Choose the one that does not belong with the others.",
        "Which word does not belong?",
        [],
    ),
}
_CONSENT = (
    "This page records your answers, how long each takes, and the participant id in your link, for "
    "research. Taking part is voluntary. If you close the page before the end, nothing is sent."
)
_IMAGE_TYPES = {
    rb"\x89PNG": "png",
    rb"\xff\xd8\xff": "jpeg",
    rb"GIF8": "gif",
    rb"RIFF....WEBP": "webp",
    rb"....ftypavif": "avif",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|svg|!)": "svg+xml",
}


def _embedded(path: Path) -> dict[str, str]:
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
        found = [f for p in matches(pattern, home) for f in (files_under(p) if p.is_dir() else [p])]
        if not found:
            raise ConnoteError(
                f"No image matches {pattern!r}, for the item {item.id}, in {home.resolve()}. "
                "Give paths from the folder of the items file."
            )
        files += [file for file in found if file.name.lower() not in ("thumbs.db", "desktop.ini")]
    return files


def item_fields(items: Sequence[Item], home: Path, fewest: int) -> dict[str, Any]:
    """The items, their images, and a condition for each category."""
    files = [_image_files(item, home) for item in items]
    if bare := [i.id for i, own in zip(items, files, strict=True) if not own and not i.word]:
        raise ConnoteError(f"{listing(bare)} has no word and no image to show. Give it one.")
    places = {file: at for at, file in enumerate(dict.fromkeys(f for own in files for f in own))}
    names = {item.category.casefold(): item.category for item in reversed(items)}
    conditions = {
        name: [at for at, item in enumerate(items) if item.category.casefold() == key]
        for key, name in sorted(names.items())
    }
    for name, members in conditions.items():
        if len(members) < fewest:
            raise ConnoteError(
                f"The category {name!r} has {counted(len(members), 'item')}, and each is a "
                f"condition that needs {fewest}. Add items, or remove the column `category`."
            )
    return {
        "items": [
            {"id": item.id, "word": item.word, "images": [places[file] for file in own]}
            for item, own in zip(items, files, strict=True)
        ],
        "images": [_embedded(file) for file in places],
        "conditions": [{"name": name, "items": members} for name, members in conditions.items()],
    }


def feature_fields(features: Sequence[Feature]) -> dict[str, Any]:
    """What raters read. The ends are plain words, so that no endpoint primes them."""
    return {
        "features": [
            {"name": f.name, "question": f"Rate this for {f.name}", "definition": f.definition}
            | {"ends": [f"low {f.name}", f"high {f.name}"]}
            for f in features
        ]
    }


def set_fields(sets: Mapping[str, IntrusionSet]) -> dict[str, Any]:
    """Word-intrusion sets."""
    if odd := [key for key, found in sets.items() if len(found.words) != 6]:
        raise ConnoteError(f"Set {listing(odd)} does not have six words. Use `connote intruders`.")
    return {"sets": [{"id": key, **vars(found)} for key, found in sets.items()]}


def _paragraphs(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"\n\s*\n", text) if part.strip()]


def task_page(
    kind: str, fields: Mapping[str, Any], consent: str | None, instructions: str | None
) -> bytes:
    """The page. Saved progress is kept under a hash of what is asked, so an edit starts afresh."""
    usual, question, ends = _WORDING[kind]
    task: dict[str, Any] = {"kind": kind, "question": question, "ends": ends, "format": FORMAT}
    task |= {"conditions": [{"name": ""}], "features": [], **fields}
    task |= {"columns": [*SHARED, *COLUMNS[kind], "rt"]}
    task |= {"id": digest(task)[:16], "consent": _paragraphs(consent or _CONSENT)}
    task |= {"instructions": _paragraphs(instructions or usual)}
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("connote.judgments.experiments"), autoescape=True
    )
    return environment.get_template("task.html").render(task=task).encode()
