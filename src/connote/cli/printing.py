"""Tables and facts for a terminal, or as JSON."""

import json
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from connote.errors import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from connote.corpus.store import Corpus
    from connote.space.model import Space

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(value: object) -> str:
    """Text whose control characters cannot act on the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(value))


def _text(value: object) -> str:
    """A cell that is no real number."""
    return plain(", ".join(value) if isinstance(value, list) else value)


def _real(value: float, column: object) -> str:
    """A real number, or for a tiny p-value its bound."""
    return "<0.001" if column in ("p", "p_holm", "p_items") and value < 0.0005 else f"{value:.3f}"


def print_json(table: "pd.DataFrame") -> None:
    """A list of rows, with null for what has no value."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    print(json.dumps(rows, indent=1, allow_nan=False))


def print_table(table: "pd.DataFrame") -> None:
    """Aligned columns, never cut short."""
    from rich.cells import cell_len

    columns = []
    for name, column in table.items():
        real = column.dtype.kind == "f"
        cells = [_real(value, name) if real else _text(value) for value in column]
        cells = [
            plain(name),
            *("-" if no else c for c, no in zip(cells, column.isna(), strict=True)),
        ]
        width = max(map(cell_len, cells))
        pad = str.rjust if column.dtype.kind in "fiu" else str.ljust
        columns.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def print_rows(table: "pd.DataFrame", as_json: bool) -> None:
    """A table, as the user asked for it."""
    (print_json if as_json else print_table)(table)


def print_scores(table: "pd.DataFrame", as_json: bool) -> None:
    """A table of scores. In a terminal, the columns that say nothing are left out."""
    if as_json:
        print_json(table)
        return
    wanted = {
        "test": True,
        "feature": table["feature"].notna().any(),
        "metric space": True,
        "method": {*table["method"].dropna()} - {"cosine", "matrix"},
        "value": True,
        "low high interval": table["low"].notna().any(),
        "p p_over": table["p"].notna().any(),
        "p_items": (table["p_items"].notna() & (table["p_over"] != "items")).any(),
        "n": True,
        "reliability ceiling": table["reliability"].notna().any(),
        "left_out": table["left_out"].any(),
        "own_value own_n": (table["own_n"] != table["n"]).any(),
    }
    print_table(table[[name for names, shown in wanted.items() if shown for name in names.split()]])


def print_facts(facts: Mapping[str, object], indent: str = "") -> None:
    """Names and values, nested by indentation."""
    for name, value in facts.items():
        entries = value if isinstance(value, list) else [value]
        if nested := [entry for entry in entries if isinstance(entry, Mapping)]:
            print(f"{indent}{plain(name)}:")
            for entry in nested[:10]:
                print_facts(entry, indent + "  ")
            if len(entries) > 10:
                print(f"{indent}  and {len(entries) - 10:,} more")
        elif entries and value is not None:
            text = f"{value:,}" if type(value) is int and name != "seed" else listing(entries)
            text = f"{value:.5g}" if isinstance(value, float) else text
            print(f"{indent}{plain(name)}: {plain(text)}")


def announce_corpus(corpus: "Corpus") -> None:
    """Say what was written."""
    sizes = counted(len(corpus), "document"), counted(corpus.size, "word")
    print(f"{corpus.path}: {', '.join(sizes)}, {corpus.manifest['vocabulary']:,} distinct")


def announce_space(space: "Space") -> None:
    """Say what was written."""
    sizes = counted(len(space), "word"), counted(space.dims, "dimension")
    print(f"{space.path}: {', '.join(sizes)}, {counted(len(space.runs), 'run')}")
