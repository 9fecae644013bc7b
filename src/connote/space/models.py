"""A model is whatever gives the similarity of two items: a space, or a labelled matrix."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, TypeAlias

import numpy as np

from connote.compute.arrays import Floats, Ints, slices
from connote.errors import ConnoteError, counted
from connote.parameters import Input
from connote.space.matching import MatchedItems
from connote.space.matrices.matrix import MatchedRows, SimilarityMatrix
from connote.space.matrices.opening import matrices_in, square_vectors
from connote.space.model import Space
from connote.space.opening import distinct_names, is_one_space, load

Model: TypeAlias = Space | SimilarityMatrix
Matched: TypeAlias = MatchedItems | MatchedRows

ModelLike: TypeAlias = object
"""A space or other vectors, a `Prediction`, a labelled DataFrame or `RDMs`; or the path of one."""
Models: TypeAlias = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]
ModelsInput = Annotated[Models, Input("space", many=True)]

_PAIRS_AT_ONCE = 512


def open_models(
    source: ModelLike, holds: str | None = None, labels: Sequence[str] = ()
) -> Sequence[Model]:
    """The one model that something is, or the several of a stack of `RDMs`.

    `holds` says whether a matrix is of similarities or of distances, and `labels` name its items,
    where it does not show that itself.
    """
    if isinstance(source, Space):
        return [source]
    if matrices := matrices_in(source, holds, labels):
        return matrices
    space = load(source)
    return [square_vectors(space, holds) or space]


def open_model(source: ModelLike, holds: str | None = None) -> Model:
    """A space or a matrix, from a source that must hold only one."""
    first, *others = open_models(source, holds)
    if others:
        place = source if isinstance(source, str | os.PathLike) else "The RDMs"
        many = counted(len(others) + 1, "matrix", "matrices")
        raise ConnoteError(f"{place} holds {many}, where one is needed. Give one, or their mean.")
    return first


def is_one_model(models: Models) -> bool:
    """Whether this is no collection of models, though it may iterate."""
    return isinstance(models, np.ndarray) or is_one_space(models)


def named_models(
    models: Models, holds: str | None = None, labels: Sequence[str] = ()
) -> dict[str, Model]:
    """Models under distinct names: a mapping's keys, or else their own."""
    sources: list[tuple[str | None, ModelLike]] = [(None, models)]
    if isinstance(models, Mapping):
        sources = [(str(key), source) for key, source in models.items()]
    elif isinstance(models, Iterable) and not is_one_model(models):
        sources = [(None, source) for source in models]
    if not sources:
        raise ConnoteError("Give at least one space.")
    names, longer, opened = [], [], list[Model]()
    for key, source in sources:
        for model in (held := open_models(source, holds, labels)):
            name = model.name if key is None else f"{key}: {model.name}" if held[1:] else key
            names.append(name)
            longer.append(source if isinstance(source, str | os.PathLike) else name)
            opened.append(model)
    return dict(zip(distinct_names(names, longer), opened, strict=True))


def match(model: Model, ids: Sequence[str], words: Sequence[str], compose: bool = False) -> Matched:
    """Where some stimuli are: in a space by their words, and in a matrix by their ids first."""
    if isinstance(model, Space):
        return MatchedItems(model, words, compose=compose)
    return MatchedRows(model, ids, words)


def pair_similarities(matched: Matched, pairs: Ints) -> Floats:
    """Each run's cosines or cells, with NaN for those that the model lacks.

    `pairs` may have any shape that ends in 2. The result has runs, and then the rest of that shape.
    """
    if isinstance(matched, MatchedRows):
        return matched.similarities(pairs)
    runs, flat = matched.run_vectors(), pairs.reshape(-1, 2)
    cosines = np.empty((len(runs), len(flat)))
    for part in slices(len(flat), _PAIRS_AT_ONCE):
        cosines[:, part] = (runs[:, flat[part, 0]] * runs[:, flat[part, 1]]).sum(axis=-1)
    cosines = cosines.reshape(len(runs), *pairs.shape[:-1])
    return np.where(matched.known[pairs].all(axis=-1), cosines, np.nan)


def similarities_among(matched: Matched) -> Floats:
    """Items by items, as the mean over runs; NaN where the model lacks an item or a cell.

    A space gives cosines. A matrix gives its own values, with their sign turned if they are
    distances, so they may be on any scale.
    """
    if isinstance(matched, MatchedRows):
        every = np.moveaxis(np.indices((len(matched.known),) * 2), 0, -1)
        return matched.similarities(every).mean(axis=0)
    runs = matched.run_vectors()
    cosines = sum(vectors @ vectors.T for vectors in runs) / len(runs)
    return np.where(np.outer(matched.known, matched.known), cosines, np.nan)
