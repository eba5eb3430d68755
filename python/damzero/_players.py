"""Networks with a search: ours, and yours."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, floats, in_chunks
from ._checks import MAX_SEED, MAX_SIMULATIONS, MAX_THREADS, PathLike, Variant, count, integer, seconds
from ._native import Board, Move, Rules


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


def _analysis(found: "_native._Found") -> Analysis:
    move, lines, simulations, evaluations = found
    return Analysis(move, [Line(*line) for line in lines], simulations, evaluations)


class Bot:
    """A trained network with its search.

    `name` is as on the command line: "builtin", a bot file, a run or "RUN@GENERATION", with any options after commas,
    as in "builtin,level=3". `variant` is by default the bot's own, and international for "builtin".
    """

    def __init__(self, name: PathLike = "builtin", variant: Variant | None = None) -> None:
        self._name = os.fspath(name)
        self._native = _native.Bot(self._name, variant)

    @property
    def rules(self) -> Rules:
        """The rule set that it plays."""
        return self._native.rules

    @property
    def id(self) -> str:
        """The SHA-256 of its bot file."""
        return self._native.id

    def to_bytes(self) -> bytes:
        """The content of its bot file."""
        return self._native.to_bytes()

    def evaluate(self, observations: ArrayLike) -> Evaluation:
        """The network's outputs, with no search, for observations of the shape (batch, 4, squares).

        An observation has no count of king steps, so in frisian apply the action mask to the logits.
        """
        batch = floats("observations", observations, (None, *self.rules.observation_shape))
        wdl, logits = in_chunks(len(batch), lambda start, stop: self._native.evaluate(batch[start:stop], start))
        return Evaluation(wdl[:, 0] - wdl[:, 2], logits, wdl)

    def search(
        self, board: Board, *, simulations: int | None = None, time: float | None = None, seed: int = 0
    ) -> Analysis:
        """Searches from a fresh tree until `simulations` or `time` seconds are used, or else the bot's own limit.

        `seed` matters only with the options `level` and `variety`.
        """
        simulations, time = count("simulations", simulations, MAX_SIMULATIONS), seconds("time", time)
        return _analysis(self._native.search(board, simulations, time, integer("seed", seed, 0, MAX_SEED)))

    def __repr__(self) -> str:
        return f"Bot({self._name!r}, {self.rules.name!r})"


class Agent:
    """Your own model inside damzero's MCTS. It can search, and play in `evaluate`.

    `model(observations)` gets float32 of the shape (batch, 4, squares). It returns values from -1 to 1 for the side to
    move, of the shape (batch,) or (batch, 1), and logits of the shape (batch, actions). Those of illegal actions are
    ignored. It is always called on the thread that called damzero, and whatever it raises is passed on.

    `simulations` for each move win over those of a match. A match plays `batch_size` games at once, and each adds a
    position to a batch.
    """

    def __init__(
        self,
        model: Callable[[Floats], tuple[ArrayLike, ArrayLike]],
        variant: Variant = "international",
        *,
        simulations: int | None = None,
        batch_size: int = 64,
    ) -> None:
        if not callable(model):
            raise TypeError(f"the model {model!r} is not callable")
        rules = self._rules = Rules(variant)

        def checked(observations: Floats) -> tuple[Floats, Floats]:
            batch, outputs = len(observations), model(observations)
            if not isinstance(outputs, tuple | list) or len(outputs) != 2:
                raise TypeError(f"the model must return a pair (values, logits), not {outputs!r:.80}")
            values = np.asarray(outputs[0])
            return (
                floats("the model's values", values[:, 0] if values.shape == (batch, 1) else values, (batch,)),
                floats("the model's logits", outputs[1], (batch, rules.num_actions)),
            )

        simulations = count("simulations", simulations, MAX_SIMULATIONS)
        self._native = _native.Model(checked, rules, simulations, integer("batch_size", batch_size, 1, MAX_THREADS))

    @property
    def rules(self) -> Rules:
        """The rule set that it plays."""
        return self._rules

    def search(self, board: Board, *, simulations: int | None = None, time: float | None = None) -> Analysis:
        """As `Bot.search`, by default with the agent's simulations or else 800. Batches hold one position."""
        simulations, time = count("simulations", simulations, MAX_SIMULATIONS), seconds("time", time)
        return _analysis(self._native.search(board, simulations, time))
