"""A reinforcement-learning lab for draughts.

`Board` plays any of the `VARIANTS`, and `VectorEnv` steps thousands of games at once. `Bot` is a trained network with
its search, and `Agent` puts that search around a function of your own. `train` makes a `Run`, also of your own `Model`.
`evaluate` plays a match, and `rate` many. `damzero.pettingzoo` and `damzero.ray` need extras.
"""

from . import _native
from ._arrays import to_grid
from ._matches import MatchResult, evaluate, rate
from ._model import Model
from ._native import Board, Move, Rules, TrainingWarning
from ._pdn import Record, parse_pdn, read_pdn
from ._players import Agent, Analysis, Bot, Evaluation, Line, SearchTree
from ._rows import Batch, Replay
from ._runs import Run
from ._training import experiment, learning_curves, train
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
    "Model",
    "Move",
    "Record",
    "Replay",
    "Rules",
    "Run",
    "SearchTree",
    "TrainingWarning",
    "VectorEnv",
    "evaluate",
    "experiment",
    "learning_curves",
    "parse_pdn",
    "rate",
    "read_pdn",
    "to_grid",
    "train",
]
