"""What the benchmarks of predictions share: weights that can be fitted again without a category."""

from functools import cache

from connote.compute.resources import Resources
from connote.prediction.fitting import people
from connote.prediction.fitting.course import Course, first_weights
from connote.prediction.sources.opened import open_sources
from connote.prediction.sources.registry import SOURCES

EVERY = tuple(SOURCES)
QUIET = Resources(progress=False)


@cache
def material():
    sources = open_sources(SOURCES, QUIET)
    return sources, first_weights(sources), people.rated_categories(), people.things()


@cache
def course(names):
    sources, *rest = material()
    return Course(sources.only(names), *rest)


def family(rated):
    return rated.name.partition(":")[0]


def scored_sets():
    return [*material()[2], people.rated("things")]


def weights_without(topic, items, names=EVERY):
    """Weights that know neither a topic's ratings nor some items among the objects of THINGS."""
    return course(names).weights(without_topic=topic, without_words=[item.word for item in items])
