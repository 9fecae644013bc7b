"""Every method, by what a study file says to choose it."""

from collections.abc import Mapping

from connote.errors import check_choice
from connote.methods.corpora.context import Context
from connote.methods.corpora.mixture import Mixture
from connote.methods.corpora.text import Text
from connote.methods.imported import Imported
from connote.methods.lda import Lda
from connote.methods.method import CorpusMethod, SpaceMethod
from connote.methods.nnse.method import Nnse
from connote.methods.pretrained import Pretrained
from connote.methods.skipgram.method import AdaptedSkipGram, SkipGram
from connote.methods.svd.method import Svd
from connote.methods.tuning.method import Tune

CORPUS_METHODS: dict[str, type[CorpusMethod]] = {"files": Text, "from": Context, "mix": Mixture}
"""By the one field that an entry has."""

SPACE_METHODS: dict[str, type[SpaceMethod]] = {
    "skipgram": SkipGram,
    "svd": Svd,
    "nnse": Nnse,
    "lda": Lda,
    "tune": Tune,
    "pretrained": Pretrained,
    "import": Imported,
}
"""By the value of an entry's `method`."""


def space_method(entry: Mapping[str, object]) -> type[SpaceMethod]:
    """The method that an entry of a study means. The commonest two need not be named."""
    name = entry.get("method", "import" if "file" in entry else "skipgram")
    check_choice("method", name, SPACE_METHODS)
    return AdaptedSkipGram if name == "skipgram" and "from" in entry else SPACE_METHODS[str(name)]
