"""What a rerun keeps, notes and refuses."""

import pytest

import connote
from connote import ConnoteError, ConnoteWarning


@pytest.fixture
def run(tmp_path):
    def go(text, **options):
        (tmp_path / "s.toml").write_text("version = 1\n" + text)
        return connote.run(tmp_path / "s.toml", tmp_path / "out", **options)

    return go


def test_moving_a_file_between_folders_is_a_change(run, tmp_path):
    for name in ("a/1.txt", "a/2.txt", "b/3.txt"):
        (tmp_path / "t" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "t" / name).write_text("some words")
    text = '[corpora]\nall = {files = "t"}\na = {from = "all", where = "source_file~a/*"}'
    assert run(text).tables["corpora"]["documents"].tolist() == [3, 2]
    (tmp_path / "t/a/2.txt").rename(tmp_path / "t/b/2.txt")
    assert run(text).tables["corpora"]["documents"].tolist() == [3, 1]


def test_a_swept_corpus_gives_a_mixture_for_each_variant(run, topics):
    tables = run(f"""[corpora]
        all = {{files = '{topics.path}'}}
        a = {{from = "all", where = "topic=nature", size = [3000, 6000]}}
        b = {{from = "all", where = "topic=transport", size = 4000}}
        m = {{mix = ["a", "b"]}}""").tables
    assert tables["corpora"]["words"].tolist()[-2:] == pytest.approx([7000, 10_000], abs=40)


def test_a_steps_notes_reach_the_report_even_from_the_cache(run, trained):
    text = f"""[spaces]
        given = {{file = '{trained.path}'}}
        sparse = {{method = "nnse", from = "given", dims = 8, passes = 2}}"""
    for _ in range(2):
        with pytest.warns(ConnoteWarning) as caught:
            result = run(text, overrides=["spaces.*.seeds=1"])  # which `given` does not have
        assert "not converged" in str(caught[0].message)
        assert "not converged" in result.report.read_text("utf-8")


def test_a_failed_rerun_changes_no_output(run, topics, tmp_path):
    text = f"""[corpora]\nall = {{files = '{topics.path}'}}
        [spaces]\ns = {{corpus = "all", dims = 5}}
        twin = {{corpus = "all", dims = 5, seeds = 2}}"""
    run(text)
    failing = '\n[tests]\nt = {on = "interpretability", spaces = "twin", judge = "s"}'
    with pytest.raises(ConnoteError, match="no independent judge"):
        run(text.replace("dims = 5", "dims = 7") + failing)
    assert connote.load(tmp_path / "out/spaces/s.space").dims == 5
    with pytest.raises(ConnoteError, match=r"s\.space is among the inputs"):
        run('[spaces]\nnew = {file = "out/spaces/s.space"}')
