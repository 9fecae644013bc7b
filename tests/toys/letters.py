"""A toy way to make a space, whole in one file."""

import numpy as np

from connote.compute.resources import Resources
from connote.corpus.store import CorpusInput, as_corpus
from connote.io.folders import StagedFolder
from connote.methods.costs import Cost, Size, SizeOf, space_cost
from connote.methods.method import SpaceMethod
from connote.parameters import Positive
from connote.space.model import Space
from connote.space.store import save_space


class Letters(SpaceMethod):
    """Each word as its counts of the alphabet's first letters."""

    name = "letters"
    sentence = "counting their letters"

    corpus: CorpusInput
    """The text whose words are spelt out."""
    dims: Positive = 26
    """How many letters to count."""

    def run(self, output: StagedFolder, resources: Resources) -> Space:
        corpus = as_corpus(self.corpus)
        letters = [chr(ord("a") + i) for i in range(self.dims)]
        space = Space(corpus.words, np.array([[w.count(c) for c in letters] for w in corpus.words]))
        space.manifest = self.origin(inputs=[corpus.as_input()])
        return save_space(space, output)

    def cost(self, size_of: SizeOf) -> Cost:
        words = size_of(self.corpus, "corpora").vocabulary
        return space_cost(Size(words, dims=self.dims), seconds=words / 1e5)
