"""Fit the readable dimensions that `Prediction.why` names, and write them into the package.

    pip install better-profanity==0.7.0
    python tools/fit_dimensions.py

They are an NNSE of the English vectors of common words. Offensive words are kept out of the fit,
and a dimension on which several of them would lead is given no name, so that it is never shown.
Nor is one whose top words have little in common. Read the names before you commit them.
"""

import re
from dataclasses import replace
from importlib.resources import files

import numpy as np

import connote
from connote.compute.arrays import Matrix, normalised
from connote.prediction.reasons import DICTIONARY, TOP_WORDS, Dictionary
from connote.prediction.sources.english_vectors import EnglishVectors
from connote.prediction.sources.registry import source_folder
from connote.prediction.sources.wordnet import Sense, WordNet

DIMENSIONS, ALPHA, SEED = 500, 0.06, 0
NAME_LENGTH = 8
COMMON, COMMON_IF_CONCRETE = 18_000, 50_000
"""Ranks in frequency. Stimuli are mostly things and acts, so rarer words for those count too."""
CONCRETE = {5, 6, 8, 13, 17, 20, 27, 29, 30, 32, 34, 35, 36, 37, 38, 39, 43}
"""WordNet's fields for animals, artefacts, the body, food, plants and the like, and for acts."""
INSULTING_USES = ("disparagement.n.01", "ethnic_slur.n.01", "obscenity.n.02")
LEADERS, MOST_OFFENSIVE, MOST_OFFENSIVE_IF_CONCRETE = 25, 2, 5
"""Many words for food, clothes and the body are also rude, so their dimensions may have more."""
LEAST_COHERENCE = 0.265
"""The mean cosine among a name's first words, below which it says nothing."""
ALSO_RUDE = {"bugger", "crapper", "crappy", "hobo", "lunatic", "redneck"}
"""What a model that read the names found, and both lists had missed."""


def usual_senses(wordnet: WordNet, word: str) -> list[Sense]:
    """A word's commonest sense as each of a noun, a verb and an adjective."""
    return [s for pos in ("noun", "verb", "adjective") for s in wordnet.senses(word, pos)[:1]]


def is_inflected(wordnet: WordNet, word: str) -> bool:
    """Whether a word is a plural, a past tense or a participle, whatever else it is."""
    return any(form != word for pos in ("noun", "verb") for form in wordnet.base_forms(word, pos))


def choose_words(words: list[str], wordnet: WordNet) -> tuple[list[int], list[int]]:
    """The rows of the common, plain words in lower case; and those of the offensive ones."""
    listed = set((files("better_profanity") / "profanity_wordlist.txt").read_text().splitlines())
    insulting = {use.place for use in map(wordnet.named, INSULTING_USES) if use}
    plain, offensive = [], []
    for row, word in enumerate(words[:COMMON_IF_CONCRETE]):
        senses = usual_senses(wordnet, word)
        if word.lower() in listed or any(insulting & set(s.relatives) for s in senses):
            offensive.append(row)
        elif re.fullmatch("[a-z]{3,}", word) and senses and not is_inflected(wordnet, word):
            is_name = word not in senses[0].words
            if not is_name and (row < COMMON or senses[0].field in CONCRETE):
                plain.append(row)
    return plain, offensive


def name(weights: Matrix, words: list[str]) -> list[str]:
    """A dimension's top words, with one for each stem."""
    chosen: list[str] = []
    for word in (words[i] for i in np.argsort(-weights)[: 5 * NAME_LENGTH] if weights[i] > 0):
        is_repeat = any(word.startswith(w[:5]) or w.startswith(word[:5]) for w in chosen)
        if not is_repeat and word not in ALSO_RUDE:
            chosen.append(word)
    return chosen[:NAME_LENGTH]


def coherence(rows: Matrix) -> float:
    """The mean cosine among some unit rows."""
    return float((rows @ rows.T)[np.triu_indices(len(rows), 1)].mean())


def main() -> None:
    """Fit, name and write."""
    english = EnglishVectors(source_folder("english-vectors"))
    wordnet = WordNet(source_folder("wordnet"))
    plain, offensive = choose_words(english.words, wordnet)
    words = [english.words[row] for row in plain]
    mean = normalised(english.vectors[plain]).mean(axis=0)
    fitted = Dictionary(np.zeros(0), mean, ALPHA, [])
    rows = fitted.centred(english.vectors[plain + offensive])
    atoms = connote.NNSE(DIMENSIONS, ALPHA, SEED).fit(rows[: len(plain)]).components_
    stored = atoms.astype(np.float16)
    codes = replace(fitted, atoms=stored.astype(np.float32)).code(rows)
    familiar = 1 - 0.2 * np.log10(np.maximum(plain, 3000) / 3000)  # the better name, if it is close
    is_concrete = np.array([usual_senses(wordnet, word)[0].field in CONCRETE for word in words])
    lines = []
    for weights in codes.T:
        top = name(weights[: len(plain)] * familiar, words)
        of_things = is_concrete[np.argsort(-weights[: len(plain)])[:LEADERS]].mean() > 0.7
        rude = (np.argsort(-weights)[:LEADERS] >= len(plain)).sum()
        is_rude = rude > (MOST_OFFENSIVE_IF_CONCRETE if of_things else MOST_OFFENSIVE)
        is_vague = coherence(rows[[words.index(word) for word in top[:6]]]) < LEAST_COHERENCE
        lines.append("-" if is_rude or is_vague else " ".join(top))
        if is_rude or is_vague:
            print("Withheld as", "rude:" if is_rude else "vague:", *top)
    np.savez_compressed(DICTIONARY, atoms=stored, mean=mean, alpha=ALPHA)
    TOP_WORDS.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    print(f"{len(plain):,} words; {(codes > 0).sum(axis=1).mean():.0f} dimensions for each")


if __name__ == "__main__":
    main()
