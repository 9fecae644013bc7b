"""What the report's explorer holds."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from connote.compute.progress import Meter
from connote.interpret.exploration import REVISION, excerpt
from connote.io.folders import StagedFolder
from connote.judgments.features import METHODS
from connote.space.model import Space
from connote.study.cache import Cache, Job
from connote.study.grammar_of_tests import InterpretabilityTest
from connote.study.spec import Study
from connote.study.testing import PreparedTest

_MOST_SPACES = 8
_MOST_ON_A_MAP = 100


def _store(space: Space, labels: list[str], words: int, path: Path, _: Meter) -> None:
    with StagedFolder(path, "excerpt", force=True) as staged:
        (staged.data / "excerpt.json").write_text(json.dumps(excerpt(space, labels, words)))
        staged.commit({})


def explored(
    study: Study, spaces: Mapping[str, Space], tests: Sequence[PreparedTest], cache: Cache
) -> dict[str, Any] | None:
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
    asked = [w for t in tests if isinstance(t.entry, InterpretabilityTest) for w in t.entry.explain]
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
        folder = spaces[name].folder
        assert folder is not None
        identity = {"excerpt": REVISION, "space": folder.content(), "labels": labels}
        job = Job(
            "excerpt",
            identity | {"words": study.explore},
            partial(_store, spaces[name], labels, study.explore),
        )
        shown.append([name, json.loads((cache.get("", job).data / "excerpt.json").read_text())])
    first = next((word for word in labels if word in spaces[shown[0][0]]), "")
    listed = [[name, *ends] for name, ends in features.items()]
    return {"spaces": shown, "items": small, "features": listed, "first": first}
