"""Record what connote does on many small cases, and compare two recordings.

    PYTHONPATH=old/src python tools/record_outputs.py record before
    PYTHONPATH=new/src python tools/record_outputs.py record after
    python tools/record_outputs.py compare before after

The cases are in `recorded_cases.toml`, and use the public surface alone. Results are compared bit
for bit, so make both recordings on one machine and with the same libraries.
"""

import argparse
import difflib
import gzip
import hashlib
import io
import logging
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import time
import tomllib
import traceback
import warnings
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from recorded_inputs import write_inputs
from threadpoolctl import threadpool_limits

Case = str | dict[str, str]
"""A command line without `connote`, or a table with a script under `python`."""

CASES = Path(__file__).with_name("recorded_cases.toml")
BASE = "base"
ON_REQUEST = {"encode"}
"""Groups that run only if they are named, since they download a model."""

_TIME = r"\d[\d.]* (?:s|min|h)"
_RATE = rf"(?:\d[\d.]*[kMB]? [\w ]+?/s|{_TIME} each)"
_PROGRESS = re.compile(rf"^.*: (?:\d+%, {_RATE}, {_TIME} left|[\d.]+[kMB]? \w+, {_RATE})\n", re.M)
_BAR = re.compile(r"^.*\d%\|.*\n", re.M)  # tqdm's, from a library that loads a model
_TIMING = re.compile(rf"{_TIME}, {_RATE}")
_DATA_FOLDER = re.compile(r"data-[0-9a-f]{12}(?:-[0-9a-f]{4})?")
_RANDOM_SUFFIX = re.compile(rb'("data-[0-9a-f]{12})-[0-9a-f]{4}"')


def files_under(folder: Path) -> Iterator[Path]:
    """Every file, through links, but for a study's cache."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        if Path(parent).suffix == ".study" and "cache" in folders:
            folders.remove("cache")
        yield from (Path(parent, name) for name in names)


class Watcher:
    """Tells which files of a folder have a new content, and which have gone."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._seen: dict[Path, tuple[tuple[int, ...], bytes]] = {}

    def changes(self) -> tuple[list[Path], list[Path]]:
        """The paths written and the paths removed since the last call."""
        before, self._seen = self._seen, {}
        for file in files_under(self._folder):
            path, status = file.relative_to(self._folder), file.stat()
            stamp = status.st_ino, status.st_size, status.st_ctime_ns
            if path in before and before[path][0] == stamp:
                self._seen[path] = before[path]
            else:
                self._seen[path] = stamp, hashlib.sha256(file.read_bytes()).digest()
        written = [p for p, now in self._seen.items() if p not in before or before[p][1] != now[1]]
        return written, sorted(before.keys() - self._seen.keys())


@contextmanager
def own_state() -> Iterator[None]:
    """Undo what a command sets for the whole process, so that cases can share one."""
    logger, arguments = logging.getLogger("connote"), sys.argv
    handlers, level = list(logger.handlers), logger.level
    signals = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with warnings.catch_warnings():
            yield
    finally:
        sys.argv, logger.handlers = arguments, handlers
        logger.setLevel(level)
        for number, handler in signals.items():
            signal.signal(number, handler)


def show(*values: Any) -> None:
    """Print tables and arrays whole, with their types and every digit."""
    for value in values:
        if isinstance(value, pd.DataFrame):
            print(*value.dtypes)
            print(value.to_csv())
        elif isinstance(value, np.ndarray):
            print(value.dtype, value.shape, *np.atleast_2d(value).tolist(), sep="\n")
        else:
            print(repr(value))


def print_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    """Show a warning without its place in the source."""
    print(f"{category.__name__}: {message}", file=sys.stderr)


def run_case(case: Case) -> dict[str, str]:
    """The status, stdout and stderr of a case. An exception's status is its class's name."""
    import connote
    from connote.cli import main

    out, err, status = io.StringIO(), io.StringIO(), "0"
    with own_state(), redirect_stdout(out), redirect_stderr(err):
        try:
            if isinstance(case, str):
                sys.argv = ["connote", *shlex.split(case)]
                main()
            else:
                warnings.showwarning = print_warning
                warnings.simplefilter("always", connote.ConnoteWarning)
                exec(case["python"], {"connote": connote, "np": np, "pd": pd, "show": show})
        except SystemExit as stop:
            status = str(stop.code or 0)
            if stop.code in (128 + signal.SIGINT, 128 + signal.SIGTERM):
                raise
        except Exception as error:
            status = type(error).__name__
            print(error, file=sys.stderr)
            if not isinstance(error, connote.ConnoteError):
                traceback.print_exc(file=sys.__stderr__)
    return {"status": f"{status}\n", "stdout": out.getvalue(), "stderr": err.getvalue()}


