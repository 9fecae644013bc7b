"""A user's own models and corpus, mixed into the blend of each context."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from connote.compute.arrays import Floats, Indices
from connote.compute.resources import Resources
from connote.corpus.store import Corpus, as_corpus
from connote.errors import ConnoteError, keeping_notes, listing, warn
from connote.judgments.stimuli import Item
from connote.prediction.blend.cues import centred
from connote.prediction.options import Predicting
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.word_vectors import WordVectors, inflections
from connote.space.model import Space
from connote.space.models import Model, is_one_model, match, named_models, similarities_among

_FEWEST, _PAIRS_TO_JUDGE, _SMALL_WEIGHT = 3, 15, 0.3
_LEAST_COUNT, _MOST_WORDS = 5, 50_000


class Joined:
    """The similarities that a user's models give the stimuli, and each model's share."""

    def __init__(
        self, options: Predicting, items: Sequence[Item], sources: Sources, resources: Resources
    ) -> None:
        self._items, self._resources, self._sources = items, resources, sources
        is_any = options.weight > 0 and (is_one_model(options.models) or options.models)
        ids = [item.id for item in items]
        self._models = named_models(options.models, options.model_values, ids) if is_any else {}
        self._values = {name: _values(name, model, items) for name, model in self._models.items()}
        self._corpus, self.tuned = None, ""
        if options.corpus is not None and options.weight > 0:
            if not sources.vectors:
                raise ConnoteError("`corpus` needs english-vectors among the `sources`.")
            self._corpus = as_corpus(options.corpus)
            self._general = _general_space(self._corpus, items, sources.vectors)
            self.tuned = f"{self._corpus.name}, tuned"
        names = [*self._models, *filter(None, [self.tuned])]
        self.shares = {name: options.weight / len(names) for name in names}
        if not names and options.weight != Predicting.weight:
            warn("Nothing joined the blend, which takes `models` or `corpus`, and a `weight`.")
        elif options.weight > _SMALL_WEIGHT:
            warn("The intervals are the blend's own, and may not hold with this `weight`.")

    def __call__(self, rows: Indices, similarity: Floats, holds_groups: bool) -> Floats:
        """The similarities of some rows, with the same mean and spread in log odds.

        A space is centred on those rows. The corpus is tuned only to rows of one kind.
        """
        if not self.shares or len(rows) < _FEWEST:
            return similarity
        if len(rows) == len(self._items):
            self._warn_of_opposites(similarity)
        each = [
            _centred(values) if isinstance(self._models[name], Space) else values
            for name, values in ((n, v[np.ix_(rows, rows)]) for n, v in self._values.items())
        ]
        if self._corpus is not None and not holds_groups:
            each.append(self._tuned(self._corpus, [self._items[row] for row in rows]))
        before, pairs = logit(similarity), ~np.eye(len(rows), dtype=bool)
        after = before.copy()
        for values, share in zip(each, self.shares.values(), strict=False):
            if (has := pairs & np.isfinite(values)).any() and np.ptp(values[has]) > 0:
                after[has] += share * (_like(values[has], before[has]) - before[has])
        after[pairs] = _like(after[pairs], before[pairs])
        return expit(after)

    def _tuned(self, corpus: Corpus, items: Sequence[Item]) -> Floats:
        """The cosines of some stimuli, in the English vectors tuned to them on the corpus.

        Those that it hardly mentions get NaN. `tune`'s own notes would speak of other things.
        """
        from connote.methods.tuning.method import Tune  # brings Numba, which is slow to import

        words, values = [item.word for item in items], np.full((len(items),) * 2, np.nan)
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
        known = np.array([self._mentions(word, counts) >= _LEAST_COUNT for word in words])
        if known.sum() >= _FEWEST:
            with keeping_notes(issued=False):
                like = [word for word, is_known in zip(words, known, strict=True) if is_known]
                tuned = Tune(space=self._general, corpus=corpus, like=like).make(
                    using=self._resources
                )
                values[np.ix_(known, known)] = similarities_among(match(tuned, like, like))
        if lacking := [
            items[row].id for row in np.flatnonzero(np.isnan(values.diagonal())).tolist()
        ]:
            warn(
                f"{corpus.name} says too little of these, so their pairs were predicted without "
                f"it: {listing(lacking)}."
            )
        return values

    def _mentions(self, word: str, counts: Mapping[str, int]) -> int:
        """How often a corpus has a word in any form, or the rarest word of a phrase."""
        forms = (
            inflections(part, "noun", self._sources.wordnet)
            for part in re.split("[ -]+", word.lower())
        )
        return min(sum(counts.get(form, 0) for form in each) for each in forms)

    def _warn_of_opposites(self, similarity: Floats) -> None:
        """Name the models that run against the blend's own similarities."""
        for name, values in self._values.items():
            has = np.triu(np.isfinite(values), 1)
            if (
                has.sum() >= _PAIRS_TO_JUDGE
                and np.corrcoef(values[has], similarity[has])[0, 1] < -0.2
            ):
                warn(
                    f"{name} runs against the blend. If it holds distances, pass "
                    "`model_values='distances'`."
                )


def _values(name: str, model: Model, items: Sequence[Item]) -> Floats:
    """A model's similarities among the stimuli, with NaN for those that it lacks."""
    matched = match(model, [item.id for item in items], [item.word for item in items])
    lacking = listing(items[row].id for row in np.flatnonzero(~matched.known).tolist())
    if matched.known.sum() < _FEWEST:
        raise ConnoteError(
            f"{name} has too few of the stimuli to join the blend, which takes three. It lacks "
            f"{lacking or 'none'}. Check its labels, or leave it out."
        )
    if lacking:
        warn(f"{name} lacks these, so their pairs were predicted without it: {lacking}.")
    matched.report(name)
    values = similarities_among(matched)
    if len(np.unique(values[np.triu(np.isfinite(values), 1)])) < 2:
        raise ConnoteError(f"{name} gives every pair of the stimuli one value. Leave it out.")
    return values


def _centred(cosines: Floats) -> Floats:
    """Cosines centred on the items that have them."""
    known, values = np.flatnonzero(np.isfinite(cosines.diagonal())), cosines.copy()
    if len(known) > 2:
        values[np.ix_(known, known)] = centred(cosines[np.ix_(known, known)])
    return values


def _like(values: Floats, pattern: Floats) -> Floats:
    """Some values, with the mean and the spread of others."""
    return (values - values.mean()) / (values.std() or 1) * pattern.std() + pattern.mean()


def _general_space(corpus: Corpus, items: Sequence[Item], vectors: WordVectors) -> Space:
    """The English vectors of a corpus's common words, and of the stimuli."""
    common = corpus.words[: min(int((corpus.counts >= _LEAST_COUNT).sum()), _MOST_WORDS)]
    own = (part.lower() for item in items for part in item.word.split())
    words = [w for w in dict.fromkeys([*common, *own]) if vectors.rank(w) is not None]
    return Space(words, vectors.as_published(words), name="english-vectors")
