"""What holds of a space that `tune` made, by its manifest.

Its vectors have three parts: the adapted view, a place among the stimuli, and what is left of the
general vector. A stimulus has nothing left. Other words have much, so their cosines with one
another are general ones, and far higher than those of stimuli, which lost what they share.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from connote.errors import listing, warn

MOST_AXES = 512
"""The most dimensions of a place among the stimuli."""


def is_tuned(manifest: Mapping[str, Any]) -> bool:
    """Whether a manifest is a tuned space's, with its stimuli."""
    return manifest.get("method") == "tune" and "forms" in manifest


def general_part(manifest: Mapping[str, Any], dims: int) -> slice:
    """The last dimensions, which hold what is left of a word's general vector."""
    return slice(dims - (dims - min(len(manifest["forms"]), MOST_AXES) + 1) // 2, dims)


def note_untuned(manifest: Mapping[str, Any], words: Iterable[str], context: str) -> None:
    """Warn of any of a space's words, or means of words, that it was not tuned to."""
    if not is_tuned(manifest):
        return
    if others := [word for word in dict.fromkeys(words) if word and word not in manifest["forms"]]:
        warn(
            f"{context} was tuned to other words ({listing(manifest.get('like', ()), 3)}), and not "
            f"to {listing(others)}. Cosines with these are on another scale, and cannot be set "
            "beside the rest. Tune again with all the words of one kind, or use `connote.predict` "
            "for several kinds."
        )
