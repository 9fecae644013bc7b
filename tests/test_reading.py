"""Every reader gets a file's whole content, whatever its compression and encoding, or an error."""

import bz2
import gzip
import json
import lzma
import os
import random
import threading
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wikis import export

import connote
from connote import ConnoteError, ConnoteWarning
from connote.io import compression
from connote.io.reading import open_bytes, read_text

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}
NUMBERS = range(300)
TEXT = "".join(f"line {i} {i**5}\n" for i in NUMBERS)
SPACE = connote.Space([f"w{i}" for i in range(301)], [[1, i, i % 7] for i in range(301)])
READERS = {
    "a.jsonl": (
        "".join(json.dumps({"text": f"word {i}"}) + "\n" for i in NUMBERS),
        lambda path: len(connote.build_corpus(path)),
    ),
    "a.xml": (
        export({f"Page {i}": f"word {i}" for i in NUMBERS}),
        lambda path: len(connote.build_corpus(path)),
    ),
    "a.csv": (
        "word1,word2,similarity\n" + "".join(f"w{i},w{i + 1},{i % 11}\n" for i in NUMBERS),
        lambda path: connote.evaluate(SPACE, path)["n"][0],
    ),
    "a.vec": (
        "".join(f"w{i} 1 {i}\n" for i in NUMBERS),
        lambda path: len(connote.load(path).words),
    ),
}


def three_streams(text, suffix):
    lines = text.encode().splitlines(keepends=True)
    size = len(lines) // 3 + 1
    return [PACKERS[suffix](b"".join(lines[at * size : (at + 1) * size])) for at in range(3)]


def changed(content, place):
    return content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]


def content_of(path, packed):
    path.write_bytes(packed)
    with open_bytes(path) as file:
        return file.read()


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", READERS)
def test_a_reader_takes_every_stream_or_refuses_the_file(tmp_path, name, suffix):
    (text, count), path = READERS[name], tmp_path / f"{name}.{suffix}"
    first, second, third = three_streams(text, suffix)
    padding = bytes(8) if suffix == "xz" else b""
    path.write_bytes(first + padding + second + third + padding)
    assert count(path) == 300
    for rest in (changed(second, 0) + third, second + changed(third, 3), second + third[:2]):
        path.write_bytes(first + rest)
        with pytest.raises(ConnoteError, match=f"{path.name}: .*cut short or damaged"):
            count(path)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])  # these Zstandard frames have no checksum
def test_no_damaged_byte_of_a_later_stream_changes_the_content_in_silence(tmp_path, suffix):
    first, second, third = three_streams(TEXT, suffix)
    refused = 0
    for place in range(len(second)):
        try:
            content = content_of(tmp_path / "a", first + changed(second, place) + third)
        except ConnoteError:
            refused += 1
        else:
            assert content == TEXT.encode()
    assert refused > len(second) - 10  # all but such bytes as gzip's time of writing


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_later_stream_cut_anywhere_is_refused(tmp_path, suffix):
    first, second, _ = three_streams(TEXT, suffix)
    for length in range(1, len(second)):
        with pytest.raises(ConnoteError, match="cut short"):
            content_of(tmp_path / "a", first + second[:length])


@pytest.mark.parametrize("suffix", ["bz2", "xz"])
@pytest.mark.parametrize("piece", [1, 7, 1 << 13])
def test_padding_and_empty_streams_hold_nothing(tmp_path, monkeypatch, suffix, piece):
    monkeypatch.setattr(compression, "_PACKED_PIECE", max(piece, 16))
    monkeypatch.setattr(compression, "_PIECE", piece)
    first, second, third = three_streams(TEXT, suffix)
    packed = first + bytes(4) + PACKERS[suffix](b"") + second + bytes(70_000) + third
    for ending in (b"", bytes(512), b"\n"):
        assert content_of(tmp_path / "a", packed + ending) == TEXT.encode()
    with pytest.warns(ConnoteWarning, match="left out some plain text"):
        assert content_of(tmp_path / "a", packed + b"Sent by a proxy") == TEXT.encode()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("suffix", PACKERS)
def test_a_pipe_is_decompressed_and_its_bytes_are_counted(tmp_path, suffix):
    content = random.Random(0).randbytes(1_500_000)
    packed, pipe, counts = PACKERS[suffix](content) * 2, tmp_path / "pipe.txt", []
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_bytes, args=[packed], daemon=True).start()
    with open_bytes(pipe, counts.append) as file:
        assert file.read() == content * 2
    assert sum(counts) == len(packed)


def test_a_zip_gives_its_one_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", "About")
        archive.writestr("a.txt", TEXT)
    assert read_text(path) == TEXT


WORDS = st.sampled_from(["otter", "car", "3.5", "café", "Straße", "“owl”", "it’s", "€5 each"])
ENCODINGS = ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(words=st.lists(WORDS, min_size=1, max_size=6), ending=st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_short_western_list_reads_as_written(tmp_path_factory, encoding, words, ending):
    path = tmp_path_factory.mktemp("list") / "words.txt"
    path.write_bytes("".join(word + ending for word in words).encode(encoding))
    assert read_text(path) == "".join(f"{word}\n" for word in words)


@pytest.mark.parametrize("encoding", [*ENCODINGS[1:], "utf-32-be"])
@pytest.mark.parametrize("header", ["", "2 2\n"])
def test_vectors_read_in_any_encoding_that_shows_itself(tmp_path, encoding, header):
    mark = "\ufeff" if encoding == "utf-32-be" else ""
    (tmp_path / "v.txt").write_bytes(f"{mark}{header}café 1 0\nbus 0 1\n".encode(encoding))
    assert connote.load(tmp_path / "v.txt").words == ["café", "bus"]


def test_a_named_encoding_is_used_unless_a_mark_says_otherwise(tmp_path):
    path = tmp_path / "a.csv"
    for encoding in ("cp1251", "utf-8-sig", "utf-16"):
        path.write_bytes("otter\nвыдра".encode(encoding))
        assert read_text(path, "cp1251") == "otter\nвыдра"
    path.write_bytes(b"otter\ncaf\xe9")
    with pytest.raises(ConnoteError, match=r"a\.csv, line 2: this is not utf-8"):
        read_text(path, "utf8")
    path.write_bytes(b"caf\xe9\x81")  # Windows has no character for the last byte
    assert read_text(path) == "café\x81"
