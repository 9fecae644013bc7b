"""Three made-up raters' ratings of fifteen pairs, and helpers that save and score them."""

import csv
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd

import connote

FILES = Path(__file__).parent / "fixtures" / "judgments"
SPACE = connote.load(FILES / "vectors.txt")
CLEAN = pd.read_csv(FILES / "clean.csv")
ANSWERS = list(CLEAN.itertuples(index=False, name=None))
"""Who, two words, and a rating."""
PEOPLE = list(CLEAN["participant"].unique())
WORDS = ["otter", "seal", "whale", "owl", "heron", "bat"]
RATED = {(who, *pair): r for who, a, b, r in ANSWERS for pair in ((a, b), (b, a))}
PAIRS = [(a, b) for who, a, b, _ in ANSWERS if who == PEOPLE[0]]


def mean(a, b):
    return round(np.mean([RATED[who, a, b] for who in PEOPLE]), 2) if a != b else 7


def save(path, rows, separator=","):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def save_book(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(list(row))
    book.save(path)
    return path


class Scored(NamedTuple):
    value: float
    n: int
    reliability: float | None
    notes: str


def scored(on, **options):
    """The first score, to three places, and all the notes that came with it."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", connote.ConnoteWarning)
        row = connote.evaluate(SPACE, on, draws=0, **options).iloc[0]
    reliability = None if np.isnan(row["reliability"]) else round(row["reliability"], 3)
    notes = "\n".join(str(warning.message) for warning in caught)
    return Scored(round(row["value"], 3), row["n"], reliability, notes)


MEANS, PANEL = (0.926, 15, None), (0.926, 15, 0.815)
"""What the pairs' means score, and what the three raters do."""
