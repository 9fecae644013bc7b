"""How a command declares that it takes judgments."""

import os
from collections.abc import Iterable
from typing import Annotated, TypeAlias

import pandas as pd

from connote.io.reading import PathLike
from connote.judgments.datasets import local_files
from connote.parameters import Input


def files_read_for(text: str) -> list[PathLike]:
    """What may be read for a text: the path or glob that it is, or a data set's files."""
    return [text, *local_files(text)]


Source: TypeAlias = PathLike | pd.DataFrame
Sources: TypeAlias = Source | Iterable[Source]
JudgmentsInput = Annotated[Sources, Input("judgments", many=True, files_of=files_read_for)]


def each_source(sources: Sources) -> list[Source]:
    """One source or several, as a list."""
    return [sources] if isinstance(sources, str | os.PathLike | pd.DataFrame) else list(sources)
