"""Rows of self-play."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Bools, Floats, in_chunks, integers
from ._checks import PathLike
from ._native import Rules


class Batch(NamedTuple):
    """Positions from self-play with their training targets, all for the side to move."""

    observations: Floats
    """(batch, 4, squares)."""
    action_masks: Bools
    """(batch, actions), true for each legal move."""
    policies: Floats
    """(batch, actions): the search's probability for each move."""
    values: Floats
    """(batch,): the chance of a win less that of a loss."""
    wdl: Floats
    """(batch, 3): the chances of a win, a draw and a loss."""
    generations: NDArray[np.uint32]
    """(batch,): the generation whose self-play made the row."""


class Replay:
    """Rows of self-play, oldest first and in game order. `Run.replay` and `Agent.self_play` make one, and + joins two.

    `replay[indices]` and `replay[start:stop]` give a `Batch`. A row takes about 50 bytes here but 6 to 27 kB there, so
    take them a batch at a time.
    """

    def __init__(self, rows: _native.Replay) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, indices: slice | ArrayLike) -> Batch:
        rows = integers("indices", np.arange(*indices.indices(len(self))) if isinstance(indices, slice) else indices)
        observations, masks, policies, wdl, generations = in_chunks(
            len(rows), lambda start, stop: self._rows.rows(rows[start:stop])
        )
        return Batch(observations, masks, policies, wdl[:, 0] - wdl[:, 2], wdl, generations)

    def __add__(self, other: "Replay") -> "Replay":
        if not isinstance(other, Replay):
            return NotImplemented
        return Replay(self._rows.joined(other._rows))

    def save_dataset(self, path: PathLike, *, force: bool = False) -> None:
        """Writes its rows as CSV, as `damzero export --format dataset` does."""
        self._rows.save_dataset(path, force)

    def __reduce__(self) -> tuple[Callable[[Rules, bytes], "Replay"], tuple[Rules, bytes]]:
        return _restore, (self._rows.rules, self._rows.to_bytes())


def _restore(rules: Rules, content: bytes) -> Replay:
    return Replay(_native.Replay(rules, content))
