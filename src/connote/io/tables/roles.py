"""What a table's columns are for, and the headers by which each is known.

Several roles may have one name, since each kind of table has its own habits: "label" heads the
items of a table of ratings, but not those of a table of categories.
"""

import re
from collections.abc import Sequence


class Role:
    """What a column is for, as in `Role("age", "age|aoa", "years")`.

    Each of `headers` is a regular expression for a whole header in lower case. Columns that fit an
    earlier one are preferred. With none, the header is the role's name.
    """

    def __init__(self, name: str, *headers: str) -> None:
        self.name = name
        self._patterns = [re.compile(header, re.DOTALL) for header in headers or [name]]

    def fits(self, name: str) -> bool:
        """Whether a column of this name has the role."""
        return bool(self.columns([name]))

    def columns(self, header: Sequence[str]) -> list[int]:
        """The places in a header that have the role, the likeliest first."""
        names = [name.casefold() for name in header]
        return [i for p in self._patterns for i, name in enumerate(names) if p.fullmatch(name)]


def _with_word(words: str) -> str:
    """A pattern for a header that has one of some words in it, as 'mean_rt' has 'rt'."""
    return rf"(.*[\W_])?({words})([\W_].*)?"


_NUMBERED_RATER = r"(rater|participant|subject|subj|sub|judge|pp|vp|[rsp])?[ _.-]*\d+"
_RATERS = (
    "vp|versuchsperson|proband|teilnehmer|rater|participant|subject|subj|sub|worker|annotator"
    "|judge|pp|pid|respondent|workerid|responseid|participantid|subjectid|raterid"
)
_DISTANCES = "distance|dist|dissimilarity|dissim"
_RATINGS = (
    f"{_DISTANCES}|ähnlichkeit|bewertung|similarity|sim|relatedness|score|rating|judgment|judgement"
    "|response|human|mean|average|avg|value|gold|simlex999|slider|resp|answer"
)

# Any table of ratings. RATER says who answered, whereas ONE_RATER holds one person's answers.
RATER = Role("rater", rf"(?!{_NUMBERED_RATER}\Z){_with_word(_RATERS)}")
ONE_RATER = Role("rating", _NUMBERED_RATER)
RATING = Role("rating", rf"(?=.)[\W_]*(({_RATINGS})([\W_]+|\Z))*")  # those words, and no others
DISTANCE = Role("rating", _with_word(_DISTANCES))
BOOKKEEPING = Role("other", _with_word("rt|time|duration|trial|block|index|order|id|unnamed|sd"))

# Ratings of pairs, and tables with a row for each trial.
PAIR_ITEM = Role(
    "item",
    r"(word|wort|item|stim(ulus)?|concept|object|term|var|w)[ _.-]*([12ab]|left|right)"
    r"|(first|second|left|right)([ _.-]*(word|item|stim(ulus)?))?",
)
PAIR = Role("pair")
TRIAL_ITEMS = Role("item", "word|item|stimulus|pair")
PHASE = Role("phase", "task|phase|block|(trial_|test_)?part")
LEFT_OUT = Role("phase", "(is.?)?(practice|training|excluded?)")
PRACTICE_LOOP = Role("phase", r".*prac.*\.thisn")  # PsychoPy's, which numbers its own trials
ASSIGNMENT_STATUS = Role("phase", "assignmentstatus")  # MTurk's
RESPONSE_STATUS = Role("phase", "status")  # Qualtrics's

# Ratings of single items.
_ITEMS = "item", "word", "wort", "stimulus", "stim", "object", "concept", "noun", "row", "name"
RATED_ITEM = Role("item", *_ITEMS, "label")
FEATURE = Role("feature", "feature", "dimension", "attribute", "property", "scale")

# Categories, and multiple-choice questions.
MEMBER = Role("item", "word", "item", "concept", "noun", "exemplar", "stimulus", "id")
CATEGORY = Role("category", "category", "class", "group", "cluster")
TARGET = Role("target", "target|question|word|stem|prompt|cue")
ANSWER = Role("answer", "answer|correct|key|synonym|correct[ _]answer")
OPTION = Role("option", r"(choice|option|alternative|distractor|foil|candidate)[ _.-]*\w?\d?|[a-h]")

# Word intrusion. MTurk puts "Input." before the columns that it was given.
SET = Role("set", r"(input\.)?set")
SET_WORD = Role("word", r"word\d+")
CHOSEN = Role("answer", "answer|response|choice|chosen")
MTURK_ANSWER = Role("answer", r"answer\..*")
VOTER = Role("rater", "rater", "participant", "subject", "workerid", "worker")

# Lists of stimuli, and of features.
STIMULUS_ID = Role("id", "id", "item", "items", "stimulus", "stimuli")
STIMULUS_WORD = Role("word", "word", "words", "label", "name", "phrase", "phrases")
CONDITION = Role("category", "category|condition")
IMAGE = Role("image", "images?")
FEATURE_NAME = Role("feature", r"[\W_]*(feature|name|dimension|scale)[\W_]*")

# Vectors.
VECTOR_WORD = Role("word", "words?|token|term|item|vocab(ulary)?|labels?")
NO_DIMENSION = Role("id", r"((word|token).?)?(id|index|rank|count|freq(uency)?)|__index_level_\d__")
