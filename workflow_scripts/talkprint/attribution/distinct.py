"""The distinct values of an array of ids."""

import numpy as np


def distinct(ids: np.ndarray) -> np.ndarray:
    """Return them in order. Sorting is many times faster than the hashing of `np.unique`."""
    ordered = np.sort(ids)
    return ordered[np.diff(ordered, prepend=-1) != 0]
