"""Building a corpus from plain JSON Lines, and what text does to memory and to speed. Linux only.

Each measurement is the median of three, each in a new process.
"""

import json
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import Targets, describe_machine, sample_files, timed

import connote


def regex_loop(folder: str) -> None:
    """The usual way: a regular expression and a dictionary. It stores nothing."""
    ids: defaultdict[str, int] = defaultdict(lambda: len(ids))
    for path in sorted(Path(folder).iterdir()):
        with path.open("rb") as file:
            for line in file:
                words = re.findall(r"\w+(?:'\w+)*", json.loads(line)["text"].lower())
                np.fromiter(map(ids.__getitem__, words), np.uint32)


def child(task: str, source: str, output: str) -> None:
    """Do one task once the libraries are loaded, and print its seconds and peak private memory."""
    connote.train(connote.build_corpus(["a b"] * 5), progress=False)
    peak = [0]

    def watch() -> None:
        while True:
            private = re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())
            peak[0] = max(peak[0], int(private[1]) if private else 0)
            time.sleep(0.05)

    threading.Thread(target=watch, daemon=True).start()
    options = {"progress": False}
    tasks = {
        "regex": lambda: regex_loop(source),
        "build": lambda: connote.build_corpus(source, output, **options),
        "train": lambda: connote.train(source, epochs=1, **options),
        "train-all": lambda: connote.train(source, epochs=1, min_count=1, dims=16, **options),
    }
    print(timed(tasks[task])[0], peak[0] / 1e3)


def measure(task: str, source: Path, output: Path | None = None, times: int = 3) -> np.ndarray:
    """Seconds and megabytes."""
    results = []
    for _ in range(times):
        if output:
            shutil.rmtree(output, ignore_errors=True)
        line = [sys.executable, __file__, task, str(source), str(output)]
        results.append(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout.split())
    return np.median(np.array(results, float), axis=0)


def throughput(home: Path, targets: Targets) -> None:
    """The whole sample, beside a regular expression."""
    (home / "plain").mkdir()
    for path in sample_files():
        with lzma.open(path) as packed, (home / "plain" / path.stem).open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    seconds, megabytes = measure("build", home / "plain", home / "wiki.corpus")
    millions = connote.Corpus.open(home / "wiki.corpus").size / 1e6
    slow, _ = measure("regex", home / "plain", times=1)
    line = [sys.executable, "-m", "connote", "corpus", home / "plain", "-o"]
    whole = [
        timed(lambda i=i: subprocess.run([*line, home / str(i)], check=True, capture_output=True))[
            0
        ]
        for i in range(3)
    ]
    print(
        f"a regex loop: {millions / slow:.1f} M words/s; connote is {slow / seconds:.1f} times that"
    )
    print(f"the command, with Python's start-up: {millions / np.median(whole):.1f} M words/s")
    targets.check("M words/s", millions / seconds, least=10)
    targets.check("MB of memory", megabytes, most=1000)


def length(home: Path, targets: Targets) -> None:
    """Eight times the text, with the same vocabulary."""
    text = (home / "plain" / "transportation.jsonl").read_bytes()
    peaks = []
    for times in (2, 16):
        (home / "long.jsonl").write_bytes(text * times)
        _, building = measure("build", home / "long.jsonl", home / "long.corpus", 1)
        peaks.append([building, measure("train-all", home / "long.corpus", times=1)[1]])
    for name, growth in zip(("building", "training"), np.divide(peaks[1], peaks[0]), strict=True):
        targets.check(f"memory of {name} at 8 times the text", growth, most=1.25)


def short_lines(home: Path, targets: Targets) -> None:
    """The same nine million words, three or a thousand to a line."""
    corpus = connote.Corpus.open(home / "wiki.corpus")
    words = np.array(corpus.words, object)[corpus.ids[:9_000_000]]
    seconds = []
    for width in (1000, 3):
        (home / "lines.txt").write_text("\n".join(map(" ".join, words.reshape(-1, width))), "utf-8")
        building, _ = measure("build", home / "lines.txt", home / "lines.corpus")
        seconds.append([building, measure("train", home / "lines.corpus")[0]])
    for name, ratio in zip(
        ("building", "training"), np.divide(seconds[1], seconds[0]), strict=True
    ):
        targets.check(f"time of {name} on three-word lines", ratio, most=2)


def main() -> None:
    """Run every measurement."""
    describe_machine()
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        for part in (throughput, length, short_lines):
            part(Path(folder), targets)
    targets.finish()


if __name__ == "__main__":
    child(*sys.argv[1:]) if sys.argv[1:] else main()
