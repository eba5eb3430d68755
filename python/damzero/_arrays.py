"""Shapes and types of NumPy arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float32]
Bools: TypeAlias = NDArray[np.bool_]

_ONES = np.ones(3, np.float32)
_BOARD_SIZES = {32: 8, 50: 10, 72: 12}


def floats(name: str, value: ArrayLike, shape: tuple[int | None, ...]) -> Floats:
    """`value` as contiguous float32, if it has this shape, in which None is any length."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real numbers, not {array.dtype}")
    if array.ndim != len(shape) or any(due not in (None, found) for due, found in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} must have the shape {str(shape).replace('None', 'batch')}, not {array.shape}")
    return np.require(array, np.float32, ["C", "A"])


def chances(name: str, value: ArrayLike, rows: int) -> Floats:
    """`value` as the chances of a win, a draw and a loss. A NaN passes."""
    wdl = floats(name, value, (rows, 3))
    if wdl.min(initial=0) < 0 or np.abs(wdl @ _ONES - 1).max(initial=0) > 0.02:
        raise ValueError(f"{name} must be 0 or more and sum to 1, for a win, a draw and a loss: use a softmax")
    return wdl


def integers(name: str, value: ArrayLike, length: int | None = None) -> NDArray[np.int64]:
    """`value` as one contiguous row of int64."""
    array = np.asarray(value)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    if array.ndim != 1 or length not in (None, len(array)):
        raise ValueError(f"{name} must have the shape ({length or 'batch'},), not {array.shape}")
    if array.dtype == np.uint64:
        array = np.minimum(array, 2**63 - 1)
    return np.require(array, np.int64, ["C", "A"])


def to_grid(observations: ArrayLike) -> NDArray[Any]:
    """Lays out the last axis, the played squares, as a board for a convolution: (..., 4, 32) becomes (..., 4, 8, 8).

    The side to move sits at the last row, with a played corner at its left. Squares that are not played on are zero.
    """
    array = np.asarray(observations)
    size = _BOARD_SIZES.get(array.shape[-1]) if array.ndim else None
    if size is None:
        raise ValueError(f"the last axis must hold 32, 50 or 72 squares, but the shape is {array.shape}")
    grid = np.zeros((*array.shape[:-1], size, size), array.dtype)
    grid[..., np.indices((size, size)).sum(axis=0) % 2 == 1] = array
    return grid
