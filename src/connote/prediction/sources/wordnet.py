"""WordNet's senses, read from its own database files as they are asked for."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

PARTS_OF_SPEECH = {"noun": "noun", "verb": "verb", "adjective": "adj", "adverb": "adv"}
"""Each with the ending of its files."""

_OF_LETTER = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
_NAME = re.compile(r"(.+)\.([nvasr])\.(\d+)")
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adjective": "er: est: er:e est:e",
    "adverb": "",
}
"""The regular inflections, each with what takes its place in the base form."""

Place = tuple[str, int]
"""A sense's part of speech, and where its line starts in that part's file."""


@dataclass(frozen=True)
class Sense:
    """A set of synonyms. `field` numbers one of WordNet's 45 broad kinds, such as animals."""

    place: Place
    words: tuple[str, ...]
    definition: str
    field: int
    parents: tuple[Place, ...]
    """What it is a kind or an instance of; for an adjective, the one that heads its cluster."""
    relatives: tuple[Place, ...]
    """Every other sense that it points to, but for its own kinds and instances."""
    letter: str

    @property
    def pos(self) -> str:
        """Its part of speech."""
        return self.place[0]


def spellings_of(word: str) -> list[str]:
    """How the index may spell a word: in lower case, unaccented, its parts joined in any way."""
    letters = unicodedata.normalize("NFKD", word.lower().replace("\u2019", "'"))
    key = "_".join("".join(c for c in letters if not unicodedata.combining(c)).split())
    joined = key.replace("-", "_"), key.replace("_", "-"), re.sub("[-_]", "", key)
    hyphenated_first = key.replace("_", "-", 1)  # as in hot-air balloon
    return list(dict.fromkeys([key, *joined, hyphenated_first]))


class _Part:
    """The files of one part of speech, each read when it is first needed."""

    def __init__(self, folder: Path, ending: str) -> None:
        self._folder, self._ending = folder, ending

    @cached_property
    def data(self) -> bytes:
        """A line for each sense."""
        return (self._folder / f"data.{self._ending}").read_bytes()

    @cached_property
    def index(self) -> dict[str, str]:
        """The rest of each word's line, which ends in the places of its senses."""
        return self._by_first_word(f"index.{self._ending}")

    @cached_property
    def irregular(self) -> dict[str, str]:
        """The base forms of each irregular inflection."""
        return self._by_first_word(f"{self._ending}.exc")

    @cached_property
    def inflections(self) -> dict[str, list[str]]:
        """The irregular inflections of each base form."""
        forms: dict[str, list[str]] = {}
        for form, bases in self.irregular.items():
            for base in bases.split():
                forms.setdefault(base, []).append(form)
        return forms

    def _by_first_word(self, name: str) -> dict[str, str]:
        lines = (self._folder / name).read_text("utf-8").splitlines()
        return dict(line.split(" ", 1) for line in lines if line[:1].strip())


class WordNet:
    """A folder with `data.noun` and its fellows."""

    def __init__(self, folder: Path) -> None:
        self._parts = {pos: _Part(folder, ending) for pos, ending in PARTS_OF_SPEECH.items()}
        self._folder, self._senses = folder, dict[Place, Sense]()

    def entries(self, pos: str) -> list[str]:
        """Every word of a part of speech, in lower case and with underscores for spaces."""
        return list(self._parts[pos].index)

    def base_forms(self, word: str, pos: str) -> list[str]:
        """The entries that a word may be: itself, and then what it is an inflection of."""
        part, spellings = self._parts[pos], spellings_of(word)
        forms = list(spellings)
        for spelling in spellings:
            forms += part.irregular.get(spelling, "").split()
            for ending, base in (rule.split(":") for rule in _ENDINGS[pos].split()):
                if spelling.endswith(ending) and len(spelling) > len(ending) + 1:
                    forms.append(spelling.removesuffix(ending) + base)
        return [form for form in dict.fromkeys(forms) if form in part.index]

    def senses(self, entry: str, pos: str) -> list[Sense]:
        """An entry's senses, the commonest first."""
        if not (fields := self._parts[pos].index.get(entry, "").split()):
            return []
        return [self.sense((pos, int(start))) for start in fields[-int(fields[1]) :]]

    def count(self, entry: str, pos: str, rank: int) -> int:
        """How often an entry had the sense of some rank, from 0, in the text that was tagged."""
        return self._counts.get((entry, pos, rank), 0)

    @cached_property
    def _counts(self) -> dict[tuple[str, str, int], int]:
        """From lines such as `crane%1:05:00:: 5 2`: the entry and its key, the rank, the count."""
        text = (self._folder / "cntlist.rev").read_text("utf-8")
        lines = re.findall(r"(?m)^(\S+)%(\d)\S* (\d+) (\d+)", text)
        return {
            (entry, _OF_LETTER["nvars"[int(kind) - 1]], int(rank) - 1): int(count)
            for entry, kind, rank, count in lines
        }

    def irregular_forms(self, entry: str, pos: str) -> list[str]:
        """An entry's irregular inflections, such as `mice`."""
        return self._parts[pos].inflections.get(entry, [])

    def sense(self, place: Place) -> Sense:
        """The sense at a place."""
        if place not in self._senses:
            data = self._parts[place[0]].data
            line = data[place[1] : data.index(b"\n", place[1])]
            self._senses[place] = _parse(place, line.decode())
        return self._senses[place]

    def name(self, sense: Sense) -> str:
        """What NLTK and THINGS call a sense, such as `crane.n.05`."""
        entry = sense.words[0].lower().replace(" ", "_")
        return f"{entry}.{sense.letter}.{self.senses(entry, sense.pos).index(sense) + 1:02}"

    def named(self, name: str) -> Sense | None:
        """The sense that has a name, if any does."""
        if not (match := _NAME.fullmatch("_".join(name.lower().split()))):
            return None
        senses, number = self.senses(match[1], _OF_LETTER[match[2]]), int(match[3])
        return senses[number - 1] if 1 <= number <= len(senses) else None

    def ancestors(self, sense: Sense) -> dict[Place, int]:
        """A sense and all that it is a kind of, each with the fewest steps up to it."""
        steps, waiting = {sense.place: 0}, [sense]
        for child in waiting:
            for place in child.parents:
                if place not in steps:
                    steps[place] = steps[child.place] + 1
                    waiting.append(self.sense(place))
        return steps


def _parse(place: Place, line: str) -> Sense:
    """A line of a data file: place, field, letter, words, pointers, and after a bar the gloss."""
    head, _, gloss = line.partition("|")
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    words = (re.sub(r"\(\w+\)$", "", word).replace("_", " ") for word in fields[4:end:2])
    starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
    pointers = [(fields[i], (_OF_LETTER[fields[i + 2]], int(fields[i + 1]))) for i in starts]
    upward = ("&",) if fields[2] == "s" else ("@", "@i")
    return Sense(
        place,
        tuple(words),
        gloss.partition('"')[0].strip(" ;:\r"),  # examples follow, in quotation marks
        int(fields[1]),
        tuple(to for mark, to in pointers if mark in upward),
        tuple(to for mark, to in pointers if mark not in (*upward, "~", "~i")),
        fields[2],
    )
