"""Python's names as the command line spells them. `connote.errors` shows the marks."""

import re
import shlex
from collections.abc import Mapping

FLAGS = {
    "output": ["--output", "-o"],
    "from_space": ["--from"],
    "from_folder": ["--from"],
    "covariates": ["--covariate"],
    "models": ["--model"],
    "overrides": ["--set"],
    "tokenised": ["--tokenised", "--tokenized"],
    "lowercase": ["--lowercase/--keep-case"],
    "center": ["--center/--no-center"],
}
"""The flags that are more than their parameter's name with hyphens."""

_COMMANDS = {"build_corpus": "corpus", "plan": "run --dry-run"}
_FIRST_TEXT = re.compile(r"'([^']*)'(?:, )?")
_MARKED = re.compile(r"`(?:connote\.(\w+)(?:\((.*?)\))?|(\w+)(?:=([^`]+))?)`")


def flag_of(name: str, value: str | None = None) -> str:
    """How to give a parameter, or to give it a value that is written as in Python."""
    on, _, off = FLAGS.get(name, ["--" + name.replace("_", "-")])[0].partition("/")
    if value in (None, "True", "False", "..."):
        return off if value == "False" and off else on
    if text := re.fullmatch(r"'(.*)'", str(value)):
        return f"{on} {shlex.quote(text[1])}"
    typed = re.sub(r"['\"()\[\]]", "", str(value)).replace(", ", ",")
    return f"{on} {typed}"


def in_flags(text: str, options: Mapping[str, str | None]) -> str:
    """Rewrite a message's marks. Of bare names, only a command's `options` are rewritten.

    Those that are given by position are there with their names in the usage line.
    """

    def typed(mark: re.Match[str]) -> str:
        function, argument, name, value = mark.groups()
        if function is None:
            return (options[name] or flag_of(name, value)) if name in options else mark[0]
        words = ["connote", _COMMANDS.get(function, function.replace("_", "-"))]
        if by_position := _FIRST_TEXT.match(argument or ""):
            words, argument = [*words, by_position[1]], argument[by_position.end() :]
        if argument:
            words.append(flag_of(*argument.split("=", 1)))
        return f"`{' '.join(words)}`"

    return _MARKED.sub(typed, text)
