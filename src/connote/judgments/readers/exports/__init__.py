"""What MTurk, Qualtrics, Gorilla, jsPsych and PsychoPy export, reshaped as a plain long table."""

import re
from collections.abc import Callable
from dataclasses import replace

from connote.io.tables import Table, roles
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.design.items import names_pairs
from connote.judgments.readers.exports.gorilla import is_gorilla, read_gorilla
from connote.judgments.readers.exports.jspsych import is_jspsych, read_jspsych
from connote.judgments.readers.exports.mturk import Choose, is_mturk, read_mturk
from connote.judgments.readers.exports.surveys import is_qualtrics, read_survey
from connote.judgments.readers.exports.trials import from_trials
from connote.judgments.readers.questions import pair_in

_Reader = Callable[[Table, ReadingOptions], Table]

_OF_PSYCHOPY = re.compile(r".*\.thisn|.*psychopyversion|framerate")
_PSYCHOPY_ANSWER = roles.Role("rating", r".*\.(response|keys|rating|clicked_name)")


def _read_psychopy(table: Table, options: ReadingOptions) -> Table:
    """The answer is a component's `response` or `keys`."""
    return from_trials(table, _PSYCHOPY_ANSWER, options)


def recognise(table: Table) -> tuple[str, _Reader] | None:
    """What kind of export a table is, if any, and the reader of that kind."""
    names = set(table.names)
    if is_mturk(table):
        return "an MTurk batch", read_mturk
    if is_qualtrics(table):
        return "a Qualtrics export", read_survey
    if is_gorilla(table):
        return "a Gorilla export", read_gorilla
    if is_jspsych(table):
        return "a jsPsych file", read_jspsych
    if any(map(_OF_PSYCHOPY.fullmatch, names)):
        return "a PsychoPy file", _read_psychopy
    if _name_pairs(names) and not names_pairs(table):
        return "a row for each person", read_survey
    return None


def _name_pairs(names: set[str]) -> bool:
    """Whether the columns are named for pairs, perhaps with a word before or after each."""
    for affix in ("^$", r"^[^\W_]+[_.]", r"[_.][^\W_]+$"):
        if _are_pairs({re.sub(affix, "", name) for name in names}):
            return True
    return False


def _are_pairs(names: set[str]) -> bool:
    """Whether most columns are named like otter_seal, for items that recur on both sides."""
    pairs = list(filter(None, map(pair_in, names))) if len(names) < 20_000 else []
    firsts, seconds = ({pair[i] for pair in pairs} for i in (0, 1))
    recur = bool(firsts & seconds) and len(firsts | seconds) <= len(pairs) + 1
    return recur and len(pairs) >= max(3, 0.6 * len(names))


def reshaped(table: Table, options: ReadingOptions, choose: Choose | None = None) -> Table:
    """An export's answers as a long table, whose column of ratings is stated.

    `choose` picks among the trials of an MTurk batch, once each has a row.
    """
    if not (recognised := recognise(table)):
        return table
    export, read = recognised
    answers = read_mturk(table, options, choose) if is_mturk(table) else read(table, options)
    return replace(answers, export=export)
