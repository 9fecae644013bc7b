"""People's answers about some stimuli, as a mean for each pair on a scale from 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from connote.compute.arrays import Floats, Ints
from connote.errors import ConnoteError, counted, listing, warn
from connote.judgments.kinds import Judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.similarities import Similarities
from connote.judgments.triplets import Triplets
from connote.prediction.meaning.stimulus import Stimulus
from connote.prediction.rated.posterior import Observed, Scatter
from connote.space.matrices.matrix import MatchedRows, SimilarityMatrix

USUAL_SCATTER = 0.18
"""Of one person's rating about the mean, once their own level is taken away."""
_SCATTER_OF_MEANS, _SCATTER_OF_CHOICES = Scatter(0.02, 0.8), Scatter(0.45, 0.1)
_ANSWERS_TO_JUDGE = 5
_SHRINKAGE = 2.5
"""As many answers of 0 are counted with a pair's or a rater's own, in finding raters' levels."""


class Answers(NamedTuple):
    """A row for each answer about a pair. A choice among three is an answer about each pair."""

    pairs: Ints
    values: Floats
    counts: Floats
    """How many people's mean each value is."""
    raters: Ints
    trials: Ints | None
    """For choices, the trial that each row is of."""
    scale: tuple[float, float]
    reversed: bool = False
    """Whether they were distances."""

    @property
    def are_means(self) -> bool:
        """Whether each is the mean of an unknown number of people, and not one person's."""
        given = self.scale[0] + self.values * (self.scale[1] - self.scale[0])
        is_whole = np.allclose(given, given.round())
        return not (is_whole or self.raters.any() or (self.counts != 1).any())

    def part(self, rows: Ints) -> "Answers":
        """Some of the answers."""
        trials = None if self.trials is None else self.trials[rows]
        each = self.pairs[rows], self.values[rows], self.counts[rows], self.raters[rows]
        return Answers(*each, trials, self.scale, self.reversed)

    def distinct_pairs(self) -> tuple[Ints, Ints]:
        """Each pair once, and the place among them of each answer's."""
        size = self.pairs.max() + 1
        keys, places = np.unique(self.pairs @ [size, 1], return_inverse=True)
        return np.column_stack(np.divmod(keys, size)), places

    def observed(self) -> Observed:
        """Each pair's mean."""
        pairs, places = self.distinct_pairs()
        counts = np.bincount(places, self.counts).astype(float)
        return Observed(pairs, np.bincount(places, self.counts * self.values) / counts, counts)

    def scatter(self) -> Scatter:
        """How far one answer is from its pair's mean: as measured, so far as repeats allow."""
        if self.trials is not None:
            return _SCATTER_OF_CHOICES
        observed, (_, places) = self.observed(), self.distinct_pairs()
        repeats = len(self.values) - len(observed.means)
        if self.are_means:
            return _SCATTER_OF_MEANS
        squares = self.counts @ (self.values - observed.means[places]) ** 2
        size = np.sqrt((squares + 3 * USUAL_SCATTER**2) / (repeats + 3))
        return Scatter(float(size), float(np.sqrt(0.5 / (repeats + 3))))

    def levelled(self, expected: Floats) -> "Answers":
        """The ratings less each rater's own level, so that it matters less who rated which pair."""
        if self.trials is not None or not self.raters.any():
            return self
        _, places = self.distinct_pairs()
        line = np.column_stack([np.ones(len(places)), expected[tuple(self.pairs.T)]])
        levels = np.zeros(self.raters.max() + 1)
        for _ in range(30):
            rest = self.values - levels[self.raters]
            rest -= line @ np.linalg.lstsq(line, rest)[0]
            rest -= (np.bincount(places, rest) / (np.bincount(places) + _SHRINKAGE))[places]
            totals = np.bincount(self.raters, rest + levels[self.raters])
            levels = totals / (np.bincount(self.raters) + _SHRINKAGE)
        return self._replace(values=self.values - levels[self.raters] + levels[self.raters].mean())


