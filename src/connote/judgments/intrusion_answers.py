"""Word-intrusion sets as they were exported, and people's answers to them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from connote.errors import ConnoteError, counted, listing, suggest, warn
from connote.io.tables import Row, Table, read_rows, unquoted
from connote.judgments.kinds import JudgmentKind
from connote.judgments.options import ReadingOptions

_ANSWER_NAMES = ("answer", "response", "choice", "chosen")
_RATER_NAMES = ("rater", "participant", "subject", "workerid", "worker")


@dataclass(frozen=True)
class IntrusionSet:
    """Six words, of which five are a dimension's top words."""

    space: str
    words: list[str]
    intruder: str


@dataclass(frozen=True)
class IntrusionVotes:
    """Sets by their ids, and the words that people chose in each."""

    name: str
    sets: dict[str, IntrusionSet]
    votes: dict[str, list[str]]
    credit: str = ""
    ids: ClassVar[Sequence[str]] = ()
    labels: ClassVar[Sequence[str]] = ()

    def sizes(self) -> dict[str, int]:
        """What there is to score."""
        return {"sets": len(self.sets)}


def gather_votes(name: str, records: Iterable[Mapping[str, str]]) -> IntrusionVotes:
    """From answers that each carry their whole set. A person's first answer to a set counts."""
    sets: dict[str, IntrusionSet] = {}
    votes: dict[str, dict[str, str]] = defaultdict(dict)
    for record in records:
        words = [record[f"word{i}"] for i in range(1, 7)]
        found = IntrusionSet(record["space"], words, record["intruder"])
        if sets.setdefault(record["set"], found) != found:
            raise ConnoteError(
                f"{name}: set {record['set']} differs between answers. Keep each task's apart."
            )
        votes[record["set"]].setdefault(record["participant"], record["answer"])
    return IntrusionVotes(name, sets, {key: [*chosen.values()] for key, chosen in votes.items()})


def _table(path: Path) -> tuple[list[str], list[Row]]:
    """A table's column names and its rows, from the first row that has a `set` column."""
    rows = read_rows(path)
    for at, row in enumerate(rows[:4]):
        names = [cell.casefold().removeprefix("input.") for cell in row.cells]
        if "set" in names:
            return names, rows[at + 1 :]
    raise ConnoteError(f"{path} has no column `set`. {suggest('set', rows[0].cells)}")


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold()


def read_sets(path: Path) -> dict[str, IntrusionSet]:
    """The sets in a file that `connote intruders` wrote, by their ids."""
    names, rows = _table(path)
    words = [i for i, name in enumerate(names) if re.fullmatch(r"word\d+", name)]
    if not words or not {"space", "intruder"} <= set(names):
        raise ConnoteError(
            f"{path} needs the columns space, word1 to word6 and intruder. Give the file that "
            "`connote intruders` wrote, and then the answers."
        )
    sets: dict[str, IntrusionSet] = {}
    for row in rows:
        cells = dict(zip(names, map(unquoted, row.cells), strict=True))
        found = IntrusionSet(cells["space"], [cells[names[i]] for i in words], cells["intruder"])
        if sets.setdefault(cells["set"], found) != found or found.intruder not in found.words:
            raise ConnoteError(
                f"{path}, line {row.line}: set {cells['set']} is given twice, or lacks its "
                "intruder. Use the file as `connote intruders` wrote it."
            )
    return sets


def read_answers(path: Path, sets: dict[str, IntrusionSet]) -> dict[str, list[str]]:
    """The words chosen in each set. An answer is a word, or its column, as in `word3`."""
    names, rows = _table(path)
    columns = [i for i, name in enumerate(names) if name in _ANSWER_NAMES]
    columns = columns or [i for i, name in enumerate(names) if name.startswith("answer.")]
    if len(columns) != 1:
        raise ConnoteError(f"{path} needs one column headed `answer`. It has: {listing(names)}.")
    rater = next((names.index(name) for name in _RATER_NAMES if name in names), None)
    votes: dict[str, dict[object, str]] = defaultdict(dict)
    unused = 0
    for row in rows:
        cells = dict(zip(names, row.cells, strict=True))
        key, answer = cells["set"], unquoted(row.cells[columns[0]])
        voter = row.line if rater is None else row.cells[rater]
        if key not in sets:
            raise ConnoteError(f"{path}, line {row.line}: there is no set {key!r}. Check the sets.")
        if not answer or cells.get("assignmentstatus") == "Rejected" or voter in votes[key]:
            unused += 1
            continue
        words = sets[key].words
        meant = {f"word{i}": word for i, word in enumerate(words, 1)}
        meant |= {_folded(word): word for word in words} | {word: word for word in words}
        if (word := meant.get(answer, meant.get(_folded(answer)))) is None:
            raise ConnoteError(
                f"{path}, line {row.line}: {answer!r} is not in set {key} ({listing(words)}). "
                "Give the word that was chosen, or its column, as in word3."
            )
        votes[key][voter] = word
    if unused:
        warn(f"{path}: left out {counted(unused, 'answer')}: blank, rejected, or a rater's second.")
    return {key: list(chosen.values()) for key, chosen in votes.items() if chosen}


def _read(
    name: str, tables: Iterable[Table], options: ReadingOptions, credit: str
) -> IntrusionVotes:
    return gather_votes(
        name, (dict(zip(t.header, r.cells, strict=True)) for t in tables for r in t.body)
    )


KIND = JudgmentKind("intrusion", IntrusionVotes, lambda table: "intruder" in table.header, _read)
