"""What MTurk, Qualtrics, jsPsych and PsychoPy export, reshaped as a plain long table.

Only who answered, the items and the rating are taken, so addresses and the like go no further.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from connote.errors import ConnoteError
from connote.io.tables import Table, roles
from connote.io.tables.delimited import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.exports.answers import Answer
from connote.judgments.readers.exports.mturk import read_mturk
from connote.judgments.readers.exports.surveys import is_qualtrics, read_survey
from connote.judgments.readers.exports.trials import read_jspsych, read_psychopy
from connote.judgments.readers.questions import pair_in

_Reader = Callable[[Table, ReadingOptions], Iterable[Answer]]


def _recognise(table: Table) -> tuple[str, _Reader] | None:
    """What kind of export a table is, if any, and the reader of that kind."""
    names = set(table.names)
    if "workerid" in names and table.columns(roles.MTURK_ANSWER):
        return "an MTurk batch", read_mturk
    if is_qualtrics(table):
        return "a Qualtrics export", read_survey
    if {"trial_type", "trial_index"} <= names:
        return "a jsPsych file", read_jspsych
    if any(name.endswith((".thisn", "psychopyversion")) for name in names):
        return "a PsychoPy file", read_psychopy
    if _are_pairs(names) and not table.columns(roles.PAIR_ITEM):
        return "a row for each person", read_survey
    return None


def _are_pairs(names: set[str]) -> bool:
    """Whether most columns are named like otter_seal, for items that recur on both sides."""
    pairs = list(filter(None, map(pair_in, names))) if len(names) < 20_000 else []
    firsts, seconds = ({pair[i] for pair in pairs} for i in (0, 1))
    recur = bool(firsts & seconds) and len(firsts | seconds) <= len(pairs) + 1
    return recur and len(pairs) >= max(3, 0.6 * len(names))


def reshaped(table: Table, options: ReadingOptions) -> Table | None:
    """An export's answers as a long table; or None, for any other table."""
    table = table.below_titles(3)
    if not (recognised := _recognise(table)):
        return None
    export, read = recognised
    answers = list(read(table, options))
    if len({len(answer.items) for answer in answers}) != 1:
        raise ConnoteError(
            f"{table}: no trial has its items and a rating. Check `item_columns` and `column`."
        )
    if len(answers[0].items) == 2:
        header = ["participant", "word1", "word2", "rating"]
        cells = ([a.rater, *a.items, a.rating] for a in answers)
    else:
        header = ["participant", "item", "feature", "rating"]
        feature = table.path.parent.name if table.path else table.stem
        cells = ([a.rater or table.name, *a.items, a.feature or feature, a.rating] for a in answers)
    body = map(Row, (answer.line for answer in answers), cells)
    return replace(table.with_header(header).with_body(body), export=export)
