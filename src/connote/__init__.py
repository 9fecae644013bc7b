"""Word meaning learned in a chosen context, tested against human judgments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from connote.errors import ConnoteError, ConnoteWarning
from connote.version import __version__

if TYPE_CHECKING:
    from connote.api.coding import nnse
    from connote.api.collecting import collect
    from connote.api.contexts import categories, context, mix
    from connote.api.corpora import build_corpus
    from connote.api.describing import info
    from connote.api.evaluation import compare, evaluate, raters, regress, similarity
    from connote.api.factorising import lda, svd
    from connote.api.features import check_features, project, propose
    from connote.api.fetching import fetch
    from connote.api.interpreting import (
        dimensions,
        explain,
        interpretability,
        intruders,
        score_intrusion,
    )
    from connote.api.pretrained import encode
    from connote.api.shifting import shift
    from connote.api.spaces import convert, neighbors
    from connote.api.training import train
    from connote.api.tuning import tune
    from connote.corpus.store import Corpus
    from connote.evaluation.tasks.regression.model import Regression
    from connote.judgments.features import Feature
    from connote.methods.nnse.estimator import NNSE
    from connote.space.model import Space
    from connote.space.opening import load
    from connote.study.example import demo
    from connote.study.planning import plan
    from connote.study.runner import StudyResult, run
    from connote.wiki.subtree import CategoryWalk

__all__ = [
    "NNSE",
    "CategoryWalk",
    "ConnoteError",
    "ConnoteWarning",
    "Corpus",
    "Feature",
    "Regression",
    "Space",
    "StudyResult",
    "__version__",
    "build_corpus",
    "categories",
    "check_features",
    "collect",
    "compare",
    "context",
    "convert",
    "demo",
    "dimensions",
    "encode",
    "evaluate",
    "explain",
    "fetch",
    "info",
    "interpretability",
    "intruders",
    "lda",
    "load",
    "mix",
    "neighbors",
    "nnse",
    "plan",
    "project",
    "propose",
    "raters",
    "regress",
    "run",
    "score_intrusion",
    "shift",
    "similarity",
    "svd",
    "train",
    "tune",
]

# Each module is imported when one of its names is first used, so `import connote` is quick.
_HOMES = {
    "api.coding": ("nnse",),
    "api.collecting": ("collect",),
    "api.contexts": ("categories", "context", "mix"),
    "api.corpora": ("build_corpus",),
    "api.describing": ("info",),
    "api.evaluation": ("compare", "evaluate", "raters", "regress", "similarity"),
    "api.factorising": ("lda", "svd"),
    "api.features": ("check_features", "project", "propose"),
    "api.fetching": ("fetch",),
    "api.interpreting": (
        "dimensions",
        "explain",
        "interpretability",
        "intruders",
        "score_intrusion",
    ),
    "space.opening": ("load",),
    "api.pretrained": ("encode",),
    "evaluation.tasks.regression.model": ("Regression",),
    "api.shifting": ("shift",),
    "api.spaces": ("convert", "neighbors"),
    "api.training": ("train",),
    "api.tuning": ("tune",),
    "corpus.store": ("Corpus",),
    "judgments.features": ("Feature",),
    "methods.nnse.estimator": ("NNSE",),
    "space.model": ("Space",),
    "study.example": ("demo",),
    "study.planning": ("plan",),
    "study.runner": ("StudyResult", "run"),
    "wiki.subtree": ("CategoryWalk",),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"connote.{module}"), name)
        raise AttributeError(f"module 'connote' has no attribute {name!r}")
