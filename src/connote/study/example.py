"""The demo: a small study of the real text and ratings that gensim's wheel carries."""

from importlib import resources, util
from pathlib import Path

from connote.compute.progress import log
from connote.compute.resources import Resources
from connote.errors import ConnoteError
from connote.io.reading import PathLike
from connote.parameters import Parameters, takes
from connote.study.runner import StudyResult, run

_INPUTS = {
    "corpora.excerpt.files": "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2",
    "tests.wordsim353.on": "wordsim353.tsv",
    "tests.simlex999.on": "simlex999.txt",
}


def demo_data() -> Path:
    """The folder of gensim's test data. gensim itself is never imported."""
    package = util.find_spec("gensim")
    folder = (
        Path(package.origin).parent / "test" / "test_data" if package and package.origin else None
    )
    if folder is None or not all((folder / name).is_file() for name in _INPUTS.values()):
        raise ConnoteError(
            "The demo reads a Wikipedia excerpt and ratings that come with gensim. Install them "
            'with: pip install ".[demo]" in connote\'s folder, or pip install gensim'
        )
    return folder


class _Demo(Parameters):
    """Where the demo goes."""

    output: PathLike = "connote-demo"
    """The folder to write."""


@takes(_Demo, Resources)
def demo(
    output: PathLike = _Demo.output, *, threads: int | None = None, progress: bool = True
) -> StudyResult:
    """Run the whole chain on a small sample, with no files of your own and no network.

    It needs the `demo` extra.

    Returns
    -------
    StudyResult
        The report's path, and the tables.

    Examples
    --------
    >>> import connote, warnings
    >>> with warnings.catch_warnings(action="ignore"):  # of words that so small a sample lacks
    ...     connote.demo().report.as_posix()
    'connote-demo/report.html'
    """
    overrides = {key: demo_data() / name for key, name in _INPUTS.items()}
    log.info("This is a small sample, about a hundred Wikipedia articles, so its scores are low.")
    with resources.as_file(resources.files(__package__) / "demo.toml") as study:
        return run(study, output, overrides=overrides, threads=threads, progress=progress)
