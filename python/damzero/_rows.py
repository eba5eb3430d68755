"""Rows of self-play."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Bools, Floats, chances, floats, integers
from ._checks import PathLike, integer
from ._native import Board, Rules

_ENCODED = ("observations", "action_masks", "policies", "actions")


class Replay:
    """Rows of self-play, oldest first and in game order. `Run.replay` and `self_play` make one, and + joins two.

    Indices, a slice or a mask, as in `replay[replay.plies > 20]`, give a `Batch`. Each attribute has an entry for each
    row, for the side to move, and is made when it is first read. A row takes about 100 bytes, but 6 to 27 kB once one
    of the first four is read, so read those a batch at a time.

    `observations` are (rows, 4, squares), and `action_masks` and the target `policies` (rows, actions). `actions` are
    the moves played, and `search_values` the search's after its own move. `plies` count the moves before a position,
    and `plies_left` those until its game ended or was `adjudicated`, which makes its result the search's verdict.
    `results` are 1, 0 or -1. What a row lacks, as one from a lesson or an endgame table does, is -1 or NaN.

    `wdl` are the target chances of a win, a draw and a loss, and `values` the first less the last. `boards` have no
    history.
    """

    observations: Floats
    action_masks: Bools
    policies: Floats
    actions: NDArray[np.int64]
    games: NDArray[np.int64]
    plies: NDArray[np.int32]
    plies_left: NDArray[np.int32]
    search_values: Floats
    results: Floats
    adjudicated: Bools
    wdl: Floats
    values: Floats
    generations: NDArray[np.uint32]
    boards: list[Board]

    def __init__(self, rows: _native.Replay) -> None:
        self._rows = rows

    def __getattr__(self, name: str) -> Any:
        if name not in Replay.__annotations__:
            raise AttributeError(f"rows have no {name}, but they have {', '.join(Replay.__annotations__)}")
        if name in _ENCODED:
            vars(self).update(zip(_ENCODED, self._rows.encoded(), strict=True))
        else:
            vars(self)[name] = self._rows.boards() if name == "boards" else self._rows.column(name)
        return vars(self)[name]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, indices: slice | ArrayLike) -> "Batch":
        if isinstance(indices, slice) or np.asarray(indices).dtype == bool:
            indices = np.arange(len(self))[indices if isinstance(indices, slice) else np.asarray(indices)]
        return Batch(self._rows.select(integers("indices", indices)))

    def sample(self, size: int, weights: ArrayLike | None = None, *, seed: int | None = None) -> "Batch":
        """Draws rows with replacement, evenly or in proportion to their `weights`."""
        shares = np.ones(len(self)) if weights is None else floats("weights", weights, (len(self),)).astype(float)
        if not 0 < shares.sum() < np.inf or shares.min() < 0:
            raise ValueError("there is no row to draw: weights must be finite and 0 or more, and not all 0")
        size = integer("size", size, 0, 2**31)
        return self[np.random.default_rng(seed).choice(len(self), size, p=shares / shares.sum())]

    def with_targets(self, *, policies: ArrayLike | None = None, wdl: ArrayLike | None = None) -> Self:
        """The same rows with other targets. Policies are scaled to sum to 1 over the legal moves."""
        if policies is not None:
            policies = floats("policies", policies, (len(self), self._rows.rules.num_actions))
        wdl = self.wdl if wdl is None else chances("wdl", wdl, len(self))
        if np.isnan(wdl).any():
            raise ValueError("wdl holds NaN: leave out those rows")
        return type(self)(self._rows.with_targets(policies, wdl))

    def __add__(self, other: "Replay") -> "Replay":
        if not isinstance(other, Replay):
            return NotImplemented
        return Replay(self._rows.joined(other._rows))

    def save_dataset(self, path: PathLike, *, force: bool = False) -> None:
        """Writes its rows as CSV, as `damzero export --format dataset` does."""
        self._rows.save_dataset(path, force)

    def __reduce__(self) -> tuple[Callable[..., "Replay"], tuple[Rules, bytes, type[Self]]]:
        return _restore, (self._rows.rules, self._rows.to_bytes(), type(self))


class Batch(Replay):
    """Some rows of a `Replay`. It unpacks as observations, action masks, policies, values, wdl and generations."""

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter([self.observations, self.action_masks, self.policies, self.values, self.wdl, self.generations])


def _restore(rules: Rules, content: bytes, kind: type[Replay] = Replay) -> Replay:
    return kind(_native.Replay(rules, content))
