"""What MTurk, Qualtrics, jsPsych and PsychoPy export, reshaped as a plain long table.

Only who answered, the items and the rating are taken, so addresses and the like go no further.
"""

from pathlib import Path

from connote.errors import ConnoteError
from connote.io.tables import Row
from connote.judgments.options import ReadingOptions
from connote.judgments.readers import columns
from connote.judgments.readers.exports.answers import Answer
from connote.judgments.readers.exports.mturk import read_mturk
from connote.judgments.readers.exports.surveys import is_qualtrics, read_survey
from connote.judgments.readers.exports.trials import read_jspsych, read_psychopy
from connote.judgments.readers.questions import pair_in
from connote.judgments.readers.rows import header_at


def reshaped(rows: list[Row], path: Path, coding: ReadingOptions) -> tuple[str, list[Row]] | None:
    """The kind of export and its answers as a long table; or None, for any other table."""
    at = header_at(rows)
    names = {cell.casefold() for cell in rows[at].cells}
    pairs = [pair for name in names if (pair := pair_in(name))] if len(names) < 20_000 else []
    words = [word for pair in pairs for word in pair]
    recurring = (
        len(pairs) >= max(3, 0.6 * len(names))
        and {p[0] for p in pairs} & {p[1] for p in pairs}
        and len({*words}) <= len(pairs) + 1
    )
    readers = {
        "an MTurk batch": (
            "workerid" in names and any(n.startswith("answer.") for n in names),
            read_mturk,
        ),
        "a Qualtrics export": (is_qualtrics(rows, at), read_survey),
        "a jsPsych file": ({"trial_type", "trial_index"} <= names, read_jspsych),
        "a PsychoPy file": (
            any(n.endswith((".thisn", "psychopyversion")) for n in names),
            read_psychopy,
        ),
        "a row for each person": (
            recurring and not columns.item_columns(rows[at].cells),
            read_survey,
        ),
    }
    for kind, (found, read) in readers.items():
        if found:
            return kind, _long(list(read(rows, at, path, coding)), path)
    return None


def _long(answers: list[Answer], path: Path) -> list[Row]:
    if not answers or len({len(answer.items) for answer in answers}) > 1:
        raise ConnoteError(
            f"{path}: no trial has its items and a rating. Check --item-columns and --column."
        )
    if len(answers[0].items) == 2:
        body = [Row(a.line, [a.rater, *a.items, a.rating]) for a in answers]
        return [Row(0, ["participant", "word1", "word2", "rating"]), *body]
    body = [
        Row(a.line, [a.rater or path.name, *a.items, a.feature or path.parent.name, a.rating])
        for a in answers
    ]
    return [Row(0, ["participant", "item", "feature", "rating"]), *body]
