"""Finding a wiki's newest complete dump on a Wikimedia server or a mirror of one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from connote.compute.progress import log
from connote.errors import ConnoteError
from connote.io.downloads import Downloader, NotFoundError
from connote.io.nesting import parse_json

HOME = "https://dumps.wikimedia.org"
WIKI = re.compile(r"[a-z][a-z0-9_]*(wiki|wiktionary|wiki(books|news|quote|source|versity|voyage))")

_PAGE_JOBS = ("articlesmultistreamdump", "articlesdump")
_TABLE_JOBS = ("categorylinkstable", "linktargettable", "pagepropstable")
_DATES_TO_TRY = 8


class Remote(NamedTuple):
    """A file's path on the server, and the name and value of its published hash."""

    path: str
    checksum: tuple[str, str]

    @property
    def name(self) -> str:
        """The file's own name."""
        return self.path.rpartition("/")[2]


def _dates(downloader: Downloader, url: str) -> list[str]:
    """The newest dates that a folder's index links to, newest first."""
    try:
        index = downloader.text(url)
    except NotFoundError:
        return []
    dates = re.findall(r"""href=["']?(?:[^"'>]*/)?(\d{4}-?\d\d-?\d\d)/?["'>]""", index)
    return sorted(set(dates), reverse=True)[:_DATES_TO_TRY]


def _checked(folder: str, name: str, hashes: Mapping[str, object]) -> Remote:
    """A listed file with its strongest hash. One with no hash or an unsafe name is refused."""
    kind = next((kind for kind in ("sha256", "sha1", "md5") if hashes.get(kind)), None)
    if kind is None or not re.fullmatch(r"\w[\w.-]*", name):
        raise ConnoteError(
            f"{folder} lists {name!r} with no hash or an unsafe name. Use another mirror."
        )
    return Remote(f"{folder}/{name}", (kind, str(hashes[kind])))


def _files(listed: Mapping[str, Mapping[str, object]], folder: str) -> list[Remote]:
    """A job's files, less its indexes; and only the parts, where it has them."""
    files = {name: facts for name, facts in listed.items() if "-index" not in name}
    parts = [name for name in files if re.search(r"p\d+p\d+", name)]
    return [_checked(folder, name, files[name]) for name in parts or files]


def _current_content(downloader: Downloader, home: str, wiki: str) -> list[Remote]:
    """The pages from the monthly export, which is finished once its hashes are there."""
    base = f"other/mediawiki_content_current/{wiki}"
    for date in _dates(downloader, f"{home}/{base}/"):
        folder = f"{base}/{date}/xml/bzip2"
        try:
            text = downloader.text(f"{home}/{folder}/SHA256SUMS")
        except NotFoundError:
            continue
        sums = re.findall(r"(\w{64})\s+\*?(\S+\.bz2)", text)
        return [_checked(folder, n.rpartition("/")[2], {"sha256": value}) for value, n in sums]
    return []


def newest_dump(downloader: Downloader, home: str, wiki: str) -> list[Remote]:
    """The pages and the category tables of the newest run in which all of those are done."""
    for date in _dates(downloader, f"{home}/{wiki}/"):
        folder = f"{wiki}/{date}"
        try:
            listed = parse_json(downloader.text(f"{home}/{folder}/dumpstatus.json"))["jobs"]
            jobs = {name: job for name, job in listed.items() if job["status"] != "skipped"}
        except (ValueError, KeyError, TypeError) as error:
            if isinstance(error, ConnoteError) and not isinstance(error, NotFoundError):
                raise
            jobs = {}
        done = {name for name, job in jobs.items() if job["status"] == "done" and job.get("files")}
        tables = [name for name in _TABLE_JOBS if name in jobs]
        pages = [name for name in _PAGE_JOBS if name in done][:1]
        unfinished = set(tables) - done or (not pages and set(_PAGE_JOBS) & set(jobs))
        if (pages or tables) and not unfinished:
            wanted = (jobs[name]["files"] for name in (*pages, *tables))
            files = [file for listed in wanted for file in _files(listed, folder)]
            if pages:
                return files
            if content := _current_content(downloader, home, wiki):
                return content + files
        log.info("The dump of %s is not complete", date)
    if content := _current_content(downloader, home, wiki):
        return content
    raise ConnoteError(f"{home} has no complete dump of {wiki}. Check the name, or use `mirror`.")
