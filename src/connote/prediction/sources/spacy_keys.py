"""The numbers under which a spaCy package files its words."""

# Words that are also spaCy's own labels have small numbers in place of their hashes. These are
# those that have a vector in en_core_web_lg.
SYMBOLS = {
    64: "ID", 65: "ORTH", 66: "LOWER", 67: "NORM", 68: "SHAPE", 69: "PREFIX", 70: "SUFFIX",
    71: "LENGTH", 72: "CLUSTER", 73: "LEMMA", 74: "POS", 75: "TAG", 76: "DEP", 79: "HEAD",
    82: "PROB", 83: "LANG", 84: "ADJ", 85: "ADP", 86: "ADV", 87: "AUX", 88: "CONJ", 90: "DET",
    91: "INTJ", 92: "NOUN", 93: "NUM", 94: "PART", 95: "PRON", 99: "SYM", 100: "VERB", 101: "X",
    102: "EOL", 103: "SPACE", 380: "PERSON", 382: "FACILITY", 383: "ORG", 384: "GPE", 385: "LOC",
    386: "PRODUCT", 387: "EVENT", 389: "LANGUAGE", 390: "LAW", 391: "DATE", 392: "TIME",
    393: "PERCENT", 394: "MONEY", 395: "QUANTITY", 396: "ORDINAL", 397: "CARDINAL", 401: "agent",
    404: "attr", 405: "aux", 407: "cc", 410: "conj", 411: "cop", 414: "dep", 415: "det",
    416: "dobj", 417: "expl", 421: "intj", 423: "mark", 424: "meta", 425: "neg", 427: "nn",
    431: "num", 432: "number", 434: "obj", 435: "obl", 436: "parataxis", 440: "poss",
    441: "possessive", 443: "prep", 444: "prt", 445: "punct", 449: "root", 451: "acl",
    453: "MORPH", 455: "IDX", 456: "_",
}  # fmt: skip

_MULTIPLIER, _SHIFT, _SEED, _64_BITS = 0xC6A4A7935BD1E995, 47, 1, (1 << 64) - 1


def key_of(word: str) -> int:
    """A word's hash: Appleby's MurmurHash64A of its UTF-8, with spaCy's seed."""
    data = word.encode(errors="surrogatepass")
    state, whole = _SEED ^ (len(data) * _MULTIPLIER & _64_BITS), len(data) // 8 * 8
    for start in range(0, whole, 8):
        block = int.from_bytes(data[start : start + 8], "little") * _MULTIPLIER & _64_BITS
        state = (state ^ (block ^ block >> _SHIFT) * _MULTIPLIER) * _MULTIPLIER & _64_BITS
    if rest := data[whole:]:
        state = (state ^ int.from_bytes(rest, "little")) * _MULTIPLIER & _64_BITS
    state = (state ^ state >> _SHIFT) * _MULTIPLIER & _64_BITS
    return state ^ state >> _SHIFT
