"""The ways of picking, by name."""

from connote.compute.blas import one_blas_thread
from connote.compute.resources import Resources
from connote.prediction.picking.disagreement import pick_disagreement
from connote.prediction.picking.near_far import pick_near_far
from connote.prediction.picking.options import DISAGREEMENT, NEAR_FAR, Picked, Picking

_WAYS = {DISAGREEMENT: pick_disagreement, NEAR_FAR: pick_near_far}


def pick_pairs(options: Picking, resources: Resources) -> Picked:
    """Pick pairs of the stimuli in the way that the options name."""
    with one_blas_thread():  # so that the pairs do not depend on the machine's cores
        return _WAYS[options.pick](options, resources)
