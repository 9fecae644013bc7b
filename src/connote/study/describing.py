"""The tables that say what a study made and tested."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import pandas as pd

from connote.corpus.store import Corpus
from connote.errors import listing
from connote.space.model import Space
from connote.study.entry import Entry
from connote.study.grammar import (
    AdaptedSpace,
    TunedSpace,
)
from connote.study.notes import anonymous
from connote.study.spec import Study
from connote.study.testing import PreparedTest


def _chosen(entry: Entry) -> dict[str, str]:
    """How a context was chosen, where that is a method of its own."""
    if like := getattr(entry, "like", None):
        words = like if isinstance(like, str) else listing(like)
        return {"chosen": f"the documents most relevant to {PurePath(words).name}"}
    if roots := getattr(entry, "category", None):
        less = listing(getattr(entry, "without", ()))
        return {"chosen": f"the articles under {listing(roots)}{less and f' without {less}'}"}
    return {}


def _sources(entry: Entry) -> dict[str, str]:
    """What else a space was made from."""
    if isinstance(entry, AdaptedSpace | TunedSpace):
        return {"adapted_from": entry.source}
    return {"within": within} if (within := getattr(entry, "within", None)) else {}


def describe(
    study: Study,
    corpora: Mapping[str, Corpus],
    spaces: Mapping[str, Space],
    tests: Sequence[PreparedTest],
    notes: Sequence[str],
) -> dict[str, pd.DataFrame]:
    """Each table that has any rows, by name."""

    def made_from(name: str) -> str | None:
        return getattr(study.spaces[name], "corpus", getattr(study.spaces[name], "source", None))

    rows = {
        "tests": [row for test in tests for row in test.describe()],
        "notes": [{"test": "", "note": anonymous(note)} for note in dict.fromkeys(notes)]
        + [{"test": test.name, "note": anonymous(note)} for test in tests for note in test.notes],
        "corpora": [
            {"corpus": name, "documents": len(corpus), "words": corpus.size}
            | {"vocabulary": corpus.manifest["vocabulary"]}
            | _chosen(study.corpora[name])
            for name, corpus in corpora.items()
        ],
        "spaces": [
            {"space": name, "method": space.manifest["method"], "from": made_from(name)}
            | {"words": len(space), "runs": len(space.runs), "dims": space.dims}
            | space.manifest.get("parameters", {})
            | _sources(study.spaces[name])
            for name, space in spaces.items()
        ],
        "sweeps": [{"space": n, **vars(point)} for n, point in study.points.items() if n in spaces],
    }
    return {name: pd.DataFrame(found).convert_dtypes() for name, found in rows.items() if found}
