"""Skip-gram, sparse coding and SVD on a GPU."""

from importlib import resources


def source(name: str) -> str:
    """A kernel's CUDA source."""
    return resources.files(__package__).joinpath(f"{name}.cu").read_text("utf-8")
