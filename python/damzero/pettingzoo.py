"""Draughts as a PettingZoo AEC environment. It needs the extra `pettingzoo`."""

from typing import Any, ClassVar, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._checks import MAX_SEED, Variant
from ._native import Board, Rules

try:
    from gymnasium import spaces
    from gymnasium.utils.seeding import np_random
    from pettingzoo import AECEnv  # type: ignore[import-untyped]
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: install damzero with its extra, as damzero[pettingzoo]") from error

__all__ = ["env", "raw_env"]


class raw_env(AECEnv):  # type: ignore[misc]  # PettingZoo declares no types.
    """`env` without its wrapper."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "damzero_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, variant: Variant = "international", render_mode: str | None = None) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode = {render_mode!r} is unknown: use 'ansi', 'human' or None")
        self.rules, self.render_mode = Rules(variant), render_mode
        self._board = Board(self.rules)
        self.possible_agents = ["player_0", "player_1"]
        sides = ("white", "black") if self._board.turn == "white" else ("black", "white")
        self._agent_of = dict(zip(sides, self.possible_agents, strict=True))
        self.action_spaces = {agent: spaces.Discrete(self.rules.num_actions) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self._random, _ = np_random()

    def _new_observation_space(self) -> spaces.Dict:
        observation = spaces.Box(0, 1, self.rules.observation_shape, np.float32)
        return spaces.Dict(observation=observation, action_mask=spaces.Box(0, 1, (self.rules.num_actions,), np.int8))

    @property
    def board(self) -> Board:
        """A copy of the game."""
        return self._board.copy()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Starts a game, from `options["fen"]` if that is given. `seed` draws the ballots of three-move."""
        fen = (options or {}).get("fen")
        board = None if fen is None else Board(self.rules, fen)
        if board is not None and not board.action_mask().any():
            raise ValueError(f"the game is over in {fen}: give a position with a legal move")
        if seed is not None:
            self._random, _ = np_random(seed)
        self._board = board or _native.ballot(self.rules, int(self._random.integers(MAX_SEED)))
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._hand_over()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """The board as `agent` sees it, and its legal actions, of which there are none unless it is to move."""
        if agent not in self.possible_agents:
            raise ValueError(f"{agent!r} is not an agent: use one of {self.possible_agents}")
        observation, mask = self._board.observation(), np.zeros(self.rules.num_actions, np.int8)
        if agent != self._agent_of[self._board.turn]:
            observation = np.ascontiguousarray(observation[[2, 3, 0, 1], ::-1])
        elif self._board.outcome is None:
            mask = self._board.action_mask().view(np.int8)
        return {"observation": observation, "action_mask": mask}

    def step(self, action: SupportsIndex | None) -> None:
        """Plays one whole move. An illegal action raises ValueError, and changes nothing."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if not isinstance(action, SupportsIndex):
            raise TypeError(f"the action {action!r} is not an integer")
        self._board.push(action.__index__())
        outcome = self._board.outcome
        if outcome is not None:
            self.terminations = dict.fromkeys(self.agents, True)
        elif self._board.is_stalled:
            self.truncations = dict.fromkeys(self.agents, True)
        if outcome is not None and outcome != "draw":
            self.rewards = {agent: 1.0 if side == outcome else -1.0 for side, agent in self._agent_of.items()}
            self._accumulate_rewards()
        self._hand_over()

    def _hand_over(self) -> None:
        self.agent_selection = self._agent_of[self._board.turn]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Prints the board in the mode "human", and otherwise returns it as text."""
        if self.render_mode != "human":
            return str(self._board)
        print(f"{self._board}\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""


def env(variant: Variant = "international", render_mode: str | None = None) -> AECEnv:
    """A game between "player_0", the side that moves first in the rule set, and "player_1".

    An observation is a dictionary of "observation" and "action_mask". An action is a whole move, so the agents
    alternate. The winner gets 1 and the loser -1. A game is truncated only if its rules set no bound and it
    has stalled: see `Board.is_stalled`.
    """
    return OrderEnforcingWrapper(raw_env(variant, render_mode))
