"""A reinforcement-learning lab for draughts.

`Board` plays any of the `VARIANTS`, and `VectorEnv` steps thousands of games at once. `Bot` is a trained network with
its search, and `Agent` puts that search around a model of your own. `train` makes a `Run`, and `evaluate` plays a
match. `damzero.pettingzoo` and `damzero.ray` need the extras of the same names.
"""

from . import _native
from ._arrays import to_grid
from ._matches import MatchResult, evaluate
from ._native import Board, Move, Rules
from ._pdn import Record, parse_pdn, read_pdn
from ._players import Agent, Analysis, Bot, Evaluation, Line
from ._runs import Batch, Replay, Run
from ._training import experiment, train
from ._vector import VectorEnv

__version__: str = _native.VERSION

VARIANTS: tuple[str, ...] = tuple(_native.VARIANTS)
"""The names of the eighteen rule sets."""

__all__ = [
    "VARIANTS",
    "Agent",
    "Analysis",
    "Batch",
    "Board",
    "Bot",
    "Evaluation",
    "Line",
    "MatchResult",
    "Move",
    "Record",
    "Replay",
    "Rules",
    "Run",
    "VectorEnv",
    "evaluate",
    "experiment",
    "parse_pdn",
    "read_pdn",
    "to_grid",
    "train",
]
