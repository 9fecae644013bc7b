"""The public figures: what they show, and that their labels can be read."""

import io
from itertools import combinations
from xml.etree import ElementTree

import made_up
import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from scipy.spatial.distance import pdist, squareform

import connote
from connote import ConnoteError, ConnoteWarning
from connote.stats.layouts import on_a_plane

PLOTS = [connote.plot_matrix, connote.plot_map]
mpl.use("agg")


@pytest.fixture(autouse=True)
def figures_are_closed():
    yield
    pyplot.close("all")


def legible_texts(figure, monkeypatch):
    """The texts that are really drawn. None may touch another, or leave the figure."""
    drawn, draw = {}, Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            drawn[text] = text.get_text(), text.get_window_extent(renderer).padded(-0.5)
        draw(text, renderer)

    monkeypatch.setattr(Text, "draw", record)
    figure.canvas.draw()
    for text, box in drawn.values():
        assert (box.min >= 0).all() and (box.max <= figure.bbox.max).all(), text
    for (first, box), (second, other) in combinations(drawn.values(), 2):
        assert not box.overlaps(other), (first, second)
    return [text for text, _ in drawn.values()]


def ticks(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.parametrize(("size", "groups"), [(2, 1), (5, 2), (60, 4), (320, 45)])
def test_labels_are_whole_and_apart(plot, size, groups, monkeypatch):
    categories = [f"a category called {int(groups * (i / size) ** 2)}" for i in range(size)]
    made = made_up.prediction(size, categories)
    texts = legible_texts(plot(made).figure, monkeypatch)
    assert categories[0] in texts
    if size <= 60:
        assert {*made.stimuli["item"], *categories} <= set(texts)
    else:
        assert any("320 items" in text for text in texts)


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_small_axes_of_the_callers_say_what_they_leave_unnamed(layout, monkeypatch):
    made = made_up.prediction(70)
    figure, axes = pyplot.subplots(1, 3, figsize=(10, 3), layout=layout)
    assert connote.plot_matrix(made, ax=axes[0]) is axes[0]
    assert connote.plot_map(made, ax=axes[1]) is axes[1]
    assert connote.plot_fit(made, made.to_frame().iloc[:, :3], ax=axes[2]) is axes[2]
    assert pyplot.get_fignums() == [figure.number]
    if layout:  # which then also follows a change of size
        figure.set_size_inches(9.5, 3)
    assert "70 items, of which some are named" in legible_texts(figure, monkeypatch)
    named = sum(text.get_visible() for text in axes[1].texts)
    assert f"{named} of 70 items are named" in axes[1].get_xlabel()


@pytest.mark.parametrize("plot", PLOTS)
def test_text_stays_text(plot):
    labels = [*made_up.AWKWARD, "bell\x07", "/home/jane/img/" + "long" * 20 + "7.png"]
    ax = plot(made_up.prediction(labels, ["_$a$", "$\\b{$"] * 7))
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.BytesIO(), format="svg")
    texts = {each.text for each in ElementTree.fromstring(svg.getvalue()).iterfind(".//{*}text")}
    assert {*made_up.AWKWARD, "two lines", "bell", "_$a$", "$\\b{$"} - texts == {"two\nlines"}
    assert "longlonglonglonglo…longlonglong7.png" in texts


def test_the_heatmap_has_each_cell_under_its_labels_in_blocks_by_category():
    made = made_up.prediction(9, ["b", "", "a"] * 3)
    for cluster in (True, False):
        names = ticks(ax := connote.plot_matrix(made, cluster=cluster))
        assert np.array_equal(ax.images[0].get_array(), made.similarity.loc[names, names])
        assert "".join(made.stimuli.set_index("item")["category"][names[:6]]) == "bbbaaa"
    assert [int(name[-1]) for name in names] == [0, 3, 6, 2, 5, 8, 1, 4, 7]


def test_like_items_come_side_by_side():
    places = np.array([5.0, 0, 9, 1, 6, 3])
    labels = [f"at {place:g}" for place in places]
    distances = pd.DataFrame(abs(places[:, None] - places), labels, labels)
    ax = connote.plot_matrix(distances, model_values="distances")
    assert ticks(ax) in (sorted(labels), sorted(labels, reverse=True))
    assert np.array_equal(ax.images[0].get_array(), distances.loc[ticks(ax), ticks(ax)])
    assert ax.images[0].colorbar.ax.get_ylabel() == "Distance"


