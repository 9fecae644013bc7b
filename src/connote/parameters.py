"""Options, each declared once: its type, range, default and help.

A command's options are the fields of one `Parameters` class. The checks, the flags, the study
file's grammar, the cache key and the manual's reference are all read from those fields::

    class Toy(Parameters):
        corpus: Annotated[CorpusLike, Input("corpus")]
        '''The text to learn from.'''
        dims: Annotated[int, Interval(ge=1, le=500)] = 50
        '''Dimensions of the space.'''
"""

import ast
import inspect
import itertools
import os
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from functools import cache, cached_property
from typing import Annotated, ClassVar, Literal, Self, TypeVar, dataclass_transform, get_args

from annotated_types import Interval
from pydantic import ConfigDict, TypeAdapter, ValidationError

from connote.errors import ConnoteError, check_choice, listing

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])
InputKind = Literal[
    "corpus", "space", "size", "words", "items", "features", "judgments", "texts", "file", "model",
    "list", "conditions", "test", "overrides", "vectors",
]  # fmt: skip


@dataclass(frozen=True)
class Input:
    """Marks an option that has a reader of its own, which checks it. It may name `many` things."""

    kind: InputKind
    many: bool = False
    built_in: Collection[str] = ()
    """Names that stand for no file."""
    files_of: Callable[[str], Iterable[object]] | None = None
    """Gives the files that a text stands for, where it need not be a path."""


@dataclass(frozen=True)
class OneOf:
    """Marks an option whose value, or each of whose values, is one of some words."""

    choices: Collection[str]


@dataclass(frozen=True)
class Several:
    """Marks a list, for which one value will do. With `commas`, a text such as `a,b` is split."""

    commas: bool = False

    def split(self, value: object) -> tuple[object, ...]:
        """The entries of a value."""
        if isinstance(value, str):
            value = filter(str.strip, value.split(",")) if self.commas else [value]
        entries = map(_plain, value if isinstance(value, Iterable) else [value])
        return tuple(e.strip() if self.commas and isinstance(e, str) else e for e in entries)


@dataclass(frozen=True)
class InStudy:
    """Marks an option that a study file calls by another name or, with None, does not take.

    With `tests_by_default`, a study that leaves it out gives it the words of all its tests.
    """

    name: str | None
    tests_by_default: bool = False


Positive = Annotated[int, Interval(ge=1)]
NonNegative = Annotated[int, Interval(ge=0)]
Names = Annotated[Sequence[str], Several()]
Numbers = Annotated[Sequence[float], Several(commas=True)]


def _parts(hint: object) -> Iterator[object]:
    """A type, and every type and mark that is inside it."""
    yield hint
    for argument in get_args(hint):
        yield from _parts(argument)


def _plain(value: object) -> object:
    """A NumPy number as Python's own, and a path as text."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if hasattr(value, "item") and getattr(value, "ndim", 1) == 0 else value


@cache
def _field_docstrings(owner: type) -> dict[str, str]:
    """The text that stands under each of a class's own fields."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
    except (OSError, TypeError):  # a class typed at a prompt has no source
        return {}
    return {
        ast.unparse(field.target): " ".join(str(text.value.value).split())
        for field, text in itertools.pairwise(ast.iter_child_nodes(definition))
        if isinstance(field, ast.AnnAssign)
        and isinstance(text, ast.Expr)
        and isinstance(text.value, ast.Constant)
    }


