"""A small sentence encoder, all-MiniLM-L6-v2, run by ONNX Runtime without PyTorch."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from connote.compute.arrays import Floats32, normalised, slices
from connote.compute.threads import thread_count
from connote.errors import ConnoteError
from connote.io.downloads import Downloader
from connote.io.folders import StagedFolder
from connote.io.reading import PathLike
from connote.prediction.sources.source import Source, check_hashes, files_in

REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENISER = "onnx/model.onnx", "tokenizer.json"
HASHES = {
    _TOKENISER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORK: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
_SNAPSHOT = f"snapshots/{REVISION}"
_IN_HUB_CACHE = f"models--{REPOSITORY.replace('/', '--')}/{_SNAPSHOT}"
_LEVELS = (_SNAPSHOT, _IN_HUB_CACHE, f"hub/{_IN_HUB_CACHE}", "*", "..")
_DIMS, _MOST_TOKENS, _TOKENS_AT_ONCE = 384, 256, 1024


class Encoder:
    """The encoder in a fetched folder. It reads the first 256 tokens of a text."""

    def __init__(self, folder: PathLike, threads: int | None = None) -> None:
        import onnxruntime  # slow to import, and needed only here
        from tokenizers import Tokenizer

        self._tokeniser = Tokenizer.from_file(str(Path(folder, _TOKENISER)))
        self._tokeniser.no_padding()
        self._tokeniser.enable_truncation(_MOST_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count(threads)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            str(Path(folder, _NETWORK)), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: Sequence[str]) -> Floats32:
        """A row of length one for each text: the mean of its tokens' vectors.

        A batch holds texts of one length, so there is no padding to compute or to leave out.
        """
        row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = [self._tokeniser.encode(text).ids for text in row_of]
        lengths = np.array([len(ids) for ids in tokens], np.int64)
        means = np.empty((len(tokens), _DIMS), np.float32)
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for part in slices(len(alike), _TOKENS_AT_ONCE // int(length)):
                ids = np.array([tokens[row] for row in alike[part]], np.int64)
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                means[alike[part]] = self._session.run(None, inputs)[0].mean(axis=1)
        return normalised(means)[[row_of[text] for text in texts]]


def _installed() -> Path | None:
    """The pinned revision's folder in the hub's own cache, if it has the files."""
    from huggingface_hub import try_to_load_from_cache

    found = {name: try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in HASHES}
    whole = all(isinstance(path, str) for path in found.values())
    return Path(str(found[_TOKENISER])).parent if whole else None


def _download(folder: Path, mirror: str | None, downloader: Downloader) -> Path:
    """The pinned revision's files, by the hub's own client, which heeds the user's HF_ settings."""
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": not downloader.progress, "delay": 1})

    endpoint = (mirror or constants.ENDPOINT).rstrip("/")
    if constants.HF_HUB_OFFLINE:
        raise ConnoteError("HF_HUB_OFFLINE is set")
    downloader.check_reachable(endpoint)  # the client would go on trying for half a minute
    try:
        for name in HASHES:
            hf_hub_download(
                REPOSITORY, name, revision=REVISION, local_dir=folder, cache_dir=folder / "hub",
                endpoint=endpoint,
                token=False, tqdm_class=Bar,
            )  # fmt: skip
    except Exception as error:  # its errors are those of whichever HTTP library it uses
        raise ConnoteError(f"{endpoint} did not give {name} ({type(error).__name__})") from error
    try:
        check_hashes({name: folder / name for name in HASHES}, HASHES, endpoint)
    except ConnoteError:
        shutil.rmtree(folder)
        raise
    return folder


def _store(place: Path, staged: StagedFolder, origin: Mapping[str, object]) -> None:
    """Copy the network and its tokeniser."""
    wanted = f"a folder with {_TOKENISER} and {_NETWORK} of the model hub's {REPOSITORY}"
    files = files_in(place, HASHES, _LEVELS, staged.scratch, wanted)
    check_hashes(files, HASHES, place)
    for name, file in files.items():
        (staged.data / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(file, staged.data / name)
    staged.commit(origin)


ENCODER = Source(
    name="encoder",
    title="the sentence encoder all-MiniLM-L6-v2",
    citation="Reimers and Gurevych 2019",
    licence="Apache 2.0",
    version=REVISION,
    megabytes=91,
    kind="source",
    installed=_installed,
    download=_download,
    store=_store,
)
