"""Names for NumPy arrays, by the type of their elements."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Matrix = NDArray[np.floating]
"""Floats of either precision."""

Ints = NDArray[np.int64]
Ints32 = NDArray[np.int32]
UInts32 = NDArray[np.uint32]
Indices = NDArray[np.integer]
"""Whole numbers of any width."""

Bools = NDArray[np.bool_]
