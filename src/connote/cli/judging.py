"""The options of commands that read judgments."""

from pathlib import Path
from typing import Annotated

from connote.cli.options import option

On = Annotated[
    list[str],
    option(
        "A file, a folder of people's files, or a data set such as leuven:mammals. Repeatable.",
        metavar="FILE|NAME",
    ),
]
Items = Annotated[Path | None, option("A table of item ids and their words.")]
Column = Annotated[str | None, option("The column or question to read, if there are several.")]
ItemColumns = Annotated[
    str | None, option("The columns of items, if their names do not show it.", metavar="A,B")
]
Where = Annotated[
    list[str] | None,
    option("Read only such rows, as in task=similarity. Repeatable.", metavar="COLUMN=VALUE"),
]
Scale = Annotated[str | None, option("Leave out ratings beyond it.", metavar="LOW,HIGH")]
Missing = Annotated[str | None, option("Codes for no answer.", metavar="CODE,...")]
Distance = Annotated[bool, option("Higher ratings mean less alike.", "--distance")]
Kind = Annotated[
    str | None,
    option("similarity, features, categories, choice or brain, if the file does not show it."),
]
Clean = Annotated[str, option("Raters to drop: constant, paper (until r >= 0.5) or none.")]
Interval = Annotated[str, option("Over seeds, pairs, items, raters or items+raters.")]
Draws = Annotated[int, option("Bootstrap draws.")]
Permutations = Annotated[int, option("Shuffles of the items, for a p-value.")]
Seed = Annotated[int, option("Of the draws, the shuffles and the clusterings.")]
Features = Annotated[
    str | None,
    option("For feature ratings: nature, transportation or a file.", metavar="NAME|FILE"),
]
Methods = Annotated[str | None, option("Some of contextual,adjective,proposed.")]
Overlap = Annotated[str, option("If an item is an endpoint, leave out: items or endpoints.")]
Rsa = Annotated[bool, option("Score each participant, and test the group.", "--rsa")]
Covariates = Annotated[
    list[str] | None,
    option("For RSA: frequency, length or a file. Repeatable.", "--covariate", metavar="NAME|FILE"),
]
Tables = Annotated[Path | None, option("Write every table to this folder.", metavar="DIR")]
