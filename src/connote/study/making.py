"""Making a study's corpora and spaces, each after those that it is made from."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from connote.compute.progress import Meter
from connote.corpus.store import Corpus
from connote.errors import listing
from connote.io.folders import Folder, StagedFolder
from connote.io.results_folder import ResultsFolder
from connote.io.writing import file_names
from connote.methods.method import AnyMethod, Job
from connote.parameters import Parameters
from connote.space.model import Space
from connote.space.store import open_space
from connote.study.cache import Cache
from connote.study.file.grammar import Entry, sources_of, with_sources
from connote.study.file.spec import Study

_NOUNS = {"corpora": "Corpus", "spaces": "Space"}


class Made:
    """The corpora and the spaces that are ready, by their entries' names."""

    def __init__(self) -> None:
        self.corpora: dict[str, Corpus] = {}
        self.spaces: dict[str, Space] = {}
        self._sections: dict[str, Mapping[str, Corpus | Space]] = {
            "corpora": self.corpora,
            "spaces": self.spaces,
        }

    def add(self, section: str, name: str, path: Path) -> Corpus | Space:
        """Open a stored folder under a name."""
        if section == "corpora":
            return self.corpora.setdefault(name, Corpus.open(path))
        return self.spaces.setdefault(name, open_space(path))

    def get(self, section: str, name: str) -> Corpus | Space:
        """One that is ready."""
        return self._sections[section][name]

    def has_sources(self, entry: Parameters) -> bool:
        """Whether all that an entry is made from is ready."""
        return all(name in self._sections[section] for section, name in sources_of(entry))

    def opened(self, entry: Entry) -> Entry:
        """An entry with the corpora and the spaces themselves in place of their names."""
        return with_sources(entry, self.get)


def jobs_of(method: AnyMethod, cache: Cache) -> tuple[Job | Folder, list[Job]]:
    """The job that makes an opened entry, or the folder that it is already; and the job's parts."""
    if folder := method.stored_already():
        return folder, []
    parts, key = method.parts(cache.resources), method.key()
    # A worker on another machine opens a space for itself.
    if paths := {n: value.path for n, value in method.values().items() if isinstance(value, Space)}:
        method = method.changed(paths)
    work = partial(_assemble, method, parts, Cache(cache.path, cache.resources))
    return Job(method.makes, key, work, pieces=method.pieces(cache.resources)), parts


def _assemble(method: AnyMethod, parts: list[Job], cache: Cache, path: Path, _: Meter) -> None:
    """Write a method's result, once its parts are done."""
    folders = [cache.get("", part) for part in parts]
    with StagedFolder(path, method.makes, force=True) as staged:
        method.assemble(folders, staged, cache.resources)


def make_all(
    study: Study,
    section: str,
    entries: Mapping[str, AnyMethod],
    made: Made,
    cache: Cache,
    outputs: ResultsFolder,
) -> None:
    """Make a section's entries, in waves of those whose sources are ready.

    Every entry of a wave is checked against its sources before any of them is started.
    """
    files = file_names(study.names(section))
    places = {name: f"{section}/{files[name]}.{entry.makes}" for name, entry in entries.items()}
    outputs.claim(places.values())
    waiting = dict(entries)
    while waiting:
        jobs, parts = {}, []
        for name in [name for name, entry in waiting.items() if made.has_sources(entry)]:
            with study.at(section, name):
                jobs[name], its_parts = jobs_of(made.opened(waiting.pop(name)), cache)
            parts += its_parts
        assert jobs, "an entry's source is neither made nor waiting"
        with study.at(section, listing(jobs, 4)):
            cache.complete(parts)
            cache.spread(section.title(), jobs.values())
        for name, job in jobs.items():
            with study.at(section, name):
                folder = cache.get(f"{_NOUNS[section]} {name}", job)
            made.add(section, name, outputs.add_folder(places[name], folder))
