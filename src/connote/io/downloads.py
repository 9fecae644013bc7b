"""Large downloads that resume, and that a server's limits slow down rather than break."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import requests
import urllib3
from filelock import FileLock
from requests.adapters import HTTPAdapter

from connote.compute.progress import Meter, duration, log
from connote.errors import ConnoteError
from connote.io.reading import file_hash
from connote.version import __version__

_LONGEST_WAIT = 3600
_BUSY = (429, 500, 502, 503, 504)
_LATER = "Try later, or use `mirror`; what has been downloaded is kept."
_BROKEN = (requests.RequestException, urllib3.exceptions.HTTPError)


class DownloadError(ConnoteError):
    """A download failed. `cause` is the message less its remedy."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}. {remedy}" if remedy else cause)
        self.cause = cause


class NotFoundError(DownloadError):
    """The server has nothing at an address."""


class _AnnouncedRetry(urllib3.Retry):
    """Retries that tell the user of each wait, so that it does not look like a hang."""

    def sleep(self, response: urllib3.BaseHTTPResponse | None = None) -> None:
        wait = (self.get_retry_after(response) if response else 0) or self.get_backoff_time()
        if wait > _LONGEST_WAIT:
            raise DownloadError("The server asks for a wait of over an hour", _LATER)
        log.info("The server is busy; waiting %s", duration(wait))
        super().sleep(response)


class Downloader:
    """Makes one request at a time. `contact` tells the server who is asking.

    `patience` is the seconds that `check_reachable` waits for a connection.
    """

    def __init__(
        self, contact: str | None = None, *, progress: bool = True, patience: float = 30
    ) -> None:
        self._session, self.progress, self._patience = requests.Session(), progress, patience
        operator = f" ({contact})" if contact else ""
        agent = f"connote/{__version__}{operator} python-requests/{requests.__version__}"
        self._session.headers.update({"User-Agent": agent, "Accept-Encoding": "identity"})
        # A broken connection is not retried here, since `file` resumes from where it broke.
        retry = _AnnouncedRetry(
            5, connect=0, read=0, other=0, status_forcelist=_BUSY, backoff_factor=5,
            raise_on_status=False,
        )  # fmt: skip
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def _get(self, url: str, headers: Mapping[str, str]) -> requests.Response:
        """A reply whose body is yet to be read, or an error if the server refuses."""
        reply = self._session.get(url, headers=headers, stream=True, timeout=60)
        if reply.ok or reply.status_code == 416:
            return reply
        reply.close()
        if reply.status_code == 404:
            raise NotFoundError(f"There is nothing at {url}", "Check the name and the mirror.")
        raise DownloadError(f"{url} was refused ({reply.status_code} {reply.reason})", _LATER)

    def check_reachable(self, url: str) -> None:
        """Fail at once, with no second try, if no server answers."""
        try:
            with suppress(requests.ReadTimeout):  # a slow server is there all the same
                requests.head(url, headers=self._session.headers, timeout=self._patience)
        except _BROKEN as error:
            raise _unreachable(url, error) from error

    def text(self, url: str) -> str:
        """A small page."""
        try:
            with self._get(url, {}) as reply:
                return reply.content.decode(errors="replace")
        except _BROKEN as error:
            raise _unreachable(url, error) from error

    def file(self, url: str, path: Path, checksum: tuple[str, str] | None = None) -> Path:
        """Download to `path`, going on from any part that is there. `checksum` is (name, hex)."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        with FileLock(path.with_name(".lock")):
            if path.is_file() and _matches(path, checksum):
                return path
            failures = 0
            while True:
                had = partial.stat().st_size if partial.exists() else 0
                try:
                    self._append(url, partial, had, path.name)
                    break
                except _BROKEN as error:
                    gained = partial.exists() and partial.stat().st_size > had
                    failures = 0 if gained else failures + 1
                    if failures >= 3:
                        raise _unreachable(url, error) from error
                    time.sleep(failures / 2)
            if not _matches(partial, checksum):
                partial.unlink()
                raise DownloadError(
                    f"{url} does not have its published hash, so it was not kept",
                    "Try again, or use another `mirror`.",
                )
            return partial.replace(path)

    def _append(self, url: str, partial: Path, had: int, label: str) -> None:
        """Add the rest of a file to the `had` bytes in `partial`, or start again if need be."""
        with self._get(url, {"Range": f"bytes={had}-"} if had else {}) as reply:
            if reply.status_code == 416:  # there is no more
                return
            resumed = reply.headers.get("Content-Range", "").startswith(f"bytes {had}-")
            size = int(reply.headers.get("Content-Length", 0)) or None
            meter = Meter(label, size, unit="bytes", show=self.progress)
            with partial.open("ab" if resumed else "wb") as file, meter:
                while piece := reply.raw.read1(1 << 20, decode_content=False):
                    file.write(piece)
                    meter.advance(len(piece))


def _matches(path: Path, checksum: tuple[str, str] | None) -> bool:
    """Whether a file has its published hash, if there is one."""
    return checksum is None or file_hash(path, checksum[0]) == checksum[1].lower()


def _unreachable(url: str, error: Exception) -> ConnoteError:
    """The message for a connection that keeps failing."""
    return DownloadError(
        f"{url} could not be reached ({type(error).__name__})",
        "Check the connection and run this again, which resumes; or use `mirror`.",
    )
