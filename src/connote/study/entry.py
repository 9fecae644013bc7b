"""What all entries of a study file share."""

from dataclasses import fields
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from connote.corpus.selection import parse_size

T = TypeVar("T")
Many = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
"""A list, for which a single value may be written."""

Seed = Annotated[int, Field(ge=0)]
Positive = Annotated[int, Field(ge=1)]
Device = Literal["cpu", "cuda"]
Size = Positive | str


class Entry(BaseModel):
    """One corpus, space or test."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    lists: ClassVar[tuple[str, ...]] = ()
    """Fields in which a list is one value. In any other, a list is a sweep."""

    paths: ClassVar[tuple[str, ...]] = ()
    """Fields in which a string names a file."""

    names: ClassVar[dict[str, str]] = {}
    """Fields that name other entries, and the section that those are in."""

    def parameters(self) -> dict[str, Any]:
        """The fields that are plain settings, as keyword arguments."""
        skipped = {*self.paths, *self.names, "source", "method"}
        return {name: value for name, value in self if name not in skipped}

    def sources(self) -> list[tuple[str, str]]:
        """The section and the name of each entry that this one is made from."""
        given = self.model_dump(by_alias=True)
        return [
            (section, name)
            for key, section in self.names.items()
            for name in (given[key] if isinstance(given[key], list) else [given[key]])
            if isinstance(name, str) and not (key == "size" and parse_size(name))
        ]

    def patterns(self) -> list[str]:
        """The files that the entry names singly."""
        return [value for key in self.paths if isinstance(value := getattr(self, key), str)]

    def _settings(self, kind: type[T]) -> T:
        """The dataclass that holds and checks some of the fields."""
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})  # type: ignore[arg-type]
