import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

# Numba's cache misses edits to imported files, so each test session compiles afresh.
os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(prefix="connote-numba-")
atexit.register(shutil.rmtree, os.environ["NUMBA_CACHE_DIR"], ignore_errors=True)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

TOPICS = {
    "nature": [["otter", "beaver", "seal"], ["heron", "eagle", "owl"]],
    "transport": [["car", "bus", "truck"], ["ship", "boat", "ferry"]],
}


def write_topics(path):
    """Generated text in which the words of a group share their neighbours."""
    random = np.random.default_rng(0)
    with path.open("w") as file:
        for i in range(400):
            topic = list(TOPICS)[i % 2]
            group = random.integers(2)
            own = TOPICS[topic][group] + [f"{topic}{group}x{k}" for k in range(12)]
            words = random.choice(own + [f"filler{k}" for k in range(10)], random.integers(20, 90))
            record = {"title": f"page {i}", "topic": topic, "year": 1990 + i % 30}
            file.write(json.dumps({**record, "text": " ".join(words)}) + "\n")
    return path


@pytest.fixture(scope="session")
def topics_file(tmp_path_factory):
    return write_topics(tmp_path_factory.mktemp("text") / "topics.jsonl")


@pytest.fixture(scope="session")
def topics(topics_file):
    import connote

    return connote.build_corpus(topics_file, topics_file.with_name("topics.corpus"))


@pytest.fixture(scope="session")
def trained(topics):
    import connote

    return connote.train(
        topics, topics.path.with_name("topics.space"), seeds=3, dims=20, subsample=0
    )


@pytest.fixture
def ratings_file(tmp_path):
    """Generated ratings of the nature words: high within a group and low between."""
    words = [(word, g) for g, group in enumerate(TOPICS["nature"]) for word in group]
    rows = [
        f"{a},{b},{(6 if g == h else 1) + (i + j) % 3 / 2}"
        for i, (a, g) in enumerate(words)
        for j, (b, h) in enumerate(words[:i])
    ]
    path = tmp_path / "ratings.csv"
    path.write_text("word1,word2,similarity\n" + "\n".join(rows) + "\n")
    return path


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("CONNOTE_DATA", "nowhere")).resolve()
    if not (folder / "leuven").is_dir():
        pytest.skip("needs the real data sets: set CONNOTE_DATA")
    return folder


@pytest.fixture
def command(tmp_path):
    """Run the command line in a process of its own, in the test's folder."""

    def run(*arguments, ok=True, **options):
        line = [sys.executable, "-m", "connote", *map(str, arguments)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run
