"""What a task shows: items and their images, listed pairs, triplets or sets."""

import base64
import os
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypedDict

from connote.errors import ConnoteError, counted, listing, warn
from connote.io.reading import files_under, matches
from connote.io.tables import repeated
from connote.judgments.experiments.options import Collect
from connote.judgments.experiments.pairs import Listed, as_pairs, pairs_among, read_listed
from connote.judgments.experiments.sharing import TripletPlan, told_of_pairs
from connote.judgments.intrusion_answers import read_sets
from connote.judgments.readers.collected import TRIPLET_TASKS
from connote.judgments.stimuli import Item, read_stimuli

_IMAGE_TYPES = {
    rb"\x89PNG": "png",
    rb"\xff\xd8\xff": "jpeg",
    rb"GIF8": "gif",
    rb"RIFF....WEBP": "webp",
    rb"....ftypavif": "avif",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|svg|!)": "svg+xml",
}


class Material(TypedDict, total=False):
    """What a task shows, under the names that task.js reads: items and their images, or sets."""

    conditions: list[dict[str, str | list[int]]]
    items: list[dict[str, str | list[int]]]
    images: list[dict[str, str]]
    sets: list[dict[str, str | list[str]]]
    pairs: list[list[int]]
    triplets: dict[str, int]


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


def _of_items(items: Sequence[Item], home: Path, fewest: int) -> tuple[Material, list[Path]]:
    """The items and a condition for each category; and the files of the images, below `home`."""
    images = {item: _image_files(item, home) for item in items}
    if bare := [item.id for item in items if not images[item] and not item.word]:
        raise ConnoteError(f"{listing(bare)} has no word and no image to show. Give it one.")
    files = list(dict.fromkeys(file for item in items for file in images[item]))
    places = {file: at for at, file in enumerate(files)}
    material = Material(conditions=[], items=[], images=[_embedded(file) for file in files])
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


def _of_all(items: Sequence[Item], home: Path, hide_words: bool) -> tuple[Material, list[Path]]:
    """As `_of_items`, for a task in which any item may meet any other, whatever its category."""
    if twice := repeated(item.id.lower() for item in items):
        raise ConnoteError(
            f"Ids that differ only in case would be read as one item's: {listing(twice)}. Give "
            "each item its own id."
        )
    plain = [item for item in items if not item.image.strip("; ")]
    if hide_words and plain:
        raise ConnoteError(
            f"`hide_words` leaves nothing to show of {listing(item.id for item in plain)}. Give "
            "each item an image, or leave out `hide_words`."
        )
    if alike := repeated(item.word for item in plain if item.word):
        warn(
            f"People cannot tell apart the items that are shown as {listing(alike)}. Give each "
            "its own word, as in 'bat (animal)', or an image."
        )
    return _of_items([item._replace(category="") for item in items], home, 1)


def _of_pairs(parameters: Collect, own: Listed | None, home: Path) -> tuple[Material, list[Path]]:
    """The listed pairs, and the items that they have. `own` is a list in place of the stimuli."""
    if own and (parameters.pairs is not None or parameters.task != "similarity"):
        raise ConnoteError(f"{own.table} lists pairs. Give `items` the stimuli themselves.")
    if own:
        warn(
            f"{own.table} lists pairs, so people see the ids in it as they are. For other words or "
            "for images, give the stimuli as `items`, and this list as `pairs`."
        )
        pairs = pairs_among(own, own.items())
    else:
        assert parameters.pairs is not None
        pairs = pairs_among(read_listed(parameters.pairs), read_stimuli(parameters.items))
    items = list(dict.fromkeys(item for pair in pairs for item in pair))
    places = {item: at for at, item in enumerate(items)}
    material, files = _of_all(items, home, parameters.hide_words)
    material["pairs"] = [[places[item] for item in pair] for pair in pairs]
    return material, files


def _of_triplets(parameters: Collect, home: Path) -> tuple[Material, list[Path]]:
    """The items, and how many of their triplets each person gets."""
    if len(items := read_stimuli(parameters.items)) < 3:
        raise ConnoteError(f"Triplets need three items, and `items` has {len(items)}. Add some.")
    material, files = _of_all(items, home, parameters.hide_words)
    has_target = TRIPLET_TASKS[parameters.task]
    plan = TripletPlan.of(len(items), parameters.trials, has_target=has_target)
    material["triplets"] = plan._asdict()
    return material, files


def plan_of(material: Material, parameters: Collect) -> str:
    """What to say of how the questions are shared out."""
    if "pairs" in material:
        return told_of_pairs(
            len(material["pairs"]), parameters.trials, Path(parameters.output).name
        )
    return TripletPlan(**material["triplets"]).told() if "triplets" in material else ""


def material_of(parameters: Collect) -> tuple[Material, list[Path]]:
    """What a task shows, and the files of its images."""
    items = parameters.items
    file = Path(items).expanduser() if isinstance(items, str | os.PathLike) else None
    if parameters.task != "intrusion":
        home = file.parent if file else Path()
        if (own := as_pairs(items)) or parameters.pairs is not None:
            return _of_pairs(parameters, own, home)
        if parameters.task in TRIPLET_TASKS:
            return _of_triplets(parameters, home)
        return _of_items(read_stimuli(items), home, 2 if parameters.task == "similarity" else 1)
    if not file:
        raise ConnoteError(
            "The intrusion task needs the path of the file that `connote.intruders` wrote."
        )
    sets = read_sets(file)
    if odd := [key for key, shown in sets.items() if len(shown.words) != 6]:
        raise ConnoteError(f"Set {listing(odd)} does not have six words. Use `connote.intruders`.")
    listed = [{"id": key, **asdict(shown)} for key, shown in sets.items()]
    return Material(conditions=[{"name": ""}], sets=listed), []
