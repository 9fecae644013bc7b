"""A study whose file, inputs and judgments have been checked, before any work."""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from connote.errors import ConnoteError
from connote.io.outputs import OutputGuard
from connote.io.reading import PathLike, existing
from connote.io.results_folder import ResultsFolder
from connote.io.writing import file_names
from connote.methods.method import CorpusMethod, Device, SpaceMethod
from connote.parameters import Input, Parameters
from connote.study.files import MissingFileError, with_words
from connote.study.grammar import Entry, sources_of
from connote.study.notes import noting
from connote.study.overrides import Overrides
from connote.study.spec import read_study
from connote.study.testing.entry import PreparedTest


class StudyOptions(Parameters):
    """Which study to run, and where."""

    study: Annotated[PathLike, Input("file")]
    """The TOML file."""
    output: PathLike | None = None
    """The folder to write, which is also the cache; by default NAME.study, here."""
    overrides: Annotated[Overrides, Input("overrides")] = ()
    """Settings to change, by their dotted keys, as in spaces.*.seeds=3."""
    device: Device | None = None
    """Where to make every space that can be made on either."""
    scheduler: str | None = None
    """The address of a Dask scheduler whose workers share the inputs and the output."""


class Prepared:
    """`corpora` and `spaces` are the entries with their files found and their words read.

    `absent` says why each optional space that cannot be made is left out.
    """

    def __init__(self, options: StudyOptions) -> None:
        self.study = study = read_study(existing(options.study), options.overrides)
        self.folder = Path(options.output or f"{study.path.stem}.study").expanduser()
        self.absent: dict[str, str] = {}
        self._inputs: list[object] = [study.path]
        self.corpora: dict[str, CorpusMethod] = dict(self._located("corpora", study.corpora))
        self.spaces: dict[str, SpaceMethod] = dict(self._located("spaces", study.spaces))
        self.tests: dict[str, PreparedTest] = {}
        for name, test in self._located("tests", study.tests):
            prepared = PreparedTest(name, test)
            with study.at("tests", name), noting(prepared.notes):
                test.read(prepared, self.tests, file_names(study.spaces))
            self.tests[name] = prepared
        words = sorted({word for test in self.tests.values() for word in test.words()})
        for name, corpus in self.corpora.items():
            with study.at("corpora", name), noting([]):  # its notes come again when it is made
                self.corpora[name] = with_words(corpus, words)
                if not any(sources_of(corpus)) and not corpus.stored_already():
                    corpus.key()  # which finds every file
        for name, space in self.spaces.items():
            device = (
                {"device": options.device} if options.device and "device" in space.options else {}
            )
            with study.at("spaces", name):
                self.spaces[name] = with_words(space, words).changed(device)
        self.guard = OutputGuard(self._inputs, force=True)
        self.outputs = ResultsFolder(self.guard, self.folder.absolute(), "study")

    def _located(self, section: str, entries: Mapping[str, Entry]) -> Iterator[tuple[str, Entry]]:
        """Each entry with the paths of its files, less the optional spaces that are absent."""
        for name, entry in entries.items():
            optional = section == "spaces" and name in self.study.optional
            with self.study.at(section, name):
                if isinstance(entry, SpaceMethod) and (why := self._why_absent(name, entry)):
                    self.absent[name] = why
                    continue
                try:
                    entry = self.study.files.located(entry)
                except MissingFileError as error:
                    if not optional:
                        raise
                    why = f"The optional space {name} is left out: there is no {error.pattern}."
                    self.absent[name] = why
                    continue
            self._inputs += files_read(entry)
            yield name, entry

    def _why_absent(self, name: str, space: SpaceMethod) -> str | None:
        """Why a space cannot be made: its source is absent, or its extra is not installed."""
        for section, source in sources_of(space):
            if section == "spaces" and source in self.absent:
                return f"The space {name} is left out, with {source}."
        if not space.extra or find_spec(space.extra.module):
            return None
        extra = space.extra.name
        if name not in self.study.optional:
            raise ConnoteError(f'Install the {extra} extra: pip install ".[{extra}]"')
        return f"The optional space {name} needs the {extra} extra."


def files_read(entry: Parameters) -> list[object]:
    """A located entry's inputs, less the names of other entries, which are no paths."""
    names = {name for _, name in sources_of(entry)}
    return [one for one in entry.all_inputs() if not (isinstance(one, str) and one in names)]
