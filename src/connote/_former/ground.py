"""Answers to `connote.ground.*`, which version 0.1.0's pickles of a `Space` or an error name."""

import sys

from connote import errors
from connote.io import folders, spelling

sys.modules["connote.ground.errors"] = errors
sys.modules["connote.ground.folders"] = folders
sys.modules["connote.ground.spelling"] = spelling
