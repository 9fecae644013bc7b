"""A table is never written under a name that promises another format."""

import pandas as pd
import pytest

import connote

SPACE = connote.Space(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
SIZE = connote.Feature("size", ["cat"], ["car"])


@pytest.mark.parametrize("name", ["a.png", "a.XLSX", "a.json", "a.csv.gz", "a.npy", "a.h5"])
def test_another_formats_name_is_refused(tmp_path, name):
    with pytest.raises(connote.ConnoteError, match=r"End the name with \.csv or \.tsv"):
        connote.project(SPACE, ["dog"], features=SIZE, output=tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "gap"), [("a.tsv", "\t"), ("a.txt", ","), ("a", ",")])
def test_the_separator_follows_the_name(tmp_path, name, gap):
    table = connote.project(SPACE, ["dog"], features=SIZE, output=tmp_path / name)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name, sep=gap), table)
