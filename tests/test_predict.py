"""Predictions from the real sources. The senses that are expected here are model-labelled."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import connote
from connote import ConnoteError, ConnoteWarning
from connote.compute.resources import Resources
from connote.prediction import predicting
from connote.prediction.fitting import people
from connote.prediction.sources import opened
from connote.prediction.sources.wordnet import WordNet

pytestmark = [
    pytest.mark.usefixtures("opened_once"),
    pytest.mark.filterwarnings("ignore::connote.ConnoteWarning"),
]

STIMULI = {
    "animals": ["dog", "wolf", "elephant", "mouse", "polar bear", "crane", "heron", "seal"],
    "tools": ["hammer", "mallet", "saw", "chisel", "file", "wire brush"],
    "fruit": ["date", "fig", "orange", "lemon", "passion fruit"],
}
BIRDS = ["heron", "stork", "sparrow", "finch", "eagle", "hawk", "duck", "goose"]


@pytest.fixture(scope="module")
def every_source(sources):
    return opened.open_sources((), Resources())


@pytest.fixture
def opened_once(every_source, monkeypatch):
    """Opening the sources takes longer than a small prediction."""
    monkeypatch.setattr(
        predicting, "open_sources", lambda names, _: every_source.only(names or every_source.names)
    )


def senses(prediction):
    return dict(zip(prediction.stimuli["item"], prediction.stimuli["taken_as"], strict=True))


def pairs(matrix):
    return np.asarray(matrix)[np.triu_indices(len(matrix), 1)]


def test_wordnet_gives_its_published_senses(sources):
    wordnet = WordNet(sources["wordnet"])
    dog = wordnet.named("dog.n.01")
    assert dog.words == ("dog", "domestic dog", "Canis familiaris")
    assert {wordnet.name(wordnet.sense(p)) for p in dog.parents} == {
        "canine.n.02",
        "domestic_animal.n.01",
    }
    assert wordnet.ancestors(dog)[wordnet.named("entity.n.01").place] == 8
    assert wordnet.base_forms("Geese", "noun") == ["goose"]
    assert wordnet.base_forms("polar-bears", "noun") == ["polar_bear"]
    assert wordnet.base_forms("hot air balloon", "noun") == ["hot-air_balloon"]
    assert wordnet.base_forms("swam", "verb") == ["swim"]
    assert wordnet.count("dog", "noun", 0) == 42
    assert wordnet.named("dog.n.99") is None


def test_categories_give_one_matrix_that_is_right_within_and_between_them():
    prediction = connote.predict(STIMULI)
    matrix, categories = prediction.similarity, prediction.stimuli["category"].to_numpy(str)
    assert list(matrix) == [word for words in STIMULI.values() for word in words]
    same = pairs(categories[:, None] == categories)
    assert pairs(matrix)[same].min() > pairs(matrix)[~same].max()
    assert matrix.loc["elephant", "mouse"] > matrix.loc["dog", "hammer"] + 0.3
    for category in ("tools", "fruit"):
        words = STIMULI[category]
        alone = connote.predict({category: words}).similarity
        assert np.corrcoef(pairs(alone), pairs(matrix.loc[words, words]))[0, 1] > 0.9999
    expected = {"crane": "crane.n.05", "date": "date.n.08", "file": "file.n.04"}
    assert senses(prediction).items() >= expected.items()


def test_kinds_are_found_and_said_where_no_categories_are_given():
    with pytest.warns(ConnoteWarning, match=r"Found 2 kinds .*\(heron, stork, sparrow and 5"):
        prediction = connote.predict(BIRDS + STIMULI["tools"])
    assert prediction.record["kinds"] == [BIRDS, STIMULI["tools"]]
    within = prediction.similarity.loc[BIRDS, BIRDS]
    assert np.corrcoef(pairs(within), pairs(connote.predict(BIRDS).similarity))[0, 1] > 0.999


@pytest.mark.parametrize("seed", range(6))
def test_any_list_gives_a_sound_matrix_that_does_not_depend_on_its_order(seed):
    random = np.random.default_rng(seed)
    words = [*BIRDS, *STIMULI["tools"], "justice", "swim", "happy", "Paris", "xqzv", "🙂", "7"]
    chosen = list(random.choice(words, [2, 3, 5, 9, 14, 21][seed], replace=False))
    prediction = connote.predict(chosen)
    low, matrix, high = (
        m.to_numpy() for m in (prediction.low, prediction.similarity, prediction.high)
    )
    assert all(np.array_equal(m, m.T) and (m.diagonal() == 1).all() for m in (low, matrix, high))
    assert (np.diff([0 * pairs(low), *map(pairs, (low, matrix, high))], axis=0) >= 0).all()
    assert high.max() == 1 > pairs(matrix).max()
    again = connote.predict(chosen[::-1]).similarity.loc[chosen, chosen]
    assert again.to_numpy() == pytest.approx(matrix, abs=1e-5)


def test_two_words_alone_get_a_level_of_their_own():
    values = [
        connote.predict(pair).similarity.iloc[0, 1]
        for pair in ("sofa,couch", "wolf,fox", "wolf,spoon")
    ]
    assert np.diff(values).max() < -0.15


def test_the_rest_of_the_set_decides_a_sense_and_a_part_of_speech():
    assert (
        senses(connote.predict(["crane", "bulldozer", "forklift", "winch"]))["crane"]
        == "crane.n.04"
    )
    assert senses(connote.predict(["Turkey", "Greece", "Spain"]))["Turkey"] == "turkey.n.02"
    assert ".v." in senses(connote.predict(["saw", "carve", "chop", "drill", "whittle"]))["drill"]
    assert ".n." in senses(connote.predict(["saw", "chisel", "axe", "drill"]))["drill"]


@pytest.mark.parametrize(
    ("said", "sense", "chosen_by"),
    [
        ({"word": "crane (machine)"}, "crane.n.04", "its tag"),
        ({"word": "crane.n.04"}, "crane.n.04", "your sense"),
        ({"word": "bat (baseball)"}, "baseball_bat.n.01", "its tag"),
        ({"word": "crane", "sense": "crane.n.04"}, "crane.n.04", "your sense"),
        ({"word": "crane", "definition": "it lifts heavy loads"}, "crane.n.04", "your definition"),
        ({"word": "crane", "pos": "verb"}, "crane.v.01", "only sense"),
        ({"word": "crane-v"}, "crane.v.01", "only sense"),
        ({"word": "kite", "definition": "a firm that sells software"}, "", "your definition"),
    ],
)
def test_what_the_user_says_outweighs_the_rest_of_the_set(said, sense, chosen_by):
    rows = [{"id": "x", **said}, *({"id": word, "word": word} for word in BIRDS)]
    prediction = connote.predict(pd.DataFrame(rows))
    assert prediction.stimuli.loc[0, ["taken_as", "chosen_by"]].tolist() == [sense, chosen_by]
    as_bird = connote.predict(["crane", *BIRDS]).similarity.loc["crane", BIRDS].mean()
    assert prediction.similarity.loc["x", BIRDS].mean() < as_bird


def test_one_word_in_two_senses_is_two_things():
    labels = ["mouse (rodent)", "mouse (device)", "rat", "keyboard"]
    matrix = connote.predict(labels).similarity
    nearest = {label: matrix[label].drop(label).idxmax() for label in labels[:2]}
    assert nearest == {"mouse (rodent)": "rat", "mouse (device)": "keyboard"}


def test_file_names_give_what_their_words_give():
    words = ["sea lion", "otter", "walrus", "beaver"]
    files = [f"img/{word.replace(' ', '_')}_0{at}b.jpg" for at, word in enumerate(words)]
    prediction = connote.predict(files)
    assert list(prediction.similarity) == files
    assert np.array_equal(prediction.similarity, connote.predict(words).similarity)


def test_the_table_of_stimuli_reads_back_the_same_until_it_is_corrected():
    first = connote.predict(["crane", "swift", "apple (company)", *BIRDS, *STIMULI["tools"]])
    table = first.stimuli.rename(columns={"item": "id"})
    with pytest.warns(ConnoteWarning, match="'taken_as' is never read"):
        again = connote.predict(table)
    assert again.similarity.equals(first.similarity)
    assert again.methods == first.methods

    def corrected(**cells):
        return connote.predict(table.assign(**{c: [v, *table[c][1:]] for c, v in cells.items()}))

    assert senses(first)["crane"] == "crane.n.05"
    assert senses(corrected(sense="crane.n.04"))["crane"] == "crane.n.04"
    assert senses(corrected(pos="verb"))["crane"] == "crane.v.01"
    with pytest.warns(ConnoteWarning, match="the definition was followed: crane"):
        defined = corrected(sense="crane.n.05", definition="a machine that lifts heavy objects")
    assert senses(defined)["crane"] == "crane.n.04"
    with pytest.raises(ConnoteError, match=r"no sense 'crane\.n\.9'\. Choose from crane\.n\.01"):
        corrected(sense="crane.n.9")


@pytest.mark.parametrize(
    ("stimuli", "doubted"),
    [
        ("poodle,beagle,labrador,terrier,spaniel,collie", ["labrador"]),
        ({"fruit": ["pear", "fig", "plum", "piano", "peach"], "birds": BIRDS}, ["piano"]),
        ("Apple,Google,Microsoft,Shell,Intel,Nokia", ["Apple", "Shell"]),
        ("IMG_0001.jpg,IMG_0002.jpg,IMG_0003.jpg", ["IMG_0001.jpg", "IMG_0002.jpg"]),
        ("trout,salmon,herring,cod,tuna,shark,eel,carp", []),
    ],
)
def test_a_stimulus_that_does_not_fit_its_company_is_doubted(stimuli, doubted):
    table = connote.predict(stimuli).stimuli
    flagged = table["item"][table["doubt"].str.contains("unlike|name, but|unknown|, not")]
    assert set(doubted) <= set(flagged) if doubted else flagged.empty


def test_a_tag_that_fits_no_sense_is_taken_as_a_definition():
    prediction = connote.predict(["labrador (dog)", "beagle", "Quebec", "Alaska"])
    assert senses(prediction)["labrador (dog)"] == ""
    assert prediction.similarity["labrador (dog)"].iloc[1:].idxmax() == "beagle"


def test_categories_that_are_only_conditions_stay_out_of_the_model():
    words = [word for each in STIMULI.values() for word in each]
    table = pd.DataFrame({"word": words, "category": [f"list {i % 3}" for i in range(len(words))]})
    with pytest.warns(ConnoteWarning, match="lists or conditions"):
        prediction = connote.predict(table)
    assert prediction.similarity.equals(connote.predict(words).similarity)
    assert prediction.stimuli["category"].tolist() == table["category"].tolist()
    assert "categories," not in prediction.methods


def test_little_known_stimuli_stay_and_are_named():
    doubtful = ["sparow", "zzqxv", "mountain heron", "Hedwig Owlington", "duck1", "duck2"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        prediction = connote.predict([*doubtful, *BIRDS[:6]])
    assert prediction.notes == [str(warning.message) for warning in caught]
    assert prediction.stimuli["doubt"].astype(bool).tolist() == [True] * 6 + [False] * 6
    assert all(word in " ".join(prediction.notes) for word in doubtful)
    assert senses(prediction)["mountain heron"] == senses(prediction)["heron"]
    unknown = prediction.to_frame().query("'zzqxv' in item1")
    assert (unknown["low"].max(), unknown["high"].min()) == (0, 1)


@pytest.mark.parametrize(
    ("stimuli", "message"),
    [
        (["otter"], "only stimulus"),
        ([f"w{at}" for at in range(5_001)], "at most 5,000"),
        (["otter", "seal " * 500], "over 2,000 characters"),
    ],
)
def test_what_is_past_a_limit_is_refused(stimuli, message):
    with pytest.raises(ConnoteError, match=message):
        connote.predict(stimuli)


@pytest.mark.parametrize(
    "names",
    ["wordnet", "encoder", "english-vectors", "wordnet,encoder", "english-vectors,encoder"],
)
def test_any_of_the_sources_will_do(names):
    prediction = connote.predict(["dog", "wolf", "hammer", "mallet", "zzqxv"], sources=names)
    assert list(prediction.record["sources"]) == names.split(",")
    matrix = prediction.similarity
    assert (
        min(matrix.loc["dog", "wolf"], matrix.loc["hammer", "mallet"]) > matrix.loc["dog", "hammer"]
    )


def test_a_missing_source_is_said_with_its_cost_unless_it_was_named(monkeypatch):
    def without_vectors(name, **options):
        if name == "english-vectors":
            raise ConnoteError("english-vectors could not be fetched.")
        return source_folder(name, **options)

    source_folder = opened.source_folder
    monkeypatch.setattr(opened, "source_folder", without_vectors)
    monkeypatch.setattr(predicting, "open_sources", opened.open_sources)
    with pytest.warns(ConnoteWarning, match=r"without english-vectors.* from 0\.7\d to 0\.[56]\d"):
        prediction = connote.predict(BIRDS)
    assert list(prediction.record["sources"]) == ["wordnet", "encoder"]
    assert list(prediction.record["missing"]) == ["english-vectors"]
    with pytest.raises(ConnoteError, match="english-vectors could not be fetched"):
        connote.predict(BIRDS, sources=["english-vectors", "wordnet"])


def test_a_model_joins_the_blend_by_its_weight():
    values = np.random.default_rng(0).random((7, 7))
    own = pd.DataFrame(values + values.T + 2 * np.eye(7), BIRDS[:7], BIRDS[:7])
    plain = connote.predict(BIRDS).similarity
    with pytest.warns(ConnoteWarning, match="mine lacks these.*: goose"):
        each = [connote.predict(BIRDS, models={"mine": own}, weight=w) for w in (0, 0.4, 1)]
    assert each[0].similarity.to_numpy() == pytest.approx(plain.to_numpy())
    assert [p.record["joined"] for p in each[:2]] == [{}, {"mine": 0.4}]
    assert "without our own models" in each[1].methods
    reversed_blend = (-plain).where(~np.eye(8, dtype=bool))
    with pytest.warns(ConnoteWarning, match="runs against the blend"):
        connote.predict(BIRDS, models=reversed_blend, model_values="similarities")
    turned = connote.predict(BIRDS, models=reversed_blend, model_values="distances", weight=1)
    assert np.corrcoef(pairs(turned.similarity), pairs(plain))[0, 1] > 0.98
    ranks = [pd.Series(pairs(p.similarity.iloc[:7, :7])) for p in each]
    agreement = [r.corr(pd.Series(pairs(own)), method="spearman") for r in ranks]
    assert agreement[0] + 0.1 < agreement[1] < agreement[2] == pytest.approx(1)


def test_a_corpus_and_a_space_join_the_blend():
    """In this text, two sets of three share their neighbours, whatever English says."""
    random, words = np.random.default_rng(0), ["otter", "heron", "seal", "beaver", "eagle", "owl"]
    neighbours = "river reed mud bank pool ripple", "cliff crag wind summit ledge snow"
    topics = [words[3 * at : 3 * at + 3] + each.split() for at, each in enumerate(neighbours)]
    corpus = connote.build_corpus(
        [" ".join(random.choice(topics[at % 2], 40)) for at in range(200)]
    )
    trained = connote.Space(words, np.repeat(np.eye(2), 3, axis=0) + random.random((6, 2)) / 9)

    def follows_the_text(**joining):
        matrix = connote.predict(words, **joining).similarity.to_numpy()
        return min(*pairs(matrix[:3, :3]), *pairs(matrix[3:, 3:])) > matrix[:3, 3:].max()

    assert not follows_the_text()
    assert follows_the_text(corpus=corpus, weight=1)
    with pytest.warns(ConnoteWarning, match="too little of these.*: walrus") as caught:
        connote.predict([*words, "walrus"], corpus=corpus)
    assert not any("english-vectors" in str(warning.message) for warning in caught)
    assert follows_the_text(models=trained, weight=1)
    with pytest.raises(ConnoteError, match="too few of the stimuli"):
        connote.predict(["kettle", "pan", "otter"], models=trained)


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("leuven:vehicles", 0.8),
        ("richie-bhatia2021:furniture", 0.8),
        ("spa-verb:8", 0.55),
        ("things", 0.65),
    ],
)
def test_the_shipped_weights_fit_this_code(name, least, data):
    """The benchmark has the honest figures: only the last of these sets was never learned from."""
    rated = people.rated(name)
    prediction = connote.predict(rated.items)
    truth = pairs(rated.similarity)
    assert np.corrcoef(truth, pairs(prediction.similarity))[0, 1] > least
    assert np.mean((pairs(prediction.low) <= truth) & (truth <= pairs(prediction.high))) > 0.9


def test_the_command_prints_rows_and_writes_a_folder_that_can_be_scored(command, tmp_path):
    rows = json.loads(command("predict", ",".join(BIRDS), "--json", "-o", "birds").stdout)
    assert list(rows[0]) == ["item1", "item2", "similarity", "low", "high", "rated"]
    matrix = pd.read_csv(tmp_path / "birds/similarity.csv", index_col=0)
    assert [row["similarity"] for row in rows] == pytest.approx(pairs(matrix))
    assert pairs(matrix) == pytest.approx(pairs(connote.predict(BIRDS).similarity), abs=1e-6)
    ratings = pd.DataFrame(rows)[["item1", "item2", "similarity"]]
    assert connote.evaluate(tmp_path / "birds", ratings)["value"].tolist() == pytest.approx([1, 1])
    with pytest.raises(ConnoteError, match="not empty"):
        connote.predict(BIRDS, output=tmp_path / "birds")
    with pytest.raises(ConnoteError, match="among the inputs"):
        connote.predict(tmp_path / "birds/stimuli.csv", output=tmp_path / "birds", force=True)
