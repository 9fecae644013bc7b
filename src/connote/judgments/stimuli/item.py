"""One stimulus, and the ids that keep several apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from connote.errors import listing, warn


class Item(NamedTuple):
    """A stimulus. `word` is its label as given, which `connote.io.labels` reads."""

    id: str
    word: str
    category: str = ""
    image: str = ""
    pos: str = ""
    definition: str = ""
    sense: str = ""

    @property
    def label(self) -> str:
        """Its word, or else the name of its first image."""
        return self.word or self.image.partition(";")[0].strip()


def told_apart(items: Sequence[Item], place: str) -> list[Item]:
    """The items, where those that share an id have gained what differs, as in `bat (tools)`.

    Definitions are too long for that, so they give numbers. Exact repeats still share their id.
    """
    sharing: dict[str, list[Item]] = defaultdict(list)
    for item in dict.fromkeys(items):
        sharing[item.id].append(item)
    ids: dict[Item, str] = {}
    for group in (group for group in sharing.values() if len(group) > 1):
        fields = ("category", "pos", "sense", "image")
        choices = [[getattr(item, field) for item in group] for field in fields]
        choices.append([str(number) for number, _ in enumerate(group, 1)])
        tags = next(tags for tags in choices if len(set(tags)) == len(group))
        for item, tag in zip(group, tags, strict=True):
            ids[item] = f"{item.id} ({tag})" if tag else item.id
    if ids:
        warn(f"{place}: some items share a name, so they are called {listing(ids.values())}.")
    return [item._replace(id=ids.get(item, item.id)) for item in items]
