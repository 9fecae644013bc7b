"""A test's items as the stimuli of a prediction."""

import warnings
from collections.abc import Iterable

from connote.errors import ConnoteWarning
from connote.evaluation.runner import LoadedTest
from connote.judgments.categories import Categories
from connote.judgments.datasets import named
from connote.judgments.kinds import Judgments
from connote.judgments.stimuli import Item, Items, read_stimuli
from connote.space.matching import relabel


def stimuli_of(
    test: LoadedTest[Judgments], on: Iterable[object], items: Items | None
) -> list[Item]:
    """Each item once, with whatever its named data set or the entry's `items` says of it.

    A test of categories does not tell them, since they are its answers.
    """
    ids = test.data.ids
    words = dict(zip(ids, relabel(ids, test.data.labels, test.setup.items), strict=True))
    members = [name for source in on if isinstance(source, str) for name in named(source)]
    with warnings.catch_warnings(action="ignore", category=ConnoteWarning):  # all were read before
        lists = (read_stimuli(f"{name}:") for name in members)
        own = next((each for each in lists if {item.id for item in each} == set(ids)), [])
        stated = [] if items is None else read_stimuli(items)
    known = {item.id.lower(): item for item in own}
    for item in stated:
        said = {name: value for name, value in item._asdict().items() if value}
        known[item.id.lower()] = known.get(item.id.lower(), item)._replace(**said)
    labels = dict(zip(ids, test.data.labels, strict=True))
    stimuli = [
        known.get(key.lower(), known.get(labels[key].lower(), Item(key, word)))._replace(
            id=key, word=word
        )
        for key, word in words.items()
        if word
    ]
    hidden = isinstance(test.data, Categories)
    return [item._replace(category="") if hidden else item for item in stimuli]
