"""Answers to `connote.human.features`, which version 0.1.0's pickles of a `Feature` name."""

import sys

from connote.judgments import features

sys.modules["connote.human.features"] = features
