"""A pretrained encoder's vectors for some words, as a baseline."""

import logging
from collections import Counter
from typing import Annotated

from connote.compute.resources import Resources
from connote.errors import ConnoteError, needs_extra
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.judgments.words import WordsInput, like_words
from connote.methods.costs import Cost, Size, SizeOf, space_cost
from connote.methods.method import Extra, SpaceMethod
from connote.parameters import Input, InStudy
from connote.space.model import Space
from connote.space.store import save_space

_SECONDS_TO_LOAD, _WORDS_PER_SECOND, _USUAL_DIMS = 10, 300, 384


class Pretrained(SpaceMethod):
    """A Hugging Face encoder's vectors."""

    name = "pretrained"
    sentence = "a pretrained encoder"
    extra = Extra("pretrained", "sentence_transformers")

    model: Annotated[PathLike, Input("model")]
    """The encoder's name, such as sentence-transformers/all-MiniLM-L6-v2, or its folder."""
    items: Annotated[WordsInput, InStudy("items", tests_by_default=True)]
    """What to encode. In a study, by default every test's items and endpoints."""
    template: str = "{}"
    """The text to encode, with {} for the word, as in "a kind of tool: {}"."""
    revision: str | None = None
    """The model's commit or tag."""

    def check(self) -> None:
        if "{}" not in self.template:
            raise ConnoteError(f"The template {self.template!r} needs {{}} where the word goes.")

    def run(self, output: StagedFolder, resources: Resources) -> Space:
        words, model = like_words(self.items), str(self.model)
        with needs_extra("pretrained", "pretrained encoders"):
            from sentence_transformers import SentenceTransformer
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        try:
            encoder = SentenceTransformer(model, device="cpu", revision=self.revision)
        except (OSError, ValueError) as error:
            raise ConnoteError(
                f"The model {model} could not be loaded ({str(error).splitlines()[0]}). Check its "
                "name and the connection, or give a folder that holds it."
            ) from error
        texts = [self.template.replace("{}", word) for word in words]
        vectors = encoder.encode(texts, show_progress_bar=False)
        folded = Counter(word.lower() for word in words)  # so that any spelling finds the word
        space = Space([w.lower() if folded[w.lower()] == 1 else w for w in words], vectors)
        space.manifest = self.origin(
            {"model": model, "template": self.template, "model_revision": self.revision}
        )
        return save_space(space, output)

    def cost(self, size_of: SizeOf) -> Cost:
        made = Size(len(like_words(self.items)), dims=_USUAL_DIMS)
        return space_cost(made, _SECONDS_TO_LOAD + made.words / _WORDS_PER_SECOND)
