"""Networks with a search: ours, and yours."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, floats
from ._checks import (
    MAX_GENERATIONS,
    MAX_SEED,
    MAX_THREADS,
    PathLike,
    Variant,
    boards,
    count,
    integer,
    seconds,
    simulation_count,
)
from ._model import CheckedFunction
from ._native import Board, Move, Rules
from ._rows import Replay
from ._settings import overrides
from ._vector import VectorEnv

_MAX_TREE_DEPTH = 12
# As in a config.
_MAX_SELF_PLAY = 100_000


class Evaluation(NamedTuple):
    """What a network says of a batch of positions, for the side to move."""

    values: Floats
    """(batch,): the chance of a win less that of a loss."""
    logits: Floats
    """(batch, actions), and -inf where the action is illegal."""
    wdl: Floats
    """(batch, 3): the chances of a win, a draw and a loss."""


@dataclass(frozen=True)
class Line:
    """One move at the root of a search, and the play that is expected to follow."""

    moves: list[Move]
    """The move, then the replies."""
    value: float | None
    """From -1 to 1, for the side that makes the first move; None if the search never tried it."""
    visits: int
    """Simulations through this move."""
    proof: Literal["win", "draw", "loss"] | None
    """The exact result for that side, if the search proved it."""


@dataclass(frozen=True)
class Analysis:
    """What a search found."""

    move: Move | None
    """The move to play, or None if there is no legal move."""
    lines: list[Line]
    """Best first. MCTS has one for each legal move."""
    simulations: int
    """Descents of the tree. A proof ends a search early."""
    evaluations: int
    """Positions given to the network."""


@dataclass(frozen=True)
class SearchTree:
    """The top of a search's tree, as `damzero analyze --tree` writes it. A notebook shows its picture."""

    data: dict[str, Any]
    """The content of the JSON file."""
    svg: str = field(repr=False)
    """The picture."""

    def _repr_svg_(self) -> str:
        return self.svg


class _Player:
    _native: _native.Bot
    _simulations: int | None = None

    @property
    def rules(self) -> Rules:
        """The rule set that it plays."""
        return self._native.rules

    def search(
        self, board: Board, *, simulations: int | None = None, time: float | None = None, seed: int = 0
    ) -> Analysis:
        """Searches from a fresh tree until `simulations` or `time` seconds are used, or else its own limit.

        `seed` matters only with the options `level` and `variety`. An agent's model gets one position at a time.
        """
        terms = simulation_count(simulations), seconds("time", time), integer("seed", seed, 0, MAX_SEED)
        move, lines, simulations, evaluations = self._native.search(board, *terms)
        return Analysis(move, [Line(*line) for line in lines], simulations, evaluations)

    def self_play(
        self,
        games: int | None = None,
        *,
        positions: Replay | Iterable[Board | str] | None = None,
        generation: int = 1,
        config: PathLike | None = None,
        settings: Mapping[str, object] | None = None,
        seed: int | None = None,
        batch_size: int = 512,
        threads: int | None = None,
    ) -> Replay:
        """Plays one generation of the trainer's self-play with this network, and returns the rows to learn from.

        Args:
            games: By default as many as the settings give this generation.
            positions: In place of games, each of these rows, boards or FENs is searched once and gives one row, which
                is reanalysis. Rows keep all but their targets.
            generation: From 1. It is the place on the schedules, and each generation has its own random numbers.
            config: A TOML file or a preset, of which `selfplay` and `seed` count. "classic" is AlphaZero's self-play.
            settings: Changes to it, as in `train`. An agent's own simulations, if it has any, win over both.
            seed: With the generation, all randomness follows from this.
            batch_size: The most positions in a call of an agent's model. Each is from another game, and twice as many
                games are under way, so that the search goes on during a call.
            threads: The threads that search, without the GIL; by default one for each core. They change no row.
        """
        if games is not None and positions is not None:
            raise ValueError("give games or positions, not both")
        changes = list(overrides({} if settings is None else settings))
        for key, value, least in [("games", games, 1), ("simulations", self._simulations, 2)]:
            if value is not None:
                changes += [f"selfplay.{key}={integer(key, value, least, _MAX_SELF_PLAY)}", f"selfplay.{key}_growth=0"]
        terms = {
            "config": None if config is None else os.fspath(config),
            "overrides": changes + ([] if seed is None else [f"seed={integer('seed', seed, 0, MAX_SEED)}"]),
            "rows": positions._rows if isinstance(positions, Replay) else None,
            "boards": None if isinstance(positions, Replay | None) else boards(self.rules, positions),
            "generation": integer("generation", generation, 1, MAX_GENERATIONS),
            "batch_size": integer("batch_size", batch_size, 1, _MAX_SELF_PLAY),
            "threads": count("threads", threads, MAX_THREADS),
        }
        return Replay(self._native.self_play(terms))