def record_group(cases: dict[str, Case], scratch: Path, name: str, into: Path) -> None:
    """Run a group's cases in order in one folder, and store each under its name."""

    def store(path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.replace(os.fsencode(scratch), b"<scratch>"))

    (work := scratch / name).mkdir()
    shutil.rmtree(into, ignore_errors=True)
    watcher, failed, start = Watcher(work), 0, time.monotonic()
    for label, case in cases.items():
        with chdir(work), threadpool_limits(1):
            streams = run_case(case)
        written, removed = watcher.changes()
        streams["removed"] = "".join(f"{_DATA_FOLDER.sub('data-*', str(p))}\n" for p in removed)
        for stream, text in streams.items():
            store(into / label / stream, text.encode(errors="backslashreplace"))
        for path in written:
            store(into / label / "files" / path, (work / path).read_bytes())
        failed += streams["status"] != "0\n"
    seconds = time.monotonic() - start
    print(f"{name}: {len(cases)} cases, {failed} with an error, {seconds:.0f} s", flush=True)


def record(folder: Path, only: list[str], reuse: Path | None, inputs: Path | None) -> None:
    """Record the groups in `only`, or all that can run."""
    groups = tomllib.loads(CASES.read_text("utf-8"))
    texts = groups.pop("files")
    if unknown := set(only) - groups.keys():
        sys.exit(f"No group {', '.join(sorted(unknown))}. There are: {', '.join(groups)}.")
    if not (data := os.environ.get("CONNOTE_DATA")):
        sys.exit("Name the folder of real data in CONNOTE_DATA.")
    if reuse and not (reuse / BASE).is_dir():
        sys.exit(f"{reuse} has no group {BASE} to reuse.")
    wanted = only or [name for name in groups if name not in ON_REQUEST]
    if "readers" in wanted and inputs is None:
        if only:
            sys.exit("The group readers needs --inputs.")
        print("readers: left out, for want of --inputs")
        wanted.remove("readers")

    import connote

    print(f"Recording {Path(connote.__file__).parent}", flush=True)
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        (scratch / "data").symlink_to(Path(data).resolve())
        if inputs:
            shutil.copytree(inputs, scratch / "untidy")
        write_inputs(scratch / "in", scratch / "data", texts)
        os.environ["CONNOTE_DATA"] = str(scratch / "data")
        os.environ["CONNOTE_CACHE"] = str(scratch / "downloads")
        os.environ["COLUMNS"] = "100"
        if reuse and BASE not in only:
            for made in (reuse / BASE).glob("*/files"):
                shutil.copytree(made, scratch / BASE, dirs_exist_ok=True)
        else:
            record_group(groups[BASE], scratch, BASE, folder / BASE)
        for name in dict.fromkeys(wanted):
            if name != BASE:
                record_group(groups[name], scratch, name, folder / name)


def read_case(folder: Path) -> dict[str, bytes]:
    """What was stored for a case, less what differs between two runs of the same code."""
    found = {}
    for file in sorted(files_under(folder)):
        name, content = file.relative_to(folder).as_posix(), file.read_bytes()
        if name == "stderr":
            kept = _BAR.sub("", _PROGRESS.sub("", content.decode()))
            content = _TIMING.sub("<time>", kept).encode()
        elif name == "removed":
            content = b"\n".join(sorted(content.splitlines()))
        elif file.suffix == ".gz":  # its header differs each time
            content = gzip.decompress(content)
        elif file.name == "manifest.json":
            content = _RANDOM_SUFFIX.sub(rb'\1"', content)
        # The manifest holds the data folder's name; without it here, changed files still pair up.
        found[_DATA_FOLDER.sub("data-*", name)] = content
    return found