def test_every_form_of_a_matrix_and_of_its_categories_gives_one_order(tmp_path):
    made = made_up.prediction(6, list("xyxyxy"))
    wanted, stimuli = ticks(connote.plot_matrix(made)), made.stimuli
    made.similarity.to_csv(tmp_path / "m.csv")
    assert ticks(connote.plot_matrix(made.to_rdms())) == wanted
    for categories in (
        stimuli["category"],
        stimuli.set_index("item")["category"][::-1],
        {name: list(rows["item"]) for name, rows in stimuli.groupby("category")},
    ):
        assert ticks(connote.plot_matrix(tmp_path / "m.csv", categories=categories)) == wanted


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_a_map_recovers_points_that_lie_on_a_plane(gaps):
    random = np.random.default_rng(0)
    true = pdist(random.normal(size=(30, 2)))
    given = squareform(np.where(random.random(len(true)) < gaps, np.nan, true))
    np.testing.assert_allclose(pdist(on_a_plane(given)), true, atol=0.01)


def test_a_map_states_its_true_agreement_and_what_it_leaves_out():
    matrix = made_up.prediction(12).similarity.copy()
    matrix.iloc[3] = matrix.iloc[:, 3] = np.nan
    with pytest.warns(ConnoteWarning, match="leaves out 1 item with no value: item number 3"):
        ax = connote.plot_map(matrix)
    points = np.delete(np.asarray(ax.collections[0].get_offsets()), 3, axis=0)
    kept = matrix.dropna(how="all").dropna(axis=1, how="all")
    assert ax.get_xlabel().endswith(
        f"r = {np.corrcoef(pdist(points), squareform(1 - kept))[0, 1]:.2f}"
    )


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_the_fit_shows_the_pairs_and_the_r_of_evaluate(monkeypatch):
    made, random = made_up.prediction(8), np.random.default_rng(0)
    pairs = made.to_frame()[:20]
    raters = [
        pairs.iloc[:, :2].assign(rater=f"p{i}", far=4 - 5 * pairs["similarity"] + random.random(20))
        for i in range(3)
    ]
    ratings = pd.concat([*raters, raters[0].assign(rater="idle", far=9)])
    options = {"column": "far", "distance": True}
    ax = connote.plot_fit(made, ratings, **options)
    model, people = ax.collections[0].get_offsets().T
    assert model.tolist() == pairs["similarity"].tolist()
    np.testing.assert_allclose(people, -np.mean([each["far"] for each in raters], axis=0))
    score = connote.evaluate(made, ratings, **options)["value"][0]
    assert score == pytest.approx(np.corrcoef(model, people)[0, 1])
    assert f"r = {score:.2f}, 20 pairs" in legible_texts(ax.figure, monkeypatch)
    several = connote.plot_fit(made, raters, **options)
    scores = connote.evaluate(made, raters, **options).query("metric == 'pearson'")
    texts = legible_texts(several.figure, monkeypatch)
    assert {f"{s.test}: r = {s.value:.2f}, 20 pairs" for s in scores.itertuples()} <= set(texts)


def test_what_cannot_be_drawn_is_refused_by_its_cause():
    made, space = made_up.prediction(4), connote.Space(list("abcd"), np.eye(4)[:, :3] + 1)
    choices = pd.DataFrame({"target": ["a"], "answer": "b", "choice1": "b", "choice2": "c"})
    rows = made.to_frame()
    for message, draw in {
        "holds vectors": lambda: connote.plot_map(space),
        "does not name its items. Give": lambda: connote.plot_matrix(np.eye(3)),
        "each of the 4 items": lambda: connote.plot_map(made, categories=["a"]),
        "names none of the items": lambda: connote.plot_map(made, categories={"a": "b"}),
        "Did you mean 'distances'": lambda: connote.plot_map(made, model_values="distance"),
        "one Matplotlib Axes": lambda: connote.plot_map(made, ax=pyplot.subplots(2)[1]),
        "Did you mean 'column": lambda: connote.plot_fit(made, rows, colum="low"),
        "no ratings of how alike": lambda: connote.plot_fit(space, choices),
        "its own axes": lambda: connote.plot_fit({"a": made, "b": made}, rows.iloc[:, :3]),
    }.items():
        with pytest.raises(ConnoteError, match=message):
            draw()
