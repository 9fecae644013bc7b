"""Picking pairs of stimuli for an experiment: where two models disagree, or near and far."""
