"""What a table's columns are for, and the headers by which each is known.

Several roles may have one name, since each kind of table has its own habits: "label" heads the
items of a table of ratings, but not those of a table of categories.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

_PREFIX = re.compile(r"(?i)^(input\.|answer\.|spreadsheet[:.][ .]?)(?=.)")  # MTurk's, Gorilla's
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(4096)
def spellings(header: str) -> tuple[str, ...]:
    """A header in lower case: as it is, less an export's prefix, and with its words apart."""
    bare = _PREFIX.sub("", header)
    return tuple(dict.fromkeys(map(str.casefold, (header, bare, _HUMP.sub(" ", bare)))))


class Role:
    """What a column is for, as in `Role("age", "age|aoa", "years")`.

    Each of `headers` is a regular expression for a whole header in lower case. Columns that fit an
    earlier one are preferred. With none, the header is the role's name. A user who states a role
    calls it by `name`.
    """

    def __init__(self, name: str, *headers: str) -> None:
        self.name = name
        self._patterns = [re.compile(header, re.DOTALL) for header in headers or [name]]

    def fits(self, name: str) -> bool:
        """Whether a column of this name has the role."""
        return bool(self.columns([name]))

    def columns(self, header: Sequence[str]) -> list[int]:
        """The places in a header that have the role, the likeliest first."""
        names = list(enumerate(map(spellings, header)))
        fitting = (i for p in self._patterns for i, name in names if any(map(p.fullmatch, name)))
        return list(dict.fromkeys(fitting))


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

_TRAITS = (
    "sex|gender|geschlecht|age|alter|hand|handedness|language|lang|native|country|nationality"
    "|ethnicity|race|education|major|vision|device|browser|os|platform|monitor|viewport"
)
_IDS = "id|ids|code|nr|no|num|number|name|key|uid|uuid|pid|initials|private|public|prolific|mturk"
_TIMES = (
    "rt|rts|time|times|timer|timestamp|date|datetime|duration|latency|onset|offset|elapsed|started"
    "|stopped|ms|msec|seconds|zeit|datum"
)

# Any table of ratings. RATER says who answered, whereas ONE_RATER holds one person's answers.
RATER = Role("rater", rf"(?!{_NUMBERED_RATER}\Z){_with_word(_RATERS)}")
PLAINLY_RATER = Role(  # with no other word, as participant_sex has
    "rater",
    rf"(({_RATERS}|{_IDS})([\W_]*|\Z)){{1,4}}",
    rf"({_RATERS})[\W_]*(index|idx|label|hash|token|alias)",
)
IDENTIFIER = Role(
    "id", rf".*id|{_with_word(f'{_IDS}|user|username|person|who|ppt|ss|participation|email')}"
)
TRAIT = Role("trait", _with_word(_TRAITS))
ONE_RATER = Role("one rater", _NUMBERED_RATER)
RATING = Role("rating", rf"(?=.)[\W_]*(({_RATINGS})([\W_]+|\Z))*")  # those words, and no others
OF_SIMILARITY = Role("similar", _with_word("sim"), r".*(simil|alike|liken|related|hnlich|sembl).*")
OF_RATINGS = Role("rated", _with_word("ratings?|rated|judge?|judge?ments?|urteil|likert|humans?"))
OTHER_MEASURE = Role(
    "measure", _with_word("conf|confiden[ct]e?|certain(ty)?|sure|familiar(ity)?|acc|accuracy")
)
DISTANCE = Role("distance", _with_word(_DISTANCES))
SPREAD = Role(
    "spread",
    _with_word("sd|std|stdev|stddev|se|sem|nobs|variance|ci"),
    r"(.*[\W_])?n|n[\W_]*(ratings|raters|obs|responses|participants|subjects)",
)
BOOKKEEPING = Role("other", _with_word(f"{_TIMES}|trial|block|index|order|id|unnamed|sd"))
TIMING = Role(
    "timing",
    _with_word(f"{_TIMES}|index|order|unnamed|this[a-z]*|ran|node|version|framerate"),
    r"((trial|item|pair|row|hit|assignment|event)[\W_]*(n|no|nr|num|number|id|count)?)?",
)
ITEM_FACT = Role(
    "fact",
    _with_word("pos|category|cat|class|domain|freq|frequency|length|side|position|order|correct"),
)

