"""Answers to `connote.learn.*`, which version 0.1.0's pickles of an `NNSE` estimator name."""

import sys

from connote.methods.nnse import dictionary, estimator

sys.modules["connote.learn.dictionary"] = dictionary
sys.modules["connote.learn.estimator"] = estimator
