"""Choices among three items: the odd one out, or which of two is more like a target."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from connote.compute.arrays import Ints
from connote.errors import ConnoteError
from connote.io.tables import Table
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.matrices import as_matrix
from connote.judgments.readers.triplet_lists import Trials, holds_triplets, read_triplets
from connote.judgments.readers.triplet_places import check_for_target


@dataclass(frozen=True)
class Triplets:
    """A row of `trials` for each answer, as three places in `ids`.

    The first two are the items that the person put together, and the third is the one left out.
    With `has_target`, the first was given, and the person chose between the other two.
    `answered_by` has each trial's place in `raters`, who may be workers' ids, and so never go into
    a result.
    """

    name: str
    ids: list[str]
    trials: Ints
    has_target: bool
    answered_by: Ints
    raters: list[str]
    credit: str = ""
    words: Sequence[str] = ()

    @property
    def labels(self) -> list[str]:
        """The items' words, which are their ids unless `words` are given."""
        return list(self.words or self.ids)

    @property
    def pairs(self) -> Ints:
        """Trials by the pairs that could be put together by 2 items. The chosen pair is first."""
        return self.trials[:, [[0, 1], [0, 2]] if self.has_target else [[0, 1], [0, 2], [1, 2]]]

    @property
    def chance(self) -> float:
        """The share of trials in which a guess agrees with the person."""
        return 1 / 2 if self.has_target else 1 / 3

    def questions(self) -> tuple[Ints, Ints]:
        """For each trial: a number that those with the same question share, and the answer.

        The answer is the place of the item that was left out, among those on offer in `ids`' order.
        """
        offered = np.sort(self.trials[:, int(self.has_target) :])
        asked = np.column_stack([self.trials[:, : int(self.has_target)], offered])
        numbers = np.unique(asked, axis=0, return_inverse=True)[1].ravel()
        return numbers, (offered == self.trials[:, 2:]).argmax(axis=1)

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        raters = {"raters": len(self.raters)} if self.raters[1:] else {}
        return {"items": len(self.ids), "trials": len(self.trials), **raters}


def gather_triplets(name: str, files: Sequence[tuple[str, Trials]], credit: str = "") -> Triplets:
    """Join the trials of some files, each with its name. Letter case does not matter."""
    if len({trials.has_target for _, trials in files}) > 1:
        raise ConnoteError(
            f"{name}: some files have a target, and others do not. Give each task its own `on`."
        )
    words = [word for _, trials in files for triplet in trials.triplets for word in triplet]
    if not words:
        raise ConnoteError(f"{name} holds no usable choice. Check the file.")
    keys = {word: unicodedata.normalize("NFC", word).lower() for word in dict.fromkeys(words)}
    first = {key: word for word, key in reversed(keys.items())}
    places = {key: i for i, key in enumerate(dict.fromkeys(keys.values()))}
    people = [(n, who) for n, (_, trials) in enumerate(files) for who in trials.raters]
    raters = {person: i for i, person in enumerate(dict.fromkeys(people))}
    return Triplets(
        name,
        [first[key] for key in places],
        np.array([places[keys[word]] for word in words]).reshape(-1, 3),
        files[0][1].has_target,
        np.array([raters[person] for person in people]),
        [f"{files[n][0] if files[1:] else ''} {who}".strip() for n, who in raters],
        credit,
    )


def _read(name: str, tables: Iterable[Table], options: ReadingOptions, credit: str) -> Triplets:
    """Read a file, or one for each person."""
    files, picks = [], Counter[str]()
    for table in tables:
        files.append((table.name, trials := read_triplets(table, options)))
        table.account.layout = ": ".join(filter(None, [table.export, trials.layout]))
        picks.update(trials.picks)
    check_for_target(name, table, picks, trials.by_number, options)
    return gather_triplets(name, files, credit)


def _holds_triplets(table: Table) -> bool:
    """Whether a table holds such choices, and is no matrix of items called word1, word2, word3."""
    return holds_triplets(table) and not as_matrix(table)


KIND = JudgmentKind("triplets", Triplets, _holds_triplets, _read)
