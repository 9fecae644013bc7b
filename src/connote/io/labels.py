"""From a stimulus's label, such as `img/sea_lion_01b.jpg` or `run-v`, to its word.

A label loses one kind of mark at a time, in the order of `_MARKS`. Some spellings can only be marks
(`run_VERB`). Others may belong to a word (`vitamin-a`), and are marks only if most of the list has
them. What a vocabulary has as it stands is left alone.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from connote.errors import counted, listing

Known = Callable[[str], bool]

CAPITALS = "capitals"
IMAGE_ENDINGS = "jpe?g|jfif|png|gif|bmp|tiff?|webp|avif|heic|svg|eps|p[bgp]m|pi?ct"
_ENDINGS = f"{IMAGE_ENDINGS}|wav|mp[34]|m4[av]|ogg|opus|flac|aiff?|aac|wm[av]|avi|mov|webm|mpe?g"
_TAGS = {
    "noun": "n|nouns?|nnp?s?|propn",
    "verb": "v|verbs?|vb[dgnpz]?",
    "adjective": "[ajs]|adj|adjectives?|jj[rs]?",
    "adverb": "r|adv|adverbs?|rb[rs]?",
}
_ANY_TAG = "|".join(_TAGS.values())
_LONG_TAG = rf"(?=\w\w)(?i:{_ANY_TAG})"
_LETTER = r"[^\W\d_]"
_TECHNICAL = (
    "img|image|pic|picture|photo|stim|stimulus|item|obj|object|sound|audio|bw|gr[ae]y(scale)?"
    r"|colou?r|resized|cropped|scaled|small|large|final|copy|\d+x\d+|\d+px"
)
_FILE = "file names"


class Label(NamedTuple):
    """What a label says. Whatever it does not say is empty."""

    text: str
    """The label as it was given."""
    word: str
    """Its word, or its words with spaces between them."""
    tag: str = ""
    """What tells its senses apart, as `animal` does in `bat (animal)`."""
    pos: str = ""
    """'noun', 'verb', 'adjective' or 'adverb'."""
    number: int | None = None
    """The 2 of `bat2`: the user's own numbering, which need not be a dictionary's."""
    sense: str = ""
    """A name in WordNet, such as `bat.n.01`."""
    changes: tuple[str, ...] = ()
    """What was set aside to reach the word, such as 'file names'."""

    def changed(self, word: str, change: str) -> "Label":
        """The label with another word, and the change on record."""
        return self._replace(word=word, changes=tuple(dict.fromkeys((*self.changes, change))))


def part_of_speech(tag: str) -> str:
    """'noun' for `n`, `N.`, `NN` or `Noun`, and so on; nothing for any other text."""
    tag = tag.strip(" .").lower()
    return next((name for name, tags in _TAGS.items() if re.fullmatch(tags, tag)), "")


class _Mark:
    """Something that labels carry besides their words, as patterns with a group named `word`.

    The `sure` patterns always hold, and the `likely` ones where most of the list has the mark.
    With `of_files`, only a file's name has it. `tidy` rewrites what is left.
    """

    def __init__(
        self,
        change: str,
        sure: Sequence[str] = (),
        likely: Sequence[str] = (),
        *,
        of_files: bool = False,
        tidy: Callable[[str], str] = str,
    ) -> None:
        self.change, self._of_files, self._tidy = change, of_files, tidy
        self._sure, self._likely = ([*map(re.compile, each)] for each in (sure, likely))

    def _without(self, label: Label, patterns: Iterable[re.Pattern[str]]) -> Label | None:
        """The label less this mark, if it has it."""
        is_plain = label.word.isalpha() and label.word.islower()
        if is_plain or (self._of_files and _FILE not in label.changes):
            return None
        if not (match := next(filter(None, (p.fullmatch(label.word) for p in patterns)), None)):
            return None
        said = {name: text for name, text in match.groupdict().items() if text}
        word, tag = self._tidy(said["word"]).strip(" _"), re.sub("[_.]", " ", said.get("tag", ""))
        if not word:
            return None
        return label.changed(word, self.change)._replace(
            tag=", ".join(filter(None, (tag.strip(), label.tag))),
            pos=part_of_speech(said.get("pos", "verb" if "to" in said else "")) or label.pos,
            number=int(said["number"]) if "number" in said else label.number,
            sense=said.get("sense", label.sense).lower(),
        )

    def removed(self, labels: Sequence[Label], known: Known) -> list[Label]:
        """The labels, of which those that have this mark have lost it."""
        sure = [self._without(label, self._sure) for label in labels]
        either = [s or self._without(x, self._likely) for s, x in zip(sure, labels, strict=True)]
        marked = [label for label, bare in zip(labels, either, strict=True) if bare]
        words = {bare.word.casefold() for bare in either if bare}
        if len(marked) == len(labels) > 2 and len(words) == 1 and self.change == "numbers":
            return list(labels)  # only their numbers tell item1, item2 and item3 apart
        is_habit = len(words) > 1 and len(marked) > len(labels) / 2
        # A large vocabulary has `dog1` by accident. If it has few of the others, that is no word.
        by_accident = is_habit and sum(known(label.word) for label in marked) < len(marked) / 2
        return [
            bare if bare and ((surely and by_accident) or not known(label.word)) else label
            for label, surely, bare in zip(labels, sure, either if is_habit else sure, strict=True)
        ]


def _file_stem(path: str) -> str:
    """A file's name less its folders; or its folder's, if it has only a number, as `owl/1` has."""
    *folders, stem = re.split(r"[/\\]+", unquote(path).rstrip("/\\"))
    is_number = re.fullmatch(r"(?i)((img|image|pic|photo|dsc)[ _-]*)?\d[\d _-]*", stem)
    is_general = not folders or re.fullmatch(rf"(?i)({_TECHNICAL})s?|stimuli|\W*", folders[-1])
    return folders[-1] if is_number and not is_general else stem


def _camel_words(text: str) -> str:
    """`Sea Lion` for `SeaLion`, and `sea lion` for `seaLion`."""
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", text)
    return words.lower() if text[0].islower() else words


# Above each mark are examples of its sure patterns and, after a semicolon, of its likely ones.
_MARKS = (
    # img/otter.jpg, https://example.org/otter; img/otter
    _Mark(
        _FILE,
        [rf"(?P<word>.+?)\.(?i:{_ENDINGS})([?#].*)?", r"(?P<word>https?:/+[^/]+/[^?#]+)([?#].*)?"],
        [rf"(?P<word>.*[/\\](?!(?i:{_ANY_TAG})$)[^/\\]{{3,}}[/\\]?)"],
        tidy=_file_stem,
    ),
    # Likely: stim_otter.png
    _Mark(_FILE, likely=[rf"(?i:{_TECHNICAL})\d*[ _-]+(?P<word>{_LETTER}.*)"], of_files=True),
    # Likely: otter_bw.png
    _Mark(_FILE, likely=[rf"(?P<word>.+?)([ _-]+(?i:{_TECHNICAL}))+"], of_files=True),
    # 001_otter.png
    _Mark(
        "numbers",
        [rf"(n?\d+[ _.-]+|0\d+)(?P<word>{_LETTER}.*)"],
        of_files=True,
    ),
    # otter_01b.png, otter (2).png, otter12.png
    _Mark(
        "numbers",
        [
            rf"(?P<word>.*?{_LETTER}\d?)([ _.-]+\d+[a-z]?| ?\(\d+\))+",
            rf"(?P<word>.*{_LETTER}{{3}})\d{{2,}}[a-z]?",
        ],
        of_files=True,
    ),
    # bat.n.01, bat#n#1
    _Mark(
        "WordNet names",
        [
            r"(Synset\(')?(?P<sense>(?P<word>.+)\.(?P<pos>(?i:[nvasr]))\.\d\d)('\))?",
            r"(?P<word>.+)[#._-](?P<pos>[nvasr])[#._-](?P<number>\d{1,2})",
        ],
    ),
    # run (v), (v) run
    _Mark(
        "parts of speech",
        [
            rf"(?P<word>.+?)[ _]*[(\[](?P<pos>(?i:{_LONG_TAG}|[nv])|a)\.?[)\]]",
            rf"\((?P<pos>{_LONG_TAG}|[nv])\.?\) ?(?P<word>{_LETTER}.*)",
        ],
    ),
    # bat (2)
    _Mark("numbers", [r"(?P<word>.+?)[ _]*[(\[](?P<number>\d{1,2})[)\]]"]),
    # bat (animal), (hot air) balloon
    _Mark(
        "tags",
        [
            r"(?P<word>[^(\[]+)[(\[](?P<tag>[^()\[\]]+)[)\]]",
            r"\((?!(?i:to)\))(?P<tag>[^()]+)\)[ _](?P<word>[^()]+)",
            r"(?P<word>[\w.]*\w)\.\.(?P<tag>\w[\w.]*)\.",  # as R writes `bat (animal)`
        ],
    ),
    # run-v, run/V, run_V, run, v., v.run, to run; happy-a, run v, v-run, to give up
    _Mark(
        "parts of speech",
        [
            rf"(?P<word>.*\w\w)[-_./|:#](?P<pos>{_LONG_TAG}|[nvj])",
            r"(?P<word>.*\w\w)[/|:#](?P<pos>(?i:[nvajr]))",
            r"(?P<word>[a-z].*\w)[-_.](?P<pos>[NVJ])",
            rf"(?P<word>.*\w\w),? (?P<pos>{_LONG_TAG}|[nv])\.",
            rf"(?P<pos>{_LONG_TAG}(?=[_./|:])|[nv](?=[./|:])).[ ]?(?P<word>{_LETTER}{{2}}.*)",
            rf"\(?(?P<to>(?i:to))\)?[ _.](?P<word>{_LETTER}+)",
        ],
        [
            r"(?P<word>.*\w\w)[-_.](?P<pos>(?i:[nvajr]))",
            rf"(?P<word>.*\w\w) (?P<pos>{_LONG_TAG}|[nv])",
            rf"(?P<pos>{_LONG_TAG}|(?i:[nvajr]))[-_.:](?P<word>{_LETTER}{{2}}.*)",
            rf"(?P<to>(?i:to))[ _.](?P<word>{_LETTER}.*)",
        ],
    ),
    # bat_2, bat#12, bat2, bat_01; ox2, bat12, 1_bat
    _Mark(
        "numbers",
        [
            rf"(?P<word>.*{_LETTER}{{2}})[_#.](?P<number>\d)",
            rf"(?P<word>.*{_LETTER}{{2}})#(?P<number>\d\d)",
            rf"(?P<word>.*{_LETTER}[^\W\dA-Z_]{{2}})(?P<number>[1-9])",
            rf"(?P<word>.*{_LETTER}{{2}})((?P<number>[1-9])?[_-])?0\d+[a-z]?",
        ],
        [
            rf"(?P<word>.*{_LETTER}{{2}})(-| (?=\d$))?(?P<number>\d)",
            rf"(?P<word>.*{_LETTER}{{3}})_?\d\d[a-z]?",
            rf"\d+[_.] ?(?P<word>{_LETTER}.*)",
        ],
    ),
    # sea.lion
    _Mark(
        "dots",
        [r"(?!.*\.(com|org|net|edu|gov|js)$)(?=.*[^\W\d_]{3})(X(?=\d))?(?P<word>\w+(\.\.?\w+)+)"],
        tidy=lambda word: re.sub(r"(?<!\d)\.+|\.+(?!\d)", " ", word),
    ),
    # SeaLion; SeaOx
    _Mark(
        "joined words",
        [r"(?!Mac[A-Z])(?P<word>[A-Za-z][a-z]{2,}([A-Z][a-z]{2,})+)"],
        [r"(?P<word>[A-Za-z][a-z]+([A-Z][a-z]+)+)"],
        tidy=_camel_words,
    ),
)
_LONGEST_LABEL = 400
_NEARLY_ALL = 0.9


def read_labels(
    texts: Iterable[str], known: Known = lambda _: False, *, keep_case: bool = False
) -> list[Label]:
    """Read a list of labels, each in the light of the others.

    `known` says whether a vocabulary has a spelling, which is then taken no further apart. Unless
    `keep_case`, words whose capitals say nothing (see `idle_capitals`) come out in lower case.
    """
    given = list(texts)
    distinct = [text for text in dict.fromkeys(given) if 0 < len(text.strip()) <= _LONGEST_LABEL]
    labels = [Label(text, normalize("NFC", " ".join(text.split()))) for text in distinct]
    for mark in _MARKS:
        labels = mark.removed(labels, known)
    labels = [_spaced(label, known) for label in labels]
    if not keep_case:
        idle = idle_capitals([label.word for label in labels])
        labels = [x.changed(x.word.lower(), CAPITALS) if x.word in idle else x for x in labels]
    read = dict(zip(distinct, labels, strict=True))
    return [read.get(text) or Label(text, text.strip()) for text in given]


def read_label(text: str) -> Label:
    """Read one label by itself. Where there is a list, `read_labels` knows better."""
    return read_labels([text])[0]


def _spaced(label: Label, known: Known) -> Label:
    """A label with spaces for its underscores, which is no change if a vocabulary has it."""
    if (word := " ".join(label.word.replace("_", " ").split())) in (label.word, ""):
        return label
    is_plain = _FILE in label.changes or known(label.word)
    return label._replace(word=word) if is_plain else label.changed(word, "underscores")


def idle_capitals(words: Iterable[str]) -> set[str]:
    """The words whose capitals say nothing, since the list is in capitals or capitalised.

    One word in ten may be an exception. Among capitalised words, `TV` and `McCoy` still say
    something, and so does `Apple` beside `apple`.
    """
    cased = {word for word in words if word.lower() != word.upper()}
    most = max(2, _NEARLY_ALL * len(cased))
    if len(idle := {word for word in cased if word.isupper()}) < most:
        if len(initial := {word for word in cased if not word[0].islower()}) < most:
            return set()
        idle = {word for word in initial if not re.search(r"[\w.][A-Z]", word)}
    return {word for word in idle if word.lower() not in cased}


def describe_changes(labels: Iterable[Label]) -> str:
    """One short sentence on the labels that changed, with an example of each kind; or nothing."""
    changed = list({label.text: label for label in labels if label.changes}.values())
    if not changed:
        return ""
    kinds = dict.fromkeys(change for label in changed for change in label.changes)
    firsts = [next(label for label in changed if kind in label.changes) for kind in kinds]
    examples = list(dict.fromkeys([*firsts, *changed]))[: max(len(kinds), 3)]
    shown = ", ".join(f"{label.text!r} as {label.word!r}" for label in examples)
    more = ", and so on" if len(changed) > len(examples) else ""
    return f"changed {counted(len(changed), 'label')} ({listing(kinds)}): read {shown}{more}."
