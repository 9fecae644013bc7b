"""A prediction's Methods paragraph, from its record."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from connote.errors import listing


def methods(stimuli: pd.DataFrame, record: Mapping[str, Any]) -> tuple[str, list[str]]:
    """The paragraph, and its references."""
    sources = record["sources"].values()
    paragraph = (
        f"The similarity of each pair of the {len(stimuli):,} stimuli was predicted with connote "
        f"{record['connote']}, from {listing(source['title'] for source in sources)}. The blend's "
        "weights were learned from other people's ratings of other things."
    )
    cited = [*(source["citation"] for source in sources), *record["learned_from"]]
    return paragraph, sorted(set(cited))
