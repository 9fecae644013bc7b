"""Write docs/reference.md from the options as the code declares them.

    python tools/write_reference.py

`tests/test_manual.py` fails until this has been run after a change to an option or its help.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import MISSING, replace
from pathlib import Path

import click

import connote
from connote.cli import COMMANDS, JOBS
from connote.cli.command import Command
from connote.methods.registry import CORPUS_METHODS, SPACE_METHODS, space_method
from connote.parameters import InStudy, Option, Parameters, describe, options_of
from connote.study.file.grammar import TESTS, fields_of, kind_of
from connote.study.matrices.registry import MATRIX_METHODS

PAGE = Path(__file__).parents[1] / "docs/reference.md"
ONLY_IN_PYTHON = (connote.load, connote.plan)
_BY_POSITION = {"target": "path"}  # `info`'s argument has another name on the command line
OPENING = """\
<!-- Written by tools/write_reference.py. Edit the options in src/, and run that. -->
# Reference

Every argument of every command, and every field of a study. [Commands](commands.md) and
[Python](python.md) say what they all share. A name in capitals is given by position. A flag that
ends in `...` may be repeated; other lists of values take commas, as in `--scale 1,7`. A flag for
true or false takes no value. Where a default is empty, the meaning says what happens without it."""
ENTRIES = """\
## Study entries

These are the fields of each kind of entry in a [study](studies.md). There a corpus, a space or a
test is given by its entry's name. Any space may also have `optional = true`."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A Markdown table. Outside backticks, what Markdown would act on is escaped."""

    def cell(text: str) -> str:
        return re.sub(r"(`.*?`)|([\\*<|])", lambda found: found[1] or "\\" + found[2], text)

    head, *body = ("| " + " | ".join(map(cell, row)) + " |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])


def code(*names: str) -> str:
    return ", ".join(f"`{name}`" for name in names)


def link(name: str) -> str:
    return f"[`{name}`](#{name})"


def summary(documented: object) -> str:
    return (inspect.getdoc(documented) or "").partition("\n\n")[0]


def facts(option: Option, default: object) -> list[str]:
    """What an option takes, its default and its meaning."""
    if default in (MISSING, inspect.Parameter.empty):
        shown = "required"
    else:
        shown = "" if default in (None, (), "") else code(repr(default))
    return [describe(replace(option, default=MISSING)), shown, option.help]


def arguments(function: Callable[..., object]) -> dict[str, list[str]]:
    """The facts of each of a function's arguments. Its signature has the last word on defaults."""
    written = inspect.signature(function).parameters
    return {
        name: facts(option, written[name].default if name in written else option.default)
        for name, option in options_of(function).items()
    }


def typed(parameter: click.Parameter) -> str:
    """An argument or a flag, as it is typed."""
    if isinstance(parameter, click.Argument):
        return code(str(parameter.name).upper() + "..." * (parameter.nargs < 0))
    flags = (*parameter.opts, *parameter.secondary_opts)
    return code(*(flag + " ..." * parameter.multiple for flag in flags))


def command_section(command: Command) -> Iterator[str]:
    given = {str(parameter.name): parameter for parameter in command.params}
    rows = []
    for name, (takes, default, meaning) in arguments(getattr(connote, command.function)).items():
        parameter = given.pop(name, None) or given.pop(_BY_POSITION.get(name, ""), None)
        if parameter and parameter.required and default != "required":
            default = "required on the command line"
        rows.append([code(name), typed(parameter) if parameter else "", takes, default, meaning])
    for flag in given.values():
        if isinstance(flag, click.Option):
            takes = "nothing" if flag.is_flag else "a path" if flag.metavar == "PATH" else "text"
            rows.append(["", typed(flag), takes, "", flag.help or ""])
        else:
            rows.append(["", typed(flag), "texts", "", "The items, typed out."])
    pieces = command.collect_usage_pieces(click.Context(command))
    usage = " ".join(["connote", str(command.name), *pieces])
    yield f"### {command.name}"
    yield f"{command.help}\n\n{code(usage)}, or {code('connote.' + command.function)} in Python."
    yield table(["Python", "Command line", "Takes", "Default", "Meaning"], rows)


def function_section(function: Callable[..., object]) -> Iterator[str]:
    yield f"### {function.__name__}"
    yield summary(function)
    rows = ([code(name), *rest] for name, rest in arguments(function).items())
    yield table(["Python", "Takes", "Default", "Meaning"], rows)


def kinds_of_entry() -> Iterator[tuple[str, type[Parameters]]]:
    """Each kind of entry, with what a study file says to choose it."""
    yield from ((f"A corpus with `{key}`", kind) for key, kind in CORPUS_METHODS.items())
    for name, kind in SPACE_METHODS.items():
        yield f'A space with `method = "{name}"`', kind
        if (adapted := space_method({"method": name, "from": ""})) is not kind:
            yield f'A space with `method = "{name}"` and `from`', adapted
    yield from ((f'A matrix with `method = "{name}"`', k) for name, k in MATRIX_METHODS.items())
    yield "A test on judgments", kind_of("tests", {})
    yield from ((f'A test with `on = "{name}"`', kind) for name, kind in TESTS.items())


def command_with(kind: type[Parameters], option: Option) -> str | None:
    """A command that has this option of a kind of entry: preferably one that shares its class."""
    owners = {
        name: same.owner
        for name, command in COMMANDS.items()
        if (same := command.options.get(option.name)) and same.help == option.help
    }
    related = [n for n, owner in owners.items() if issubclass(owner, kind) or owner in kind.__mro__]
    return next(iter(related or owners), None)


def entry_section(title: str, kind: type[Parameters]) -> Iterator[str]:
    shared: dict[str, list[str]] = {}
    own = []
    for field, option in fields_of(kind).items():
        filled = field == "spaces" or (option.mark(InStudy) or InStudy(field)).tests_by_default
        default = None if filled else option.default
        if command := command_with(kind, option):
            remarks = [f"its `{option.name}`"] * (field != option.name)
            remarks += ["required"] * (default is MISSING)
            remark = f" ({'; '.join(remarks)})" if remarks else ""
            shared.setdefault(command, []).append(code(field) + remark)
        else:
            takes, shown, meaning = facts(option, default)
            names = takes.startswith(("a space", "a corpus"))
            takes = "an entry's name" + "; or several" * ("several" in takes) if names else takes
            own.append([code(field), takes, shown, meaning])
    yield f"### {title}"
    yield summary(kind)
    yield from (f"As in {link(name)}: {', '.join(fields)}." for name, fields in shared.items())
    if own:
        yield table(["Field", "Takes", "Default", "Meaning"], own)


def parts() -> Iterator[str]:
    """The page's headings, paragraphs and tables."""
    yield OPENING
    contents = [[job, ", ".join(link(str(c.name)) for c in some)] for job, some in JOBS.items()]
    contents += [["In Python alone", ", ".join(link(f.__name__) for f in ONLY_IN_PYTHON)]]
    yield table(["Job", "Commands"], [*contents, ["Write a study", "[entries](#study-entries)"]])
    for job, commands in JOBS.items():
        yield f"## {job}"
        for command in commands:
            yield from command_section(command)
    yield "## In Python alone"
    for function in ONLY_IN_PYTHON:
        yield from function_section(function)
    yield ENTRIES
    for title, kind in kinds_of_entry():
        yield from entry_section(title, kind)


def reference() -> str:
    """The whole page."""
    return "\n\n".join(parts()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
