"""A table of features as a file that `read_features` reads back word for word."""

import json
from pathlib import Path

import pandas as pd

from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike
from connote.io.tables.writing import write_csv
from connote.judgments.features import SEPARATORS


def _json(value: object) -> str:
    """A text or a list of texts as JSON, which TOML reads too."""
    return json.dumps(value, ensure_ascii=False)


def _cell(value: object) -> object:
    """A list whose words would be cut apart or trimmed gets quotation marks round each."""
    risky = isinstance(value, list) and any(
        SEPARATORS.search(word) or word != word.strip("{}[]") for word in value
    )
    return _json(value) if risky else value


def write_features(table: pd.DataFrame, output: PathLike | None, guard: OutputGuard) -> None:
    """Write TOML or JSON if the output's name says so, and else CSV."""
    suffix = Path(output or "").suffix.lower()
    if output is None or suffix not in (".toml", ".json"):
        write_csv(table.map(_cell), output, guard)
    elif suffix == ".json":
        guard.write(output, f"{_json(table.to_dict('records'))}\n".encode())
    else:
        parts = (
            f"[{_json(name)}]\n"
            + "".join(f"{end} = {_json(words)}\n" for end, words in row.items())
            for name, row in table.set_index("feature").iterrows()
        )
        guard.write(output, "\n".join(parts).encode())
