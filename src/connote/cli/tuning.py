"""Commands that fit a space to stimuli, set it beside an encoder, and compare two contexts."""

from pathlib import Path
from typing import Annotated

import connote
from connote.cli.options import Force, Json, Output, SpaceIn, Threads, argument, keywords, option
from connote.cli.printing import announce_space, plain, print_json, print_table
from connote.methods.settings import SkipGram

Words = Annotated[
    str, option("Words with commas between, a file of them, or a data set.", metavar="WORDS|FILE")
]


def tune(
    space: SpaceIn,
    corpus: Annotated[Path, option("The space's corpus, or other text in its language.")],
    like: Words,
    output: Output,
    size: Annotated[
        str | None, option("Words to adapt on.  [default: 2M]", metavar="WORDS")
    ] = None,
    epochs: Annotated[int, option("Passes over them.")] = SkipGram.epochs,
    seed: Annotated[int, option("Of the adaptation.")] = 0,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Tune a general space to your stimuli, so that its cosines best predict people."""
    announce_space(connote.tune(**keywords(locals())))


def encode(
    model: Annotated[str, argument("A Hugging Face encoder's name or folder.", "MODEL")],
    items: Words,
    output: Output,
    template: Annotated[str, option("The text to encode, with {} for the word.")] = "{}",
    revision: Annotated[str | None, option("The model's commit or tag.")] = None,
    force: Force = False,
) -> None:
    """Make a space of some words from a pretrained encoder."""
    announce_space(connote.encode(**keywords(locals())))


def shift(
    first: Annotated[Path, argument("One context.", "CORPUS")],
    second: Annotated[Path, argument("The other.", "OTHER")],
    words: Annotated[list[str], argument("The words to compare.", "WORD...")],
    by: Annotated[
        str | None, option("Shuffle the values of this field, such as participant.")
    ] = None,
    space: Annotated[Path | None, option("A skip-gram space that covers both contexts.")] = None,
    dims: Annotated[int, option("Sparse dimensions to describe the shift in; 0 for none.")] = 200,
    top: Annotated[int, option("Neighbours to list.", "--top", "-n")] = 8,
    permutations: Annotated[int | None, option("Shuffles.  [default: 199, or more]")] = None,
    seed: Annotated[int, option("Of the training and the shuffles.")] = 0,
    as_json: Json = False,
) -> None:
    """Show how words' neighbours and dimensions differ between two contexts, and test it."""
    table = connote.shift(**keywords(locals()))
    if as_json:
        print_json(table)
        return
    print_table(table.loc[:, ~table.columns.str.endswith(("neighbours", "dimensions"))])
    for row in table.dropna(subset="p").to_dict("records"):
        for side, path in (("first", first), ("second", second)):
            neighbours = ", ".join(row[f"{side}_neighbours"])
            print("\n" + plain(f"{row['word']} in {path.stem}: {neighbours}"))
            for dimension in row.get(f"{side}_dimensions", ()):
                print(f"  more of: {plain(dimension)}")
