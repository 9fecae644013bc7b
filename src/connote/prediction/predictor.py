"""From stimuli to their matrix: senses, views, groups, and the blend in each context."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats, Indices, Ints
from connote.prediction.blend.estimate import Estimate, blended, on_scale_of, with_margins
from connote.prediction.blend.kinds import FEWEST_IN_CONTEXT, find_kinds
from connote.prediction.meaning.senses import Meaning, choose_senses
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.meaning.views import Described, describe
from connote.prediction.sources.opened import Sources
from connote.prediction.weights import Weights

_APART = 0.25

Join = Callable[[Indices, Floats, bool], Floats]
"""Revises the similarities among some rows, by other models, told whether they hold groups."""


class Outcome(NamedTuple):
    """`kinds` are the rows of each group that was found, and not given as a category."""

    meanings: list[Meaning]
    described: Described
    kinds: list[Indices]
    estimate: Estimate
    groups: Ints
    """The number of each stimulus's kind, or else of its category; -1 if it is in neither."""
    idle_categories: bool = False
    """Whether the categories were set aside, as having nothing to do with meaning."""


def categories_of(stimuli: Sequence[Stimulus]) -> list[Indices]:
    """The rows of each category that is large enough to be a context, and is not the whole list."""
    rows = defaultdict(list)
    for row, stimulus in enumerate(stimuli):
        rows[stimulus.category].append(row)
    named = (each for category, each in rows.items() if category)
    return [np.array(each) for each in named if FEWEST_IN_CONTEXT <= len(each) < len(stimuli)]


class Predictor:
    """Predicts with some sources, and the weights for them."""

    def __init__(self, sources: Sources, weights: Weights) -> None:
        self.sources, self.weights = sources, weights

    def __call__(self, stimuli: Sequence[Stimulus], join: Join | None = None) -> Outcome:
        """Predict for two or more stimuli."""
        groups = categories_of(stimuli)
        meanings = self._meanings(stimuli, groups)
        described = self._described(meanings)
        if groups and not self._hold_together(groups, described):
            plain = self([stimulus._replace(category="") for stimulus in stimuli], join)
            labelled = [
                m._replace(stimulus=s) for m, s in zip(plain.meanings, stimuli, strict=True)
            ]
            return plain._replace(meanings=labelled, idle_categories=True)
        kinds, earlier = self._kinds(described, groups), list(meanings)
        for rows in kinds:  # a kind says more of its members' senses than the whole list did
            self._choose_among(rows, stimuli, meanings)
            for row in rows:
                meanings[row] = meanings[row]._replace(earlier=earlier[row])
        described = self._described(meanings) if kinds else described
        every = np.arange(len(stimuli))
        similarity = self._similarity(described, every, [*groups, *kinds], join)
        estimate = with_margins(similarity, described, self.weights)
        numbers = np.full(len(stimuli), -1)
        for number, rows in enumerate([*groups, *kinds]):
            numbers[rows] = number
        return Outcome(meanings, described, kinds, estimate, numbers)

    def _meanings(self, stimuli: Sequence[Stimulus], groups: Sequence[Indices]) -> list[Meaning]:
        """Each stimulus's meaning among its category, or else among them all."""
        meanings = [Meaning(stimulus, "") for stimulus in stimuli]
        is_covered = sum(map(len, groups)) == len(stimuli)
        for rows in groups if is_covered else [np.arange(len(stimuli)), *groups]:
            self._choose_among(rows, stimuli, meanings)
        return meanings

    def _choose_among(
        self, rows: Indices, stimuli: Sequence[Stimulus], meanings: list[Meaning]
    ) -> None:
        """Replace the meanings of some rows by those that they have in each other's company."""
        chosen = choose_senses([stimuli[row] for row in rows], self.sources, self.weights)
        for row, meaning in zip(rows, chosen, strict=True):
            meanings[row] = meaning

    def _described(self, meanings: Sequence[Meaning]) -> Described:
        """The stimuli in every view."""
        described = describe(meanings, self.sources, self.weights)
        return described.with_norms(self.weights.ancestors, self.weights.norms)

    def _hold_together(self, groups: Sequence[Indices], described: Described) -> bool:
        """Whether the pairs within some groups are more alike than the rest, taken all together."""
        together = np.zeros((len(described),) * 2, bool)
        for rows in groups:
            together[np.ix_(rows, rows)] = True
        pairs = np.triu_indices(len(described), 1)
        values, together = blended(described, self.weights)[pairs], together[pairs]
        return bool(values[together].mean() - values[~together].mean() > _APART * values.std())

    def _kinds(self, described: Described, groups: Sequence[Indices]) -> list[Indices]:
        """The kinds within each category, and among the stimuli that have none."""
        rest = np.setdiff1d(np.arange(len(described)), np.concatenate([[], *groups]))
        return [
            rows[kind]
            for rows in (*groups, rest)
            for kind in find_kinds(described.part(rows), self.weights.same_kind)
        ]

    def _similarity(
        self, described: Described, rows: Indices, groups: Sequence[Indices], join: Join | None
    ) -> Floats:
        """The matrix of some rows, with each group among them in its own context.

        A group comes before any that lie within it.
        """
        similarity = blended(described.part(rows), self.weights)
        similarity = join(rows, similarity, bool(groups)) if join else similarity
        while groups:
            group, *others = groups
            inner = [other for other in others if other[0] in group]
            groups = [other for other in others if other[0] not in group]
            block = np.ix_(*[rows.searchsorted(group)] * 2)
            alone = self._similarity(described, group, inner, join)
            similarity[block] = on_scale_of(similarity[block], alone)
        return similarity