# Ratings of pairs, and tables with a row for each trial.
PAIR_ITEM = Role(
    "one of a pair",
    r"(word|wort|item|stim(ulus)?|concept|object|term|var|w)[ _.-]*([12ab]|left|right)"
    r"|(first|second|left|right)([ _.-]*(word|item|stim(ulus)?))?",
)
OF_ITEMS = Role(
    "any item",
    _with_word(
        "words?|wort|items?|stim|stimulus|concept|object|obj|term|w|pic|picture|image|img|photo"
        "|noun|verb"
    ),
)
PAIR = Role("pair")
TRIAL_ITEMS = Role("item", "word", "item", "stimulus|pair")
PHASE = Role("phase", "task|phase|block|(trial_|test_)?part")
OF_DESIGN = Role(
    "design",
    _with_word("task|phase|part|stage|condition|cond|type|question|instructions?|status|display"),
)
OF_BLOCKS = Role("block", _with_word("block|run|session|list|round|rep|repetition|batch|set|page"))
LEFT_OUT = Role(
    "practice",
    r"(is.?)?(practice|practise|prac|training|warm.?up|catch|excluded?)"
    r"([ _.-]?(trial|block|flag))?",
)
PRACTICE_LOOP = Role(  # PsychoPy's, which numbers its own trials
    "loop", r".*(prac|training|warm.?up|(ü|ue)bung).*\.thisn"
)
TRIAL_NUMBER = Role("trial", r"trial[\W_]*(n|no|nr|num|number|index)?")
ASSIGNMENT_STATUS = Role("status", "assignmentstatus")  # MTurk's
RESPONSE_STATUS = Role("status", "status", "distribution ?channel")  # Qualtrics's

# Triplets.
ANCHOR = Role(
    "target",
    r"(target|anchor|reference|ref|probe|cue|query|standard|sample|head)"
    r"([ _.-]*(word|item|stim(ulus)?|image|img|object|name))?",
)
ODD_ONE = Role("odd", r"odd([ _.-]*(one|word|item))?([ _.-]*out)?|ooo|oddball|outlier")
CHOICE = Role(
    "choice",
    r"(choice|chosen|selected|selection|picked|pick|winner|positive|closer)"
    r"([ _.-]*(word|item|stim(ulus)?|image|img|object|name|index|position|pos))?",
    "response|resp|button([ _]pressed)?|.*[.](keys|response|clicked_name)",
    "answer|label|key",
)
NOT_CHOSEN = Role("other", "(loser|negative|unchosen|not.?chosen|farther|other)([ _.-].*)?")

# Ratings of single items.
_ITEMS = "items?", "words?", "wort", "stimulus", "stim", "object", "concept", "noun", "row", "name"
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
MTURK_ANSWER = Role("an answer", r"answer\..*")

# Lists of stimuli, and of features.
STIMULUS_ID = Role("id", "id", "item", "items", "stimulus", "stimuli")
STIMULUS_WORD = Role("word", "word", "words", "label", "name", "phrase", "phrases")
CONDITION = Role("category", "category|condition")
IMAGE = Role("image", "images?")
FEATURE_NAME = Role("feature", r"[\W_]*(feature|name|dimension|scale)[\W_]*")

# Vectors.
VECTOR_WORD = Role("word", "words?|token|term|item|vocab(ulary)?|labels?")
NO_DIMENSION = Role("id", r"((word|token).?)?(id|index|rank|count|freq(uency)?)|__index_level_\d__")
