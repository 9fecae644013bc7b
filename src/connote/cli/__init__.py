"""The command line: parse, call one function, print."""

import atexit
import gc
import logging
import os
import signal
import sys
import warnings
from typing import Annotated, Any, NoReturn

import typer

from connote.cli import (
    corpora,
    evaluation,
    factorising,
    features,
    gathering,
    interpreting,
    spaces,
    studies,
    tuning,
)
from connote.cli.printing import plain
from connote.errors import ConnoteError, ConnoteWarning
from connote.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    studies.demo,
    studies.run,
    corpora.corpus,
    corpora.context,
    corpora.categories,
    corpora.mix,
    spaces.train,
    tuning.tune,
    tuning.encode,
    factorising.svd,
    factorising.nnse,
    factorising.lda,
    evaluation.evaluate,
    evaluation.compare,
    evaluation.raters,
    evaluation.similarity,
    features.project,
    features.check_features,
    features.propose,
    features.regress,
    gathering.collect,
    gathering.fetch,
    spaces.neighbors,
    interpreting.explain,
    interpreting.dimensions,
    tuning.shift,
    interpreting.interpretability,
    interpreting.intruders,
    interpreting.score_intrusion,
    spaces.info,
    spaces.convert,
):
    app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"connote {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learn word meaning from text in a chosen context, and test it against people."""


def _show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    kind = "Note" if issubclass(category, ConnoteWarning) else category.__name__
    print(f"{kind}: {plain(message)}", file=sys.stderr)


def _fail(message: object, status: int = 1) -> NoReturn:
    print(f"Error: {plain(message)}", file=sys.stderr)
    sys.exit(status)


class _Stopped(BaseException):
    """Ctrl-C or a scheduler's signal, which unwinds the work so that drafts are removed."""


def _stop(number: int, _: object) -> NoReturn:
    raise _Stopped(number)


def main() -> None:
    """Run one command. Results go to stdout, and everything else to stderr."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    logging.getLogger("connote").addHandler(logging.StreamHandler())
    logging.getLogger("connote").setLevel(logging.INFO)
    warnings.showwarning = _show_warning
    warnings.simplefilter("always", ConnoteWarning)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    atexit.register(gc.freeze)  # spares the collector a last walk through every library
    try:
        app(prog_name="connote")
    except ConnoteError as error:
        _fail(error)
    except _Stopped as stopped:
        _fail("stopped. Nothing half-written was kept.", 128 + stopped.args[0])
    except MemoryError:
        _fail("out of memory. Use fewer --threads or --dims, or a higher --min-count.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the disk.")
