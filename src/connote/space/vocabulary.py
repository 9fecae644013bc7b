"""Labels looked up among the words of a space or of a corpus."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from connote.io.labels import CAPITALS, Label, idle_capitals, read_labels
from connote.io.spelling import Spelling

_ORDERED_FROM = 5000
"""A vocabulary this large, unless it is alphabetical, is taken to have its common words first."""
_FAR_RARER = 4


class Vocabulary:
    """The words of a space or of a corpus, in which labels are looked up."""

    def __init__(self, words: Sequence[str], index: Mapping[str, int], spelling: Spelling) -> None:
        self._index, self._spelling = index, spelling
        self._find = partial(spelling.find, index=index)
        start = list(words[:100])
        self._is_ordered = len(words) >= _ORDERED_FROM and start != sorted(start)

    def read(self, texts: Sequence[str]) -> list[Label]:
        """Each label's word. Capitals that say nothing give way to the case that suits the list."""
        labels = read_labels(texts, lambda text: self._find(text) is not None, keep_case=True)
        if self._spelling.lowercase or not (idle := idle_capitals(x.word for x in labels)):
            return labels
        votes = Counter(map(self._usual_case, idle))
        cases: list[Callable[[str], str]] = [str.lower, str.title, str]
        if votes["title"] + votes["given"] >= votes["lower"]:
            cases = [str.title, str, str.lower] if votes["title"] > votes["given"] else [str]
        for at, label in enumerate(labels):
            if label.word in idle:
                forms = (case(label.word) for case in cases)
                word = next((form for form in forms if self._exactly(form) is not None), None)
                if word and self._exactly(word) != self.place(label):
                    labels[at] = label.changed(word, CAPITALS)
        return labels

    def _exactly(self, word: str) -> int | None:
        """The place of a word or a phrase, in this very case."""
        return self._index.get(word, self._index.get("_".join(self._spelling.parts(word))))

    def _usual_case(self, word: str) -> str:
        """'lower', unless the word is a name: missing in lower case, or far rarer so."""
        forms = {"given": word, "title": word.title(), "lower": word.lower()}
        places = {case: at for case, f in forms.items() if (at := self._exactly(f)) is not None}
        if "lower" in places:
            places["lower"] = places["lower"] // _FAR_RARER if self._is_ordered else -1
        return min(places, key=places.__getitem__, default="")

    def place(self, label: Label) -> int | None:
        """Where a label's word is. Dots and underscores may have stood for hyphens."""
        forms = [label.word, label.word.replace(" ", "-")] if label.changes else [label.text]
        return next((at for form in forms if form and (at := self._find(form)) is not None), None)

    def places_of_parts(self, label: Label) -> tuple[int, ...]:
        """Where each word of a phrase is, if all are there."""
        parts = [self._find(part) for part in self._spelling.parts(label.word)]
        places = tuple(at for at in parts if at is not None)
        return places if len(places) == len(parts) > 1 else ()
