"""What the methods that start from counts share: choosing their words, and storing them."""

from typing import Annotated

import numpy as np

from connote.compute.arrays import Bools, Ints
from connote.corpus.store import Corpus, CorpusInput
from connote.errors import ConnoteError, counted, listing, warn
from connote.judgments.stimuli import Items, read_items
from connote.methods.costs import Size, derived_basis
from connote.methods.method import SpaceMethod
from connote.methods.svd import reduction
from connote.methods.svd.reduction import Commonest
from connote.parameters import Input
from connote.space.model import Space
from connote.space.store import SpaceWriter


class CountedSpace(Commonest, SpaceMethod):
    """A space of a corpus's commonest words, or of those in a list."""

    corpus: CorpusInput
    """The text to learn from."""
    vocabulary: Annotated[Items | None, Input("list")] = None
    """Keep these words instead of the commonest."""

    def revisions(self) -> tuple[int, ...]:
        return (reduction.REVISION,)

    def choose_words(self, corpus: Corpus) -> Ints:
        """The words' places in the corpus's vocabulary, in order of falling count."""
        frequent, wanted = int((corpus.counts >= self.min_count).sum()), self.vocabulary
        if wanted is None:
            chosen = np.arange(min(frequent, self.top))
        else:
            words = (
                wanted if isinstance(wanted, list | tuple | set) else read_items(wanted).values()
            )
            index = {word: i for i, word in enumerate(corpus.commonest(frequent))}
            places = {word: corpus.spelling.find(word, index) for word in words}
            chosen = np.unique(np.array([i for i in places.values() if i is not None], np.int64))
            if absent := [word for word, i in places.items() if i is None]:
                warn(
                    f"{corpus.name}: left out {counted(len(absent), 'word')} of the vocabulary "
                    f"that occur fewer than {self.min_count} times: {listing(absent)}."
                )
        if len(chosen) < 2:
            raise ConnoteError(
                f"{corpus.path}: fewer than two of the words occur {self.min_count} times or more. "
                "Use more text, or lower `min_count`."
            )
        return chosen

    def size_from(self, text: Size, dims: int, input_columns: int = 0) -> Size:
        """The size of the space that a text would give."""
        return Size(min(text.vocabulary, self.top), derived_basis(text), dims, 1, input_columns)

    def finish(
        self,
        writer: SpaceWriter,
        corpus: Corpus,
        words: Ints,
        kept: Bools,
        device: str,
        **facts: object,
    ) -> Space:
        """Store the space of the words that are `kept`, and name those that are not."""
        spelt = np.array(corpus.commonest(int(words[-1]) + 1), object)[words]
        if not kept.all():
            warn(
                f"{corpus.name}: left out {counted(int((~kept).sum()), 'word')} with no count that "
                f"passes the cut-offs and bears on these dimensions: {listing(spelt[~kept], 5)}."
            )
        origin = {"repeatable": device == "cpu", "device": device, "method": self.name}
        origin |= {"revision": reduction.REVISION, "inputs": [corpus.as_input()], **facts}
        return writer.finish(list(spelt[kept]), corpus.counts[words[kept]], corpus.spelling, origin)
