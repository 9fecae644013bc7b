"""What a test of similarity says of its values: how many people's they are, and their sign."""

import numpy as np
import pandas as pd
import pytest
from panels import FILES, SPACE, WORDS

import connote
from connote import ConnoteError, ConnoteWarning
from connote.evaluation.runner import read_judgments
from connote.judgments.options import ReadingOptions
from connote.judgments.readers.rdm_files import rdm_file

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")

FIRST, SECOND = np.array(WORDS)[np.array(np.triu_indices(6, 1))]
MEANS = pd.DataFrame({"word1": FIRST, "word2": SECOND, "mean": np.linspace(1.1, 6.7, 15)})
PEOPLE = np.arange(15) % 4 + 2


def read(on, **options):
    return read_judgments(on, ReadingOptions(**options), order=lambda: {w: w for w in WORDS})[0]


@pytest.mark.parametrize("name", ["n", "N", "count", "n_raters", "nRatings", "Number of raters"])
def test_a_column_counts_the_raters_and_changes_no_score(name):
    table = MEANS.assign(**{name: PEOPLE})
    assert read(table).counts.ravel().tolist() == PEOPLE.tolist()
    assert connote.evaluate(SPACE, table).equals(connote.evaluate(SPACE, MEANS))


def test_a_count_may_be_stated_and_must_be_whole():
    assert read(MEANS.assign(k=PEOPLE), columns="count=k").counts.sum() == PEOPLE.sum()
    gapped = MEANS.assign(n=[0, *PEOPLE[1:]])
    with pytest.raises(ConnoteError, match="line 2: '0' is no number of raters"):
        read(gapped, columns="count=n")
    with pytest.warns(ConnoteWarning, match="did not take 'n' as the numbers of raters"):
        assert read(gapped).counts is None


def test_repeated_rows_are_people_only_where_no_rater_is_named():
    rows = MEANS.loc[MEANS.index.repeat(PEOPLE)]
    assert read(rows).counts.ravel().tolist() == PEOPLE.tolist()
    assert read(rows.assign(participant="s1")).counts is None
    assert read(MEANS).counts is None
    assert read(MEANS.rename(columns={"mean": "count"})).counts is None


def test_every_reader_says_when_it_turned_the_sign(tmp_path):
    square = np.abs(np.subtract.outer(np.arange(6.0), np.arange(6)))
    for source in (MEANS, square, pd.DataFrame(square, WORDS, WORDS), FILES / "clean.csv"):
        assert not read(source).of_distances
        assert read(source, distance=True).of_distances
    assert read(FILES.parent / "format-1" / "answers.csv", distance=True).of_distances
    assert read(MEANS.rename(columns={"mean": "distance"})).of_distances
    assert read(FILES / "meadows.mat").of_distances
    pytest.importorskip("h5py")
    (tmp_path / "a.hdf5").write_bytes(rdm_file(WORDS, MEANS[["mean"]].to_numpy().T, "a"))
    assert read(tmp_path / "a.hdf5").of_distances
