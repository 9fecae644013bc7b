"""What the report's explorer holds."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from connote.compute.progress import Meter
from connote.interpret.exploration import REVISION, excerpt
from connote.io.folders import StagedFolder
from connote.judgments.features import METHODS
from connote.methods.method import Job
from connote.space.model import Space
from connote.study.cache import Cache
from connote.study.file.spec import Study
from connote.study.testing.entry import PreparedTest

_MOST_SPACES = 8
_MOST_ON_A_MAP = 100


def _store(space: Space, labels: list[str], words: int, path: Path, _: Meter) -> None:
    """Write a space's excerpt into the cache."""
    with StagedFolder(path, "excerpt", force=True) as staged:
        (staged.data / "excerpt.json").write_text(json.dumps(excerpt(space, labels, words)))
        staged.commit({})


def explored(
    study: Study, spaces: Mapping[str, Space], tests: Sequence[PreparedTest], cache: Cache
) -> dict[str, object] | None:
    """The first few spaces, with a sweep standing as its last variant; the items; the features."""
    if not study.explore or not spaces:
        return None
    sets = {tuple(words): name for test in tests[::-1] for name, words in test.labels().items()}
    small = [[name, words] for words, name in sets.items() if len(words) <= _MOST_ON_A_MAP][::-1]
    features = {
        f"{feature.name} ({', '.join(ends[0][:1])} to {', '.join(ends[1][:1])})": ends
        for test in tests
        for feature in test.setup.features
        for ends in map(feature.ends, METHODS)
        if ends[0]
    }
    asked = [word for test in tests for word in test.entry.explained()]
    groups = [
        asked,
        *(words for _, words in small),
        *(e for ends in features.values() for e in ends),
        *sets,
    ]
    labels = list(dict.fromkeys(word for words in groups for word in words))
    last = {study.points[name].family if name in study.points else name: name for name in spaces}
    shown = []
    for name in sorted(last.values(), key=lambda name: name in study.points)[:_MOST_SPACES]:
        key = {"excerpt": REVISION, "space": spaces[name].stored_content(), "labels": labels}
        work = partial(_store, spaces[name], labels, study.explore)
        job = Job("excerpt", key | {"words": study.explore}, work)
        shown.append([name, json.loads((cache.get("", job).data / "excerpt.json").read_text())])
    first = next((word for word in labels if word in spaces[shown[0][0]]), "")
    listed = [[name, *ends] for name, ends in features.items()]
    return {"spaces": shown, "items": small, "features": listed, "first": first}
