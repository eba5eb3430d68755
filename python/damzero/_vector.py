"""Many games stepped at once."""

import random
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import Bools, Floats, integers
from ._checks import MAX_SEED, Variant, boards, integer
from ._native import Board, Rules

_MAX_GAMES = 2**18


class VectorEnv:
    """`num_envs` games that take one move each in every step, and restart as they end.

    The caller moves for both sides. Each array has a row for each game, and is yours to keep. The work is done on the
    calling thread with the GIL released, so threads that each have an environment run in parallel.
    `seed` draws ballots and `sample_actions`. With `starts`, each new game goes on from the next of those boards or FENs.
    Its `rules` know the shape of observations and the number of actions.
    """

    def __init__(
        self,
        variant: Variant = "international",
        num_envs: int = 1024,
        *,
        seed: int = 0,
        starts: Iterable[Board | str] = (),
    ) -> None:
        self.rules = Rules(variant)
        self._starts = boards(self.rules, starts)
        self.num_envs = integer("num_envs", num_envs, 1, _MAX_GAMES)
        self._seeds = random.Random(0)
        self.reset(seed=seed)

    def reset(self, *, seed: int | None = None) -> None:
        """Starts every game again. Without a seed, the new one follows from the last that was given."""
        seed = self._seeds.randint(0, MAX_SEED) if seed is None else integer("seed", seed, 0, MAX_SEED)
        self._seeds.seed(seed)
        self._games = _native.VectorEnv(self.rules, self._starts, self.num_envs, seed)

    def step(self, actions: ArrayLike) -> tuple[Floats, Bools]:
        """Plays one action in each game. If any is illegal, it raises ValueError and no game changes.

        Returns the rewards for the sides that moved, each 1, 0 or -1, and which games ended. Those have restarted.
        Where the rules set no bound, a game that has stalled ends as a draw.
        """
        rewards, dones = self._games.step(integers("actions", actions, self.num_envs))
        return rewards, dones

    def observations(self) -> Floats:
        """(games, 4, squares), as the side to move sees the board."""
        return self._games.observations()

    def action_masks(self) -> Bools:
        """(games, actions), true for each legal move. Every game has at least one."""
        return self._games.action_masks()

    def turns(self) -> NDArray[np.int8]:
        """The side to move: 0 for White, 1 for Black."""
        return self._games.turns()

    def sample_actions(self) -> NDArray[np.int64]:
        """A legal action for each game, each with equal chance."""
        return self._games.sample_actions()

    def board(self, index: int) -> Board:
        """A copy of one game, with its history."""
        board = self._games.board(index) if 0 <= index < self.num_envs else None
        if board is None:
            raise IndexError(f"there is no game {index}: use 0 to {self.num_envs - 1}")
        return board

    def __repr__(self) -> str:
        return f"VectorEnv({self.rules.name!r}, {self.num_envs})"
