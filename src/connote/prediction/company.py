"""Doubts that come from a stimulus's company: its category, its kind, or the whole list."""

from collections.abc import Iterator, Sequence

import numpy as np

from connote.compute.arrays import Indices
from connote.errors import counted, listing, warn
from connote.prediction.blend.kinds import FEWEST_IN_CONTEXT, same_kind
from connote.prediction.evidence import Doubt, described_sense
from connote.prediction.meaning.senses import Meaning
from connote.prediction.predictor import Outcome, categories_of
from connote.prediction.weights import Weights

_COHERENT, _OF_USUAL_FIT = 0.35, 0.2
_MANY_NAMES = 0.25


def doubts_of_company(outcome: Outcome, weights: Weights) -> list[tuple[int, Doubt]]:
    """The row and the doubt of each stimulus that does not fit in where it was put."""
    categories = categories_of([meaning.stimulus for meaning in outcome.meanings])
    contexts = [] if outcome.idle_categories else categories
    doubts: dict[tuple[int, Doubt], None] = {}
    for rows in [*contexts, *outcome.kinds, np.flatnonzero(outcome.groups < 0)]:
        if len(rows) >= FEWEST_IN_CONTEXT:
            found = *_misfits(rows, outcome, weights), *_unread_names(rows, outcome.meanings)
            doubts |= dict.fromkeys(found)
    return list(doubts)


def _misfits(rows: Indices, outcome: Outcome, weights: Weights) -> Iterator[tuple[int, Doubt]]:
    """The nouns that are far less of the others' kind than those are of each other's."""
    chances = same_kind(outcome.described.part(rows), weights.same_kind)
    fits = (chances.sum(axis=1) - chances.diagonal()) / (len(rows) - 1)
    if (usual := np.median(fits)) > _COHERENT:
        for row in rows[fits < _OF_USUAL_FIT * usual].tolist():
            if (meaning := outcome.meanings[row]).pos == "noun" and meaning.senses:
                yield (
                    row,
                    Doubt("misfit", f"unlike its fellows, as {described_sense(meaning.senses[0])}"),
                )


def _unread_names(rows: Indices, meanings: Sequence[Meaning]) -> Iterator[tuple[int, Doubt]]:
    """Among names, the stimuli that are written as one but were taken for a common noun."""
    capitalised = [row for row in rows.tolist() if meanings[row].stimulus.capitalised]
    common = [row for row in capitalised if _is_common_noun(meanings[row])]
    if len(capitalised) - len(common) >= _MANY_NAMES * len(rows):
        for row in (row for row in common if not meanings[row].is_told):
            sense = described_sense(meanings[row].senses[0])
            yield row, Doubt("unsure", f"written as a name, but taken as {sense}")


def _is_common_noun(meaning: Meaning) -> bool:
    """Whether a stimulus has a sense that is spelt in lower case."""
    return bool(meaning.senses) and meaning.senses[0].words[0][0].islower()


def warn_of_groups(outcome: Outcome) -> None:
    """Say where the contexts were other than the user's categories, since that bears on all."""
    if outcome.idle_categories:
        warn(
            "Stimuli of one category are no more alike than others, as if the categories were "
            "lists or conditions. So they only label the output, and had no part in the prediction."
        )
    if outcome.kinds:
        ids = [meaning.stimulus.id for meaning in outcome.meanings]
        kinds = (listing((ids[row] for row in rows), 3) for rows in outcome.kinds)
        warn(
            f"Found {counted(len(outcome.kinds), 'kind')} of thing, and predicted the pairs within "
            f"each in its own context: {listing((f'({kind})' for kind in kinds), 8)}. The table of "
            "stimuli has them as 'found_kind'. Giving such kinds as categories predicts better."
        )
