"""The items on each of an experiment's screens, from the text or the HTML that it showed."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from connote.judgments.readers.design.raters import Unit
from connote.judgments.readers.exports.answers import decoded
from connote.judgments.readers.questions import by_wording, pair_in

_IMAGE = re.compile(r"""(?i)<img\b[^<>]*?\bsrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_INLINE = re.compile(r"(?is)</?(b|i|u|em|strong)\b[^<>]*>|<(style|script)\b.*?</\2>")
_FILE = re.compile(r"(?i)[^<>\n,;|]+\.(jpe?g|png|gif|bmp|webp|svg|tiff?|wav|mp3|ogg|mp4)")
_ITEM = re.compile(r"[^\W\d_][\w'’]*(?:[ -][\w'’()]+){0,3}")
_BETWEEN_ITEMS = re.compile(r"\s*[,;|/]\s*|\s+[-–—]\s+|\s{2,}")
_FEWEST_ALIKE = 3


def _parts(screen: str) -> list[str]:
    """A screen's images if it has any, else its pieces of text."""
    if isinstance(listed := decoded(screen), list):
        return [part for entry in listed if isinstance(entry, str) for part in _parts(entry)]
    if images := _IMAGE.findall(screen):
        return [html.unescape("".join(groups)) for groups in images]
    pieces = re.split(r"<[^<>]*>|\n", _INLINE.sub("", screen))
    texts = (html.unescape(piece).replace("\xa0", " ").strip() for piece in pieces)
    return [text for text in texts if any(map(str.isalpha, text))]


def _is_item(text: str) -> bool:
    """Whether a piece of text could be one item, as a sentence could not."""
    return bool(_ITEM.fullmatch(text) or _FILE.fullmatch(text))


def _shown(screens: Sequence[str]) -> dict[str, Unit]:
    """The items on each of some distinct screens of one kind. What most of them share is none."""
    parts = {screen: _parts(screen) for screen in screens}
    seen = Counter(key for own in parts.values() for key in {re.sub(r"\d+", "#", p) for p in own})
    exact = Counter(part for own in parts.values() for part in set(own))

    def is_frame(part: str) -> bool:
        if _is_item(part) and not re.search(r" \d", part):
            return exact[part] > max(_FEWEST_ALIKE, 0.75 * len(screens))
        return seen[re.sub(r"\d+", "#", part)] >= max(_FEWEST_ALIKE, 0.4 * len(screens))

    parts = {screen: [p for p in own if not is_frame(p)] for screen, own in parts.items()}
    texts = {s: "  ".join(own) for s, own in parts.items() if not all(map(_is_item, own))}
    shown = {screen: tuple(own) for screen, own in parts.items() if screen not in texts}
    for screen, text in texts.items():
        listed = _BETWEEN_ITEMS.split(re.split(r"[?:] +(?=\S)", text)[-1])
        if len(listed) > 1 and all(map(_is_item, listed)):
            shown[screen] = tuple(listed)
    rest = {screen: text for screen, text in texts.items() if screen not in shown}
    worded = {screen: pair for pairs in by_wording(rest).values() for screen, pair in pairs.items()}
    shown |= worded or {screen: pair_in(text) for screen, text in rest.items()}
    return shown | _joined_pairs(shown)


def _joined_pairs(shown: dict[str, Unit]) -> dict[str, Unit]:
    """The pairs in what looked like single items, such as otter_seal, if most are such."""
    single = {screen: items[0] for screen, items in shown.items() if len(items) == 1}
    pairs = {
        s: pair
        for s, text in single.items()
        if not _FILE.fullmatch(text) and (pair := pair_in(text))
    }
    return pairs if 2 * len(pairs) > len(single) else {}


def _without_strays(shown: set[Unit]) -> set[Unit]:
    """Less those whose items are on no other screen, in a design where nearly all items recur."""
    times = Counter(item.casefold() for items in shown for item in items)
    linked = {items for items in shown if any(times[item.casefold()] > 1 for item in items)}
    words = {item.casefold() for items in linked for item in items}
    return linked if len(linked) >= max(_FEWEST_ALIKE, 0.6 * len(shown), len(words)) else shown


def items_on(screens: Sequence[str], kinds: Sequence[str]) -> list[Unit]:
    """Each screen's items; or none for one, such as an instruction, that is unlike the trials."""
    of_kind: dict[str, dict[str, None]] = defaultdict(dict)
    for screen, kind in zip(screens, kinds, strict=True):
        of_kind[kind][screen] = None
    shown = {kind: _shown(list(own)) for kind, own in of_kind.items()}
    alike = Counter((kind, len(i)) for kind, own in shown.items() for i in {*own.values()} if i)
    if not alike:
        return [()] * len(screens)
    # Instructions often look like single items, so those count for half.
    kind, size = max(alike, key=lambda key: (alike[key] * min(key[1], 2), key[1]))
    enough = min(alike[kind, size], max(_FEWEST_ALIKE, alike[kind, size] / 4))
    usual = (own for kind, own in shown.items() if alike[kind, size] >= enough)
    trials = _without_strays({i for own in usual for i in own.values() if len(i) == size})
    words = {item for items in trials for item in items}
    found = (shown[kind].get(screen, ()) for screen, kind in zip(screens, kinds, strict=True))
    return [items if len(items) == size and words.issuperset(items) else () for items in found]
