"""Learning to choose senses, from the definitions that THINGS gives its objects."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from connote.compute.arrays import Bools, Floats, Indices, normalised
from connote.prediction.fitting.people import Things
from connote.prediction.meaning.candidates import candidates_of
from connote.prediction.meaning.senses import settle, weighed
from connote.prediction.meaning.signs import Signs
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.sources.opened import Sources
from connote.prediction.weights import Named

_LIST, _NEIGHBOURHOODS = 24, 60
_ROUNDS, _PENALTY = 3, 5
_SAME_START = 30


class Lesson(NamedTuple):
    """A list of objects, and which of their candidate senses are right."""

    signs: Signs
    is_right: Bools

    def chances(self, weights: Named) -> Floats:
        """Each sense's chance, under some weights."""
        return settle(self.signs, weighed(self.signs.fixed | self.signs.of_hint, weights), weights)

    @property
    def counts(self) -> Bools:
        """The senses of the objects that have several, of which one is right."""
        owners = self.signs.owners
        return ((np.bincount(owners, self.is_right) == 1) & (np.bincount(owners) > 1))[owners]


def _lists(things: Things, random: np.random.Generator) -> Iterator[tuple[Indices, bool]]:
    """Lists as users bring them: of a category, of near things or of any; and whether named."""
    categories = np.array([item.category for item in things.items])
    for category in np.unique(categories[categories != ""]):
        if len(rows := random.permutation(np.flatnonzero(categories == category))) >= 8:
            for part in np.array_split(rows, max(len(rows) // _LIST, 1)):
                yield from ((part, False), (part, True))
    directions = normalised(things.norms)
    for row in random.choice(len(directions), _NEIGHBOURHOODS, replace=False):
        yield np.argsort(-directions @ directions[row])[:_LIST], False
    for at, part in enumerate(np.array_split(random.permutation(len(directions)), 40)):
        yield part, at % 2 == 1


def lessons(things: Things, sources: Sources, encoding_centre: Floats) -> list[Lesson]:
    """Lists of bare words, some with their categories. The right sense has THINGS's definition."""
    assert sources.wordnet
    made = []
    for rows, named in _lists(things, np.random.default_rng(0)):
        items = [things.items[row] for row in rows]
        stimuli = [Stimulus(item.id, item.word, pos="noun") for item in items]
        each = [candidates_of(stimulus, sources.wordnet) for stimulus in stimuli]
        kept = [at for at, candidates in enumerate(each) if candidates]
        hints = [items[at].category if named else "" for at in kept]
        signs = Signs(
            [stimuli[at] for at in kept], [each[at] for at in kept], hints, sources, encoding_centre
        )
        starts = [items[kept[owner]].definition.strip()[:_SAME_START] for owner in signs.owners]
        pairs = zip(signs.senses, starts, strict=True)
        made.append(Lesson(signs, np.array([s.definition[:_SAME_START] == t for s, t in pairs])))
    return made


def fit_senses(taught: list[Lesson]) -> dict[str, float]:
    """The signs' weights. Since each sense is a sign for the others, they are fitted in rounds."""
    weights = {"rank": -1.5}
    is_right = np.concatenate([lesson.is_right[lesson.counts] for lesson in taught])
    owners = [(at, o) for at, each in enumerate(taught) for o in each.signs.owners[each.counts]]
    choices = np.unique(owners, axis=0, return_inverse=True)[1]
    for _ in range(_ROUNDS):
        tables = []
        for lesson in taught:
            signs = lesson.signs.fixed | lesson.signs.of_hint
            signs |= lesson.signs.of_others(lesson.chances(weights))
            tables.append(np.column_stack(list(signs.values()))[lesson.counts])
        fitted = _conditional_logit(np.vstack(tables), choices, is_right)
        weights = dict(zip(signs, fitted.tolist(), strict=True))
    return weights


def _conditional_logit(signs: Floats, choices: Indices, is_right: Bools) -> Floats:
    """The weights under which the right row of each choice is likeliest, with a ridge."""
    spreads = signs.std(axis=0) + 1e-9
    scaled = (signs - signs.mean(axis=0)) / spreads

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(scaled @ weights)
        chances = odds / np.bincount(choices, odds)[choices]
        value = _PENALTY * weights @ weights - np.log(chances[is_right]).sum()
        return value, 2 * _PENALTY * weights + (chances - is_right) @ scaled

    return minimize(loss, np.zeros(signs.shape[1]), jac=True, method="L-BFGS-B").x / spreads