def text_difference(old: str, new: str, most: int) -> list[str]:
    """The first lines that differ, each cut to the place where it does."""
    first, second = old.splitlines(), new.splitlines()
    lines: list[str] = []
    for kind, i, j, k, m in difflib.SequenceMatcher(None, first, second).get_opcodes():
        if kind != "equal":
            letters = zip(first[i], second[k], strict=False) if kind == "replace" else ()
            same = next((at for at, (a, b) in enumerate(letters) if a != b), 0)
            start = same - 40 if same > 100 else 0
            for sign, changed in (("-", first[i:j]), ("+", second[k:m])):
                lines += [f"{sign} {line[start:][:160]}" for line in changed[: max(most // 2, 1)]]
    return lines[:most] + ["..."] * (len(lines) > most) or ["the line ends differ"]


def difference(name: str, old: bytes | None, new: bytes | None, most: int) -> list[str]:
    """A few lines on how two versions of a file differ."""
    if old is None or new is None:
        return ["only in the new" if old is None else "only in the old"]
    try:
        if name.endswith(".npy"):
            first, second = (np.load(io.BytesIO(content)) for content in (old, new))
            if (first.dtype, first.shape) != (second.dtype, second.shape):
                return [f"- {first.dtype} {first.shape}", f"+ {second.dtype} {second.shape}"]
            gap = np.abs(first.astype(float) - second).max(initial=0)
            return [f"{(first != second).sum()} of {first.size} values, by up to {gap:.3g}"]
        if name.endswith(".parquet"):
            first, second = (pd.read_parquet(io.BytesIO(c)).to_csv() for c in (old, new))
            if first == second:
                return ["the same cells, stored differently"]
            return text_difference(first, second, most)
        return text_difference(old.decode(), new.decode(), most)
    except (ValueError, OSError):
        return [f"other bytes: {len(old)} before, and {len(new)} now"]


def compare(old: Path, new: Path, most: int) -> bool:
    """Print how the groups of `new` differ from those of `old`, and say whether results do."""
    before, after = ({path.name for path in side.glob("*/")} for side in (old, new))
    if not before or not after:
        sys.exit(f"{new if before else old} holds no recording.")
    results: dict[str, list[str]] = {}
    wording: dict[str, list[str]] = {}
    cases = {p.relative_to(side) for side in (old, new) for g in after for p in side.glob(f"{g}/*")}
    for case in sorted(cases):
        first, second = read_case(old / case), read_case(new / case)
        if not first or not second:
            results[str(case)] = [f"  only in the {'old' if first else 'new'}"]
            continue
        names = [n for n in first | second if first.get(n) != second.get(n)]
        names.sort(key=lambda name: (name.startswith("files/"), name))
        for place, name in enumerate(names):
            lines = (wording if name == "stderr" else results).setdefault(str(case), [])
            if place == most:
                lines.append(f"  and {len(names) - most} more")
            elif place < most or not name.startswith("files/"):
                changed = difference(name, first.get(name), second.get(name), most)
                lines += [f"  {name}", *(f"    {line}" for line in changed)]
    for title, found in (("Results", results), ("Wording on stderr", wording)):
        print(f"== {title}: {len(found)} of {len(cases)} cases differ")
        for label, lines in found.items():
            print(label, *lines, sep="\n")
    if skipped := before - after:
        print(f"Not in {new}, so not compared: {', '.join(sorted(skipped))}")
    return bool(results)


def main() -> None:
    """Run one of the two subcommands."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    recording = commands.add_parser("record", help="run the cases with the importable connote")
    recording.add_argument("folder", type=Path, help="the groups that are run are replaced in it")
    recording.add_argument("--only", nargs="+", default=[], metavar="GROUP")
    recording.add_argument("--reuse", type=Path, metavar="OLD", help=f"take {BASE} from OLD")
    recording.add_argument("--inputs", type=Path, help="the untidy files for the group readers")
    comparing = commands.add_parser("compare", help="exit with 1 if results differ")
    comparing.add_argument("old", type=Path)
    comparing.add_argument("new", type=Path)
    comparing.add_argument("--most", type=int, default=6, help="files of a case, lines of a file")
    given = parser.parse_args()
    if given.command == "record":
        record(given.folder.resolve(), given.only, given.reuse, given.inputs)
    else:
        sys.exit(int(compare(given.old, given.new, given.most)))


if __name__ == "__main__":
    main()