class Bot(_Player):
    """A trained network with its search.

    `name` is as on the command line: "builtin", a bot file, a run or "RUN@GENERATION", with any options after commas,
    as in "builtin,level=3". `variant` is by default the bot's own, and international for "builtin".
    """

    def __init__(self, name: PathLike = "builtin", variant: Variant | None = None) -> None:
        self._name = os.fspath(name)
        self._native = _native.Bot(self._name, variant)

    @property
    def id(self) -> str:
        """The SHA-256 of its bot file."""
        return self._native.id

    def to_bytes(self) -> bytes:
        """The content of its bot file."""
        return self._native.to_bytes()

    def evaluate(
        self, observations: ArrayLike | Sequence[Board] | VectorEnv, masks: ArrayLike | None = None
    ) -> Evaluation:
        """The network's outputs, with no search, for boards, a `VectorEnv` or an array of (batch, 4, squares).

        An array holds no count of king steps, so in frisian pass its action `masks` too, which bar the king.
        """
        arrays: Any = observations
        if isinstance(arrays, VectorEnv):
            arrays, masks = arrays.observations(), arrays.action_masks()
        elif isinstance(arrays, Sequence) and arrays and all(isinstance(board, Board) for board in arrays):
            masks = np.array([board.action_mask() for board in arrays])
            arrays = [board.observation() for board in arrays]
        batch = floats("observations", arrays, (None, *self.rules.observation_shape))
        wdl, logits = self._native.evaluate(batch)
        if masks is not None:
            logits[floats("masks", masks, (len(batch), self.rules.num_actions)) == 0] = -np.inf
        return Evaluation(wdl[:, 0] - wdl[:, 2], logits, wdl)

    def search_tree(
        self, board: Board, *, simulations: int | None = None, self_play: bool = False, depth: int = 4, seed: int = 1
    ) -> SearchTree:
        """The first `depth` plies of a search, by default of 20,000 simulations.

        With `self_play` it is the search of the bot's training, with its simulations and with noise from `seed`.
        """
        simulations, depth = simulation_count(simulations), integer("depth", depth, 1, _MAX_TREE_DEPTH)
        data, svg = self._native.tree(board, simulations, self_play, depth, integer("seed", seed, 0, MAX_SEED))
        return SearchTree(json.loads(data), svg)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the weights, so it outlives the bot's file or run."""
        return {**vars(self), "_native": (self._name, self.rules, self.to_bytes(), self._native.options())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_native.Bot.restore(*state["_native"]))

    def __repr__(self) -> str:
        return f"Bot({self._name!r}, {self.rules.name!r})"


class Agent(_Player):
    """Your own model inside damzero's MCTS. It can search, play self-play, and play in `evaluate` and `rate`.

    `model(observations)` gets float32 of the shape (batch, 4, squares). It returns values from -1 to 1 for the side to
    move, of the shape (batch,) or (batch, 1), and logits of the shape (batch, actions). Those of illegal actions are
    ignored. In place of values it may return the chances of a win, a draw and a loss, of the shape (batch, 3). It is
    always called on the thread that called damzero, and whatever it raises is passed on.

    `simulations` for each move win over those of a match, and a search has 800 without them. A match plays
    `batch_size` games at once, and each adds a position to a batch. With a timed player or an outside engine, it plays
    only one on each thread.

    `name` is shown in results. Its games are stored and reused only under an `id`, which must change with the model.
    """

    def __init__(
        self,
        model: Callable[[Floats], tuple[ArrayLike, ArrayLike]],
        variant: Variant = "international",
        *,
        simulations: int | None = None,
        batch_size: int = 64,
        name: str | None = None,
        id: str | None = None,
    ) -> None:
        if not callable(model):
            raise TypeError(f"the model {model!r} is not callable")
        self._simulations, self._name, self._id = simulation_count(simulations), name, id
        self._function = CheckedFunction(model, Rules(variant))
        self._batch_size = integer("batch_size", batch_size, 1, MAX_THREADS)
        self._native = self._labelled("model")

    def _labelled(self, label: str) -> _native.Bot:
        """`label` stands in for a name or an id that it lacks."""
        function = self._function, self._batch_size, self._id is None
        identity = label if self._id is None else f"id {self._id}"
        options = [] if self._simulations is None else [("sims", str(self._simulations))]
        return _native.Bot.of_function(self._name or label, self._function.rules, function, identity, options)
