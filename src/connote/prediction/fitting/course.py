"""All that the weights for one choice of sources are learned from, in the order of learning."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from connote.compute.arrays import Floats, normalised
from connote.prediction.blend.cues import ODDS_TOGETHER, cosines_of, kept_together
from connote.prediction.fitting import shared
from connote.prediction.fitting.blend import Example, example, fit_blend, left_out, margins
from connote.prediction.fitting.departures import fit_departures
from connote.prediction.fitting.norms import NormsRidge
from connote.prediction.fitting.people import Rated, Things
from connote.prediction.fitting.senses import fit_senses, lessons
from connote.prediction.meaning.senses import Meaning, choose_senses
from connote.prediction.meaning.stimulus import Stimulus, read_words
from connote.prediction.meaning.views import Described, describe
from connote.prediction.sources.opened import Sources
from connote.prediction.weights import Named, Weights

_FEW = (2, 2, 2, 2, 3, 3, 4, 5, 7, 10)
_SETS, _FOLDS = 30, 5
_LIST, _KIND = 48, 60


def first_weights(sources: Sources) -> Weights:
    """The weights that need no judgments, from all three sources. The rest are still empty."""
    words = shared.plain_words(sources)
    centre, meaning_map = shared.encoding_centre(words, sources), shared.meaning_map(words, sources)
    return Weights(centre, meaning_map, {}, [], np.zeros(0), {}, {}, {}, {}, {}, 0)


class Course:
    """The examples for one choice of sources. `weights` learns from all or some of them.

    Every set is described with norms that were learned without its own words, as a user's may be.
    """

    def __init__(
        self, sources: Sources, first: Weights, rated: Sequence[Rated], things: Things
    ) -> None:
        self._sources, self._things, self._random = sources, things, np.random.default_rng(0)
        if sources.wordnet:
            taught = lessons(things, sources, first.encoding_centre)
            first = replace(first, senses=fit_senses(taught))
        self._first = first
        self._ridge = NormsRidge(things, describe(self._of_things(defined=True), sources, first))
        each = [choose_senses(read_words(c.items, sources), sources, first) for c in rated]
        self._topics = np.repeat([c.topic for c in rated], [len(c.items) for c in rated])
        parts = [self._described(meanings) for meanings in each]
        self._rated = self._described([meaning for meanings in each for meaning in meanings])
        self._one_kind = [
            made
            for category, described in zip(rated, parts, strict=True)
            for made in self._examples(category.topic, described, category.similarity)
        ]
        self._verbs = {category.topic for category in rated if category.of_verbs}
        mixed = [
            made
            for at, (described, truth) in enumerate(self._sets_of_things())
            for made in self._examples(str(at % _FOLDS), described, truth)
        ]
        self._mixed = fit_blend(mixed, ODDS_TOGETHER)
        self._mixed_margins = margins(left_out(mixed, ODDS_TOGETHER))
        self._left_out, self._fitted = left_out(self._one_kind), dict[int | None, Named]()

    def weights(self, *, without_topic: str = "", without_words: Collection[str] = ()) -> Weights:
        """The weights, learned without one topic's ratings and without some objects of THINGS."""
        tested = [pair for pair in self._left_out if pair[0].topic != without_topic]
        nouns = [pair for pair in tested if pair[0].topic not in self._verbs]
        verbs = [pair for pair in tested if pair[0].topic in self._verbs]
        by_kind = {"nouns": margins(nouns), "verbs": margins(verbs), "mixed": self._mixed_margins}
        return replace(
            self._first,
            ancestors=self._ridge.ancestors,
            norms=self._ridge.coefficients(without_words),
            same_kind=self._same_kind(without_topic),
            one_kind=fit_blend([each for each in self._one_kind if each.topic != without_topic]),
            mixed=self._mixed,
            margins=by_kind,
            departures=self._departures(without_topic),
            accuracy=float(np.mean([np.corrcoef(e.truth, values)[0, 1] for e, values in nouns])),
        )

    def _departures(self, without_topic: str) -> Named:
        """The constants of the prior for ratings. They are slow to fit, so topics go in folds."""
        topics = dict.fromkeys(example.topic for example, _ in self._left_out)
        fold_of = {topic: at % _FOLDS for at, topic in enumerate(topics)}
        if (fold := fold_of.get(without_topic)) not in self._fitted:
            others = [pair for pair in self._left_out if fold_of[pair[0].topic] != fold]
            self._fitted[fold] = fit_departures(others)
        return self._fitted[fold]

    def _of_things(self, *, defined: bool) -> list[Meaning]:
        """The objects' meanings: by their definitions, or as bare words in lists of any things."""
        items, meanings = self._things.items, dict[int, Meaning]()
        for rows in np.array_split(self._random.permutation(len(items)), len(items) // _LIST):
            stimuli = [
                Stimulus(i.id, i.word, pos="noun", definition=i.definition.strip() * defined)
                for i in (items[row] for row in rows)
            ]
            chosen = choose_senses(stimuli, self._sources, self._first)
            meanings.update(zip(rows.tolist(), chosen, strict=True))
        return [meanings[row] for row in range(len(items))]

    def _described(self, meanings: Sequence[Meaning]) -> Described:
        """A set in every view."""
        coefficients = self._ridge.coefficients(meaning.stimulus.word for meaning in meanings)
        described = describe(meanings, self._sources, self._first)
        return described.with_norms(self._ridge.ancestors, coefficients)

    def _examples(self, topic: str, described: Described, truth: Floats) -> Iterator[Example]:
        """A set, and some few of its items at a time."""
        yield example(topic, described, truth)
        for size in _FEW:
            rows = self._random.choice(len(truth), size, replace=False)
            yield example(topic, described.part(rows), truth[np.ix_(rows, rows)], is_few=True)

    def _sets_of_things(self) -> Iterator[tuple[Described, Floats]]:
        """Lists of objects, with the similarities that their true norms imply.

        They are chosen as researchers do: at random, from a few kinds, or to be all unalike.
        """
        meanings, norms = self._of_things(defined=False), self._things.norms
        directions, random = normalised(norms), self._random
        clusters = KMeans(_LIST, n_init=1, random_state=0).fit_predict(directions)
        for _ in range(_SETS):
            assorted = random.choice(len(norms), _LIST, replace=False)
            starts = random.choice(len(norms), count := random.integers(2, 7), replace=False)
            near = [np.argsort(-directions @ directions[start])[:_KIND] for start in starts]
            kinds = np.unique([random.choice(each, _LIST // count, replace=False) for each in near])
            unalike = [random.choice(np.flatnonzero(clusters == at)) for at in range(_LIST)]
            for rows in (assorted, kinds, np.array(unalike)):
                yield self._described([meanings[row] for row in rows]), kept_together(norms[rows])

    def _same_kind(self, without_topic: str) -> dict[str, float]:
        """Logistic regression of whether two nouns of the rated categories share a topic."""
        rows = np.flatnonzero(~np.isin(self._topics, [without_topic, *self._verbs]))
        pairs, topics = np.triu_indices(len(rows), 1), self._topics[rows]
        views = self._rated.part(rows).views
        cosines = {name: cosines_of(view)[pairs] for name, view in views.items()}
        model = LogisticRegression(C=0.1).fit(
            np.column_stack(list(cosines.values())), (topics[:, None] == topics)[pairs]
        )
        values = [*model.intercept_.tolist(), *model.coef_[0].tolist()]
        return dict(zip(["constant", *cosines], values, strict=True))