def answers_about(
    stimuli: Sequence[Stimulus], tests: Sequence[Judgments], options: ReadingOptions
) -> Answers:
    """What some judgments say of the pairs of the stimuli. Whatever is left out is said."""
    if len({(type(test), getattr(test, "has_target", None)) for test in tests}) > 1:
        raise ConnoteError("`ratings` holds several kinds of judgment. Give one kind at a time.")
    parts, raters, trials = [], 0, 0
    for test in tests:
        if isinstance(test, Triplets):
            pairs, values, by, within = _of_triplets(test, _places(test, stimuli))
            counts = np.ones(len(values))
        elif isinstance(test, Similarities):
            pairs, values, by, counts = _of_ratings(test, _places(test, stimuli))
            within = 0 * by
        else:
            raise ConnoteError(
                f"{test.name} holds no judgments of pairs. Give ratings of similarity, "
                "arrangements or triplets; for ratings of single items, use `connote.norms`."
            )
        parts.append((np.sort(pairs, axis=1), values, counts, by + raters, within + trials))
        raters, trials = raters + len(test.raters), trials + within.max(initial=-1) + 1
    pairs, values, counts, by, within = map(np.concatenate, zip(*parts, strict=True))
    if not len(values):
        raise ConnoteError(
            f"{listing(test.name for test in tests)} has no judgment of two of the stimuli. Check "
            "that both use the same ids or words."
        )
    if isinstance(tests[0], Triplets):
        return Answers(pairs, values, counts, by, within, (0.0, 1.0))
    turned = {test.of_distances for test in tests if isinstance(test, Similarities)}
    if len(turned) > 1:
        raise ConnoteError("`ratings` holds both distances and similarities. Give one at a time.")
    are_distances = bool(options.distance or turned == {True})
    low, high = _scale(-values if are_distances else values, options)
    values = (values + (low + high) * are_distances - low) / (high - low)
    return Answers(pairs, values, counts, by, None, (low, high), are_distances)


def _places(test: Judgments, stimuli: Sequence[Stimulus]) -> Ints:
    """Each judged item's row among the stimuli, or -1."""
    ids, words = [each.id for each in stimuli], [each.word for each in stimuli]
    filled = np.broadcast_to(1.0, (1, len(ids), len(ids)))
    matched = MatchedRows(
        SimilarityMatrix("the stimuli", ids, filled, words), test.ids, test.labels
    )
    matched.report(test.name)
    if lost := [test.ids[at] for at in np.flatnonzero(~matched.known).tolist()]:
        warn(
            f"{test.name}: these are not among the stimuli, so their judgments were not used: "
            f"{listing(lost)}. To use them, add them to the stimuli."
        )
    return np.array([rows[0] if rows else -1 for rows in matched.rows])


def _of_triplets(test: Triplets, places: Ints) -> tuple[Ints, Floats, Ints, Ints]:
    """For each pair of each trial: its items, whether it was put together, the rater, the trial."""
    pairs = places[test.pairs]
    kept = np.flatnonzero((pairs >= 0).all(axis=(1, 2)) & (np.ptp(pairs, axis=2) > 0).all(axis=1))
    trials, choices = np.repeat(kept, pairs.shape[1]), np.tile(np.eye(pairs.shape[1])[0], len(kept))
    return pairs[kept].reshape(-1, 2), choices, test.answered_by[trials], trials


def _of_ratings(test: Similarities, places: Ints) -> tuple[Ints, Floats, Ints, Floats]:
    """For each rating: its items, its value, the rater, and how many people it stands for."""
    pairs, given = places[test.pairs], np.isfinite(test.ratings)
    highest, lowest = (end.reduce(test.ratings, axis=0) for end in (np.fmax, np.fmin))
    constant = (highest == lowest) & (given.sum(axis=0) >= _ANSWERS_TO_JUDGE)
    if constant.all():
        raise ConnoteError(
            f"{test.name}: each rater gave one answer throughout. Check the file, and that the "
            "right column was read (`column`)."
        )
    if constant.any():
        warn(f"{test.name}: dropped {counted(constant.sum(), 'rater')} with one answer throughout.")
    known = (pairs >= 0).all(axis=1)
    if selves := (known & (pairs[:, 0] == pairs[:, 1])).sum():
        warn(f"{test.name}: left out {counted(selves, 'pair')} of a stimulus with itself.")
    rows, raters = np.nonzero(given & ~constant & (known & (pairs[:, 0] != pairs[:, 1]))[:, None])
    counts = np.ones(len(rows)) if test.counts is None else test.counts[rows, raters].astype(float)
    return pairs[rows], test.ratings[rows, raters], raters, counts


def _scale(given: Floats, options: ReadingOptions) -> tuple[float, float]:
    """The ends of the raters' scale: as stated, or else the round numbers just past the ratings."""
    if options.scale is not None:
        return options.scale[0], options.scale[1]
    if not np.ptp(given):
        raise ConnoteError("The ratings are all one value, so give their `scale`, as in 1,7.")
    step = min(10 ** np.floor(np.log10(np.abs(given).max()) + 1 - 1e-9), 1)
    low, high = step * np.floor(given.min() / step) + 0.0, step * np.ceil(given.max() / step)
    warn(
        f"Took the ratings' scale to run from {low:g} to {high:g}, and kept the predictions within "
        "it. To say what it was, give `scale`."
    )
    return float(low), float(high)
