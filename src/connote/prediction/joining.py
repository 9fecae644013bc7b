"""A user's own models and corpus, mixed into the blend of each context."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from connote.compute.arrays import Floats, Indices
from connote.compute.resources import Resources
from connote.corpus.store import Corpus, as_corpus
from connote.errors import ConnoteError, listing, warn
from connote.judgments.stimuli import Item
from connote.methods.tuning.method import Tune
from connote.prediction.blend.cues import centred
from connote.prediction.options import Predicting
from connote.prediction.sources.opened import Sources
from connote.prediction.sources.word_vectors import WordVectors
from connote.space.model import Space
from connote.space.models import Model, is_one_model, match, named_models, similarities_among

_LEAST_COUNT, _MOST_WORDS = 5, 50_000


class Joined:
    """The similarities that a user's models give the stimuli, and each model's share."""

    def __init__(
        self, options: Predicting, items: Sequence[Item], sources: Sources, resources: Resources
    ) -> None:
        self._items, self._resources = items, resources
        any_models = is_one_model(options.models) or options.models
        self._models = named_models(options.models) if any_models else {}
        self._values = {name: _values(name, model, items) for name, model in self._models.items()}
        self._corpus = None if options.corpus is None else as_corpus(options.corpus)
        names = list(self._models)
        if self._corpus is not None:
            if not sources.vectors:
                raise ConnoteError("`corpus` needs english-vectors among the `sources`.")
            self._general = _general_space(self._corpus, items, sources.vectors)
            names.append(f"{self._corpus.name}, tuned")
        self.shares = {name: options.weight / len(names) for name in names}
        if not names and options.weight != Predicting.weight:
            warn("`weight` was not used, since it bears only on `models` and `corpus`.")

    def __call__(self, rows: Indices, similarity: Floats, holds_groups: bool) -> Floats:
        """The similarities of some rows, with the same mean and spread in log odds.

        A space is centred on those rows. The corpus is tuned only to rows of one kind.
        """
        if not self.shares or len(rows) < 3:
            return similarity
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
        """The cosines of some stimuli, in the English vectors tuned to them on the corpus."""
        tuning = Tune(space=self._general, corpus=corpus, like=[item.word for item in items])
        return _values(corpus.name, tuning.make(using=self._resources), items)


def _values(name: str, model: Model, items: Sequence[Item]) -> Floats:
    """A model's similarities among the stimuli, with NaN for those that it lacks."""
    matched = match(model, [item.id for item in items], [item.word for item in items])
    lacking = listing(items[row].id for row in np.flatnonzero(~matched.known).tolist())
    if matched.known.sum() < 3:
        raise ConnoteError(
            f"{name} has too few of the stimuli to join the blend, which takes three. It lacks "
            f"{lacking or 'none'}. Check its labels, or leave it out."
        )
    if lacking:
        warn(f"{name} lacks these, so their pairs were predicted without it: {lacking}.")
    matched.report(name)
    return similarities_among(matched)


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