@dataclass(frozen=True, eq=False)
class Option:
    """One field of a `Parameters` class. With no default, `default` is `dataclasses.MISSING`."""

    owner: type
    name: str
    hint: object
    default: object

    def mark(self, kind: type[T]) -> T | None:
        """The mark of some kind on this option, if it has one."""
        return next((part for part in _parts(self.hint) if isinstance(part, kind)), None)

    @cached_property
    def base_type(self) -> type:
        """What one value is: bool, int, float or str. An input counts as str."""
        parts = [] if self.mark(Input) else list(_parts(self.hint))
        return next((kind for kind in (str, bool, float, int) if kind in parts), str)

    @property
    def is_path(self) -> bool:
        """Whether it says where to write."""
        return not self.mark(Input) and os.PathLike[str] in _parts(self.hint)

    @property
    def has_plain_default(self) -> bool:
        """Whether the default is a value worth showing, and not the lack of one."""
        return self.default not in (MISSING, None, ())

    @property
    def help(self) -> str:
        """What the option does."""
        texts = (_field_docstrings(owner).get(self.name) for owner in self.owner.__mro__[:-1])
        return next(filter(None, texts), "")

    @property
    def accepts(self) -> str:
        """The values that are allowed, in words."""
        several, span = self.mark(Several), self.mark(Interval)
        if choices := self.mark(OneOf):
            return f"{'any' if several else 'one'} of {listing(choices.choices, 20)}"
        if self.is_path:
            return "a path"
        one, many = {
            bool: ("true or false", ""),
            int: ("a whole number", "whole numbers"),
            float: ("a number", "numbers"),
            str: ("text", "texts"),
        }[self.base_type]
        if self.base_type is str and int in _parts(self.hint):
            return "a whole number or text"
        noun = many if several else one
        if span is None:
            return noun
        if span.le is None:
            return f"{noun} of at least {span.ge:,g}"
        return f"{noun} from {span.ge:,g} to {span.le:,}"

    @cached_property
    def _adapter(self) -> TypeAdapter[object]:
        """What checks the type and the range. A number with a range must be finite."""
        config = ConfigDict(strict=True, allow_inf_nan=self.mark(Interval) is None)
        return TypeAdapter(self.hint, config=config)  # type: ignore[arg-type]

    def checked(self, value: object) -> object:
        """A value in its plain form, or an error that names the option. None is the default."""
        is_empty = isinstance(value, str) and not value and self.default in (None, ())
        if (value is None and self.default is not MISSING) or is_empty:
            return False if isinstance(self.default, bool) else self.default
        if reads := self.mark(Input):
            # An iterator can be read only once. Documents may be too many to hold.
            return list(value) if isinstance(value, Iterator) and reads.kind != "texts" else value
        if self.base_type is bool:
            return bool(value)
        several, plain = self.mark(Several), _plain(value)
        if several:
            plain = several.split(plain)
        elif type(plain) is int and int not in _parts(self.hint) and self.base_type is str:
            plain = str(plain)  # such as a column that is headed 2024
        if choices := self.mark(OneOf):
            for choice in plain if isinstance(plain, tuple) else [plain]:
                check_choice(f"`{self.name}`", choice, choices.choices)
        try:
            return self._adapter.validate_python(plain)
        except ValidationError:
            raise ConnoteError(f"`{self.name}` must be {self.accepts}, not {value!r}.") from None


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Parameters:
    """A frozen dataclass of options, which are checked when it is made."""

    options: ClassVar[Mapping[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared = fields(dataclass(frozen=True, kw_only=True)(cls))  # type: ignore[arg-type]
        cls.options = {f.name: Option(cls, f.name, f.type, f.default) for f in declared}

    def __post_init__(self) -> None:
        for name, option in self.options.items():
            object.__setattr__(self, name, option.checked(getattr(self, name)))
        self.check()

    def check(self) -> None:
        """Refuse values that are each allowed, but not together."""

    @classmethod
    def from_values(cls, values: Mapping[str, object]) -> Self:
        """The parameters that a mapping holds by name, as one from a study file does."""
        return cls(**values)

    def changed(self, values: Mapping[str, object]) -> Self:
        """A copy with other values for some options, which are checked in turn."""
        return self.from_values({**self.values(), **values})

    def values(self, names: Iterable[str] | None = None) -> dict[str, object]:
        """The value of each of some options, by name; by default, of them all."""
        return {name: getattr(self, name) for name in (self.options if names is None else names)}

    def given(self, names: Iterable[str]) -> list[str]:
        """Those of some options that are not at their defaults, as a message names them."""
        return [
            f"`{name}`"
            for name, value in self.values(names).items()
            if not isinstance(value, str | int | float | tuple | None)  # a table is no default
            or value != self.options[name].default
        ]

    def all_inputs(self) -> Iterator[object]:
        """Each thing that is to be read, which no output may replace."""
        for name, option in self.options.items():
            if reads := option.mark(Input):
                value = getattr(self, name)
                if isinstance(value, Mapping) and reads.kind == "space":
                    value = list(value.values())  # its keys are only names
                for source in _each(value) if reads.many else [value]:
                    if reads.files_of and isinstance(source, str):
                        yield from reads.files_of(source)
                    else:
                        yield source


def _each(value: object) -> Iterable[object]:
    """The entries of a collection; or else the one value, which a table or a space is."""
    is_one = isinstance(value, str) or hasattr(value, "vectors") or hasattr(value, "columns")
    return value if isinstance(value, Collection) and not is_one else [value]


def options_of(function: Callable[..., object]) -> dict[str, Option]:
    """The options of a function that `takes` has marked, in the order of its signature."""
    return vars(function)["options"]


def takes(*classes: type[Parameters]) -> Callable[[Function], Function]:
    """Tie a command's function to the classes that declare its options.

    The first class that has an argument's name declares it. `**keywords` stands for all their
    other options. The docstring gains a Parameters section, ahead of its Returns.
    """
    declared = {name: o for owner in reversed(classes) for name, o in owner.options.items()}

    def decorate(function: Function) -> Function:
        options: dict[str, Option] = {}
        for name, argument in inspect.signature(function).parameters.items():
            if argument.kind is argument.VAR_KEYWORD:
                options |= declared | options
            else:  # a function may need what its class does not, or the reverse
                default = MISSING if argument.default is argument.empty else argument.default
                options[name] = replace(declared[name], default=default)
        vars(function)["options"] = options
        lines = ["Parameters", "----------"]
        for name, option in options.items():
            help_lines = textwrap.wrap(option.help, 88)
            lines += [f"{name} : {describe(option)}", *(f"    {line}" for line in help_lines)]
        section = "\n".join([*lines, "", "Returns\n---"])
        function.__doc__ = (inspect.getdoc(function) or "").replace("Returns\n---", section, 1)
        return function

    return decorate


_INPUTS: dict[InputKind, str] = {
    "corpus": "a corpus, or its path",
    "space": "a space, or the path of one or of a vector file",
    "size": "a number of words, as in 2.7M, or a corpus to match",
    "words": "words, a file of them, or a named data set",
    "items": "words with commas between, a named data set, a file or a folder of images; in Python "
    "also a list, a mapping or a DataFrame",
    "features": "a built-in name, a TOML or CSV file, or Feature objects",
    "judgments": "a named data set, a file, a folder or a DataFrame",
    "texts": "files, folders, globs or documents",
    "file": "a path",
    "vectors": "a space, a vector file, or another library's vectors",
    "model": "a name or a folder",
    "list": "words, or a file of them",
    "overrides": "KEY=VALUE texts, or a mapping",
    "test": "the name of a test",
    "conditions": "conditions, or a mapping from names to values",
}


def describe(option: Option) -> str:
    """What an option takes and its default, for a docstring or the manual."""
    reads = option.mark(Input)
    kind = _INPUTS[reads.kind] if reads else option.accepts
    if reads and reads.many:
        kind += "; or several"
    if option.has_plain_default:
        return f"{kind}, default {option.default!r}"
    return kind if option.default is MISSING else f"{kind}, optional"
