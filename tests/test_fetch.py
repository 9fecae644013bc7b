import io
import zipfile

import pytest

import connote
from connote import ConnoteError


def zipped(name, text):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_glove_is_fetched_once_and_studies_find_it(site, tmp_path, monkeypatch, ratings_file):
    monkeypatch.setenv("CONNOTE_CACHE", str(tmp_path / "cache"))
    text = "otter 1 0\nbeaver 1 0.2\nseal 0.8 0.1\nheron 0 1\neagle 0.1 1\nowl 0.3 1\n"
    site.files["/glove.42B.300d.zip"] = zipped("glove.42B.300d.txt", text)
    site.faults["/glove.42B.300d.zip"] = ["cut"]
    path = connote.fetch("glove", mirror=site.url)
    assert connote.fetch("glove", mirror=site.url) == path
    assert ["Range" in headers for _, headers in site.requests] == [False, True]
    (tmp_path / "s.toml").write_text(
        'version = 1\n[spaces]\nglove = { file = "glove.space", optional = true }\n'
        '[tests]\nt = { on = "ratings.csv" }\n'
    )
    assert connote.run(tmp_path / "s.toml", tmp_path / "out").tables["evaluation"]["value"][0] > 0.9


def test_a_damaged_archive_is_not_kept(site, tmp_path):
    whole = zipped("glove.6B.300d.txt", "otter 1 0\nheron 0 1\n")
    site.files["/glove.6B.zip"] = whole.replace(b"heron 0", b"heron 7")
    with pytest.raises(ConnoteError, match="arrived damaged"):
        connote.fetch("glove-6b", tmp_path, mirror=site.url)
    assert not list(tmp_path.glob("glove*"))
