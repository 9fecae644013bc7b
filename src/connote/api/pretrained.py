"""A pretrained encoder's vectors for some words, as a baseline."""

import logging
from collections import Counter

from connote.errors import ConnoteError, needs_extra
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.judgments.stimuli import Items
from connote.judgments.words import like_words
from connote.space.model import Space
from connote.space.store import save_space

REVISION = 1


def encode(
    model: str,
    items: Items,
    output: PathLike | None = None,
    *,
    template: str = "{}",
    revision: str | None = None,
    force: bool = False,
) -> Space:
    """A space of some words or phrases from a Hugging Face encoder, with the `pretrained` extra.

    Args:
        model: Its name, such as `sentence-transformers/all-MiniLM-L6-v2`, or its folder.
        items: Words, a file of them, or a named data set's items.
        output: The folder to write. Without one, the space lasts until Python exits.
        template: The text to encode, with `{}` for the word, as in `a kind of tool: {}`.
        revision: The model's commit or tag.
        force: Replace a space that is at `output`.
    """
    staged, words = StagedFolder(output, "space", force=force), like_words(items)
    if "{}" not in template:
        raise ConnoteError(f"The template {template!r} needs {{}} where the word goes.")
    with needs_extra("pretrained", "pretrained encoders"):
        import sentence_transformers
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    try:
        encoder = sentence_transformers.SentenceTransformer(
            str(model), device="cpu", revision=revision
        )
    except (OSError, ValueError) as error:
        raise ConnoteError(
            f"The model {model} could not be loaded ({str(error).splitlines()[0]}). Check its name "
            "and the connection, or give a folder that holds it."
        ) from error
    vectors = encoder.encode(
        [template.replace("{}", word) for word in words], show_progress_bar=False
    )
    folded = Counter(word.lower() for word in words)  # so that any spelling finds the word
    space = Space([w.lower() if folded[w.lower()] == 1 else w for w in words], vectors)
    parameters = {"model": str(model), "template": template, "model_revision": revision}
    space.manifest = {"method": "pretrained", "revision": REVISION, "parameters": parameters}
    with staged:
        return save_space(space, staged)
