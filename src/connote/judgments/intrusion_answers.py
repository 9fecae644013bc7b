"""Word-intrusion sets as they were exported, and people's answers to them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from connote.errors import ConnoteError, counted, listing, suggest, warn
from connote.io.tables import Table, read_table, roles, unquoted
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions


@dataclass(frozen=True)
class IntrusionSet:
    """Six words, of which five are a dimension's top words."""

    space: str
    words: list[str]
    intruder: str


@dataclass(frozen=True)
class IntrusionVotes:
    """Sets by their ids, and the words that people chose in each. It has no items to look up."""

    name: str
    sets: dict[str, IntrusionSet]
    votes: dict[str, list[str]]
    credit: str = ""
    ids: ClassVar[Sequence[str]] = ()
    labels: ClassVar[Sequence[str]] = ()

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"sets": len(self.sets)}


def _holds_votes(table: Table) -> bool:
    """Whether a table holds the answers that a page for this task saved."""
    return any(table.record(row).get("task") == "intrusion" for row in table.body[:1])


def _read(name: str, tables: Iterable[Table], _: ReadingOptions, credit: str) -> IntrusionVotes:
    """From answers that each carry their whole set. A person's first answer to a set counts."""
    sets: dict[str, IntrusionSet] = {}
    votes: dict[str, dict[str, str]] = defaultdict(dict)
    for record in (table.record(row) for table in tables for row in table.body):
        words = [record[f"word{i}"] for i in range(1, 7)]
        shown = IntrusionSet(record["space"], words, record["intruder"])
        if sets.setdefault(record["set"], shown) != shown:
            raise ConnoteError(
                f"{name}: set {record['set']} differs between answers. Keep each task's apart."
            )
        votes[record["set"]].setdefault(record["participant"], record["answer"])
    return IntrusionVotes(name, sets, {key: [*v.values()] for key, v in votes.items()}, credit)


KIND = JudgmentKind("intrusion", IntrusionVotes, _holds_votes, _read)


def _table_of_sets(path: Path) -> Table:
    """A table with a column of sets, its names in lower case and less MTurk's "Input."."""
    table = read_table(path)
    if not (headed := table.headed_by(roles.SET)):
        raise ConnoteError(f"{path} has no column 'set'. {suggest('set', table.header)}")
    return headed.with_header(name.removeprefix("input.") for name in headed.names)


def _folded(word: str) -> str:
    """A word without regard to case, or to how its accents are encoded."""
    return unicodedata.normalize("NFC", word).casefold()


def read_sets(path: Path) -> dict[str, IntrusionSet]:
    """The sets in a file that `connote.intruders` wrote, by their ids."""
    table = _table_of_sets(path)
    words = table.names_of(table.columns(roles.SET_WORD))
    if not words or not {"space", "intruder"} <= set(table.header):
        raise ConnoteError(
            f"{path} needs the columns space, word1 to word6 and intruder. Give the file that "
            "`connote.intruders` wrote, and then the answers."
        )
    sets: dict[str, IntrusionSet] = {}
    for row in table.body:
        cells = {name: unquoted(cell) for name, cell in table.record(row).items()}
        shown = IntrusionSet(cells["space"], [cells[name] for name in words], cells["intruder"])
        if sets.setdefault(cells["set"], shown) != shown or shown.intruder not in shown.words:
            raise ConnoteError(
                f"{table.at(row)}: set {cells['set']} is given twice, or lacks its intruder. Use "
                "the file as `connote.intruders` wrote it."
            )
    return sets


def read_answers(path: Path, sets: dict[str, IntrusionSet]) -> dict[str, list[str]]:
    """The words chosen in each set. An answer is a word, or its column, as in word3."""
    table = _table_of_sets(path)
    if len(columns := table.columns(roles.CHOSEN) or table.columns(roles.MTURK_ANSWER)) != 1:
        names = listing(table.header)
        raise ConnoteError(f"{path} needs one column headed 'answer'. It has: {names}.")
    raters = table.columns(roles.VOTER)
    votes: dict[str, dict[object, str]] = defaultdict(dict)
    unused = 0
    for row in table.body:
        cells = table.record(row)
        key, answer = cells["set"], unquoted(row.cells[columns[0]])
        voter = row.cells[raters[0]] if raters else row.line
        if key not in sets:
            raise ConnoteError(f"{table.at(row)}: there is no set {key!r}. Check the sets.")
        if not answer or cells.get("assignmentstatus") == "Rejected" or voter in votes[key]:
            unused += 1
            continue
        words = sets[key].words
        meant = {f"word{i}": word for i, word in enumerate(words, 1)}
        meant |= {_folded(word): word for word in words} | {word: word for word in words}
        if (word := meant.get(answer, meant.get(_folded(answer)))) is None:
            raise ConnoteError(
                f"{table.at(row)}: {answer!r} is not in set {key} ({listing(words)}). Give the "
                "word that was chosen, or its column, as in word3."
            )
        votes[key][voter] = word
    if unused:
        warn(f"{path}: left out {counted(unused, 'answer')}: blank, rejected, or a rater's second.")
    return {key: list(chosen.values()) for key, chosen in votes.items() if chosen}
