"""A whole kind of test in one file: whether words lie on the side of zero that people say."""

from dataclasses import dataclass

import numpy as np

from connote.evaluation.shared_items import SharedItems
from connote.evaluation.task import Task
from connote.io.tables.roles import Role
from connote.judgments.kinds import JudgmentKind, only_table

WORD, SIDE = Role("word"), Role("side")


@dataclass(frozen=True)
class Sides:
    name: str
    ids: list[str]
    on_the_right: list[bool]
    credit: str = ""

    @property
    def labels(self):
        return self.ids

    def sizes(self):
        return {"items": len(self.ids)}


def read(name, tables, options, credit):
    table = only_table(tables).headed_by(WORD, SIDE)
    sides = [side == "right" for side in table.cells(table.column(SIDE))]
    return Sides(name, table.cells(table.column(WORD)), sides, credit)


class SidesTask(Task[Sides]):
    name = "sides"
    takes = JudgmentKind("sides", Sides, lambda table: bool(table.headed_by(WORD, SIDE)), read)
    metrics = {"sidedness": "Words on their side"}
    sentence = "Each word's first dimension was set against its side."

    def score(self, spaces, test, setup):
        shared = SharedItems(spaces, test, setup)
        shared.start(shared.known, "item")
        for name, matched in shared.matched.items():
            right = (matched.run_vectors()[:, :, 0] > 0) == np.array(test.on_the_right)
            by_run, own = (right[:, known].mean(axis=1) for known in (shared.known, matched.known))
            coverage = shared.coverage(name, shared.known.sum(), len(test.ids), matched.known.sum())
            shared.add_share(name, "sidedness", by_run, own, coverage)
        return shared.finish("no word is known")
