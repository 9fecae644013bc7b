"""A study's tests: read before any work starts, and scored after it."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from connote.analysis.results import Results
from connote.analysis.similarity import score_similarity
from connote.api.evaluation import check_items
from connote.ground.errors import ConnoteError, ConnoteWarning, suggest
from connote.human.datasets import DATASETS, named
from connote.human.items import read_items
from connote.human.judgments import Similarities
from connote.human.loading import load_judgments
from connote.space.model import Space
from connote.study.grammar import Test
from connote.study.spec import Study


@contextmanager
def _noting(notes: list[str]) -> Iterator[None]:
    """Keep connote's warnings for the report, and issue them all the same."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConnoteWarning)
        yield
    for warning in caught:
        if warning.category is ConnoteWarning:
            notes.append(str(warning.message))
        warnings.warn_explicit(warning.message, warning.category, warning.filename, warning.lineno)


@dataclass
class PreparedTest:
    """A test with its judgments read. A family of data sets gives one part for each member."""

    name: str
    entry: Test
    parts: list[Similarities] = field(default_factory=list)
    items: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def score(self, spaces: Mapping[str, Space]) -> Results:
        """Score the test's spaces."""
        chosen = {name: spaces[name] for name in self.entry.spaces}
        with _noting(self.notes):
            return Results().extend(
                score_similarity(chosen, part, items=self.items, compose=self.entry.compose)
                for part in self.parts
            )


def prepare_test(study: Study, name: str, entry: Test) -> PreparedTest:
    """Read a test's files, so that a fault in them shows before hours of training."""
    if named(entry.on):
        on = entry.on
    else:
        try:
            on = (
                str(study.base_of(entry.on).resolve() / entry.on)
                if entry.on[:1] != "~"
                else entry.on
            )
        except ConnoteError as error:
            if any(mark in entry.on for mark in "/\\."):
                raise
            choices = suggest(entry.on, ["leuven", *DATASETS])
            raise ConnoteError(
                f"{entry.on!r} is neither a file nor a data set. {choices}"
            ) from error
    test = PreparedTest(name, entry)
    with _noting(test.notes):
        parts = load_judgments(on, entry.coding())
        for part in parts:
            member = f":{part.name.partition(':')[2]}" if len(parts) > 1 else ""
            test.parts.append(replace(part, name=name + member))
        items = study.find(entry.items)[0] if isinstance(entry.items, str) else entry.items
        test.items = read_items(items) if items else {}
        check_items(test.items, test.parts)
    return test
