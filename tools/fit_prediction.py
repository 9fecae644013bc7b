"""Fit the weights that `connote predict` ships with, for every choice of sources.

It needs the three sources and the named data sets, and takes a few minutes. If the weights change,
raise `REVISION` in `prediction/predicting.py`, and run `benchmarks/prediction.py` again.
"""

import warnings
from itertools import combinations

from connote.compute.blas import one_blas_thread
from connote.compute.resources import Resources
from connote.errors import ConnoteWarning
from connote.prediction.fitting.course import Course, first_weights
from connote.prediction.fitting.people import rated_categories, things
from connote.prediction.sources.opened import open_sources
from connote.prediction.sources.registry import SOURCES
from connote.prediction.weights import SHIPPED, save_weights


def main() -> None:
    sources = open_sources(SOURCES, Resources())
    first, rated, objects, each = first_weights(sources), rated_categories(), things(), {}
    for names in (names for count in (3, 2, 1) for names in combinations(SOURCES, count)):
        each[names] = Course(sources.only(names), first, rated, objects).weights()
        print(f"{each[names].accuracy:.3f} on nouns left out, from {', '.join(names)}", flush=True)
    save_weights(each, SHIPPED)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConnoteWarning)  # of how the published files were read
    with one_blas_thread():
        main()
