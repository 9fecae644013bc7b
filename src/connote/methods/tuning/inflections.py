"""A word's other forms, found from the vocabulary and its vectors with no rule for any language."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from connote.compute.arrays import Floats32
from connote.methods.tuning.relevance import Topic

SHORTEST_STEM = 3

_COMMON = 30_000
_NEAR, _VERY_NEAR = 0.4, 0.55


def usual_suffixes(words: Sequence[str], centred: Floats32) -> list[str]:
    """The endings that most often turn a word into another of nearly the same meaning."""
    index = dict(zip(words, range(len(words)), strict=True))
    endings = Counter(
        word[-size:]
        for row, word in enumerate(words[:_COMMON])
        for size in (1, 2, 3)
        if len(word) - size >= SHORTEST_STEM
        and (stem := index.get(word[:-size])) is not None
        and centred[row] @ centred[stem] > _NEAR
    )
    least = max(10, 0.03 * max(endings.values(), default=0))
    return [suffix for suffix, count in endings.most_common(12) if count >= least]


def forms_of(words: Sequence[str], stimuli: Sequence[int], topic: Topic) -> list[list[int]]:
    """For each stimulus, its own row and those of its forms that belong to the topic.

    A plural is often the less ambiguous form, as `saws` and `turkeys` are.
    """
    index, taken = dict(zip(words, range(len(words)), strict=True)), set(stimuli)
    suffixes = usual_suffixes(words, topic.centred)
    fringe = np.quantile(topic.nearness[stimuli], 0.1)
    forms = []
    for row in stimuli:
        word, rows = words[row], [row]
        for spelt in (form for s in suffixes for form in (word + s, word.removesuffix(s))):
            if (form := index.get(spelt)) is not None and form not in taken:
                alike = topic.centred[form] @ topic.centred[row] >= _VERY_NEAR
                if topic.nearness[form] >= (min(fringe, _NEAR) if alike else _NEAR):
                    rows.append(form)
                    taken.add(form)
        forms.append(rows)
    return forms
