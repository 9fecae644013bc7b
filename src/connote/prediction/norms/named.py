"""The features that a user names, with their endpoints."""

from pathlib import Path

from connote.errors import ConnoteError, listing, suggest
from connote.judgments.features import (
    BUILT_IN,
    Feature,
    Features,
    context_free_features,
    feature_called,
    read_features,
)


def named_features(features: Features | None) -> list[Feature]:
    """As `project` takes them; or some of the built-in ones by name, or by default all of those."""
    built_in = context_free_features()
    if features is None:
        return built_in
    if isinstance(features, list | tuple) and all(isinstance(name, str) for name in features):
        names = list(map(str, features))
    elif isinstance(features, str) and _is_names(features):
        names = [name.strip() for name in features.split(",") if name.strip()]
    else:
        return read_features(features)
    found = {name: feature_called(name, built_in) for name in names}
    if unknown := [name for name, feature in found.items() if feature is None]:
        choices = suggest(unknown[0], [*(feature.name for feature in built_in), *BUILT_IN])
        raise ConnoteError(
            f"`features`: {listing(unknown)} is neither a file nor built in. {choices} For a "
            "feature of your own, define its ends in a TOML or CSV file."
        )
    return read_features(list(dict.fromkeys(filter(None, found.values()))))


def _is_names(text: str) -> bool:
    """Whether a text is neither a built-in set of features nor a path."""
    return text not in BUILT_IN and not set(text) & set("/\\.") and not Path(text[:255]).exists()
