"""Training runs on disk, and the rows that their self-play made."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Bools, Floats, in_chunks, integers
from ._checks import PathLike
from ._native import Rules
from ._players import Bot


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
    """A run's stored rows, oldest first and in game order. `Run.replay` makes one.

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


class Run:
    """A training run's directory, which may be in training meanwhile. It serves wherever a path or a player does."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path).absolute()
        self._native = _native.Run(self._path)

    @property
    def path(self) -> Path:
        """The directory."""
        return self._path

    @property
    def rules(self) -> Rules:
        """Its rule set."""
        return self._native.rules

    @property
    def config(self) -> dict[str, Any]:
        """All its settings, as nested dictionaries."""
        config: dict[str, Any] = json.loads(self._native.config())
        return config

    def generations(self) -> list[int]:
        """The generations that have a checkpoint, rising."""
        return self._native.generations()

    def metrics(self) -> list[dict[str, Any]]:
        """The figures of each generation, as in `metrics.jsonl`."""
        lines: list[dict[str, Any]] = json.loads(self._native.metrics())
        return lines

    def bot(self, generation: int | None = None) -> Bot:
        """One checkpoint, by default the newest."""
        return Bot(self._path if generation is None else f"{self._path}@{generation}")

    def replay(self) -> Replay:
        """Loads the rows that the run keeps: its replay window, and a little more."""
        return Replay(self._native.replay())

    def __fspath__(self) -> str:
        return str(self._path)

    def __repr__(self) -> str:
        return f"Run({str(self._path)!r})"
