from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._arrays import Bools, Floats
from ._checks import PathLike, Variant

__all__ = [
    "VARIANTS",
    "VERSION",
    "Board",
    "Bot",
    "Model",
    "Move",
    "Replay",
    "Rules",
    "Run",
    "TrainingWarning",
    "VectorEnv",
    "ballot",
    "experiment",
    "learning_curves",
    "parse_pdn",
    "play_games",
    "play_match",
    "rate",
    "train",
]

VERSION: str
VARIANTS: list[str]

_Outcome: TypeAlias = Literal["white", "black", "draw"] | None
_Game: TypeAlias = tuple[Board, list[tuple[str, str]], _Outcome]
_Line: TypeAlias = tuple[list[Move], float | None, int, Literal["win", "draw", "loss"] | None]
_Found: TypeAlias = tuple[Move | None, list[_Line], int, int]
_Arrays: TypeAlias = list[NDArray[Any]]

class TrainingWarning(UserWarning):
    """A run has stalled, is diverging or is otherwise going wrong."""

@final
class Rules:
    """A rule set: one of `VARIANTS`, a common name such as "checkers", or the path of a rules file."""

    def __new__(cls, variant: Variant) -> Self: ...
    @property
    def name(self) -> str: ...
    @property
    def size(self) -> int:
        """Squares along one edge."""
    @property
    def observation_shape(self) -> tuple[int, int]:
        """4 planes, by the number of played squares."""
    @property
    def num_actions(self) -> int: ...

@final
class Move:
    """A step, or a whole capture. `str(move)` is its customary notation, and squares are numbers."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def victims(self) -> list[int]: ...
    @property
    def crowns(self) -> bool: ...
    @property
    def canonical(self) -> str:
        """Its text that is unique in any position: "32-28", or start, end and victims, as in "28x19x23"."""
    @property
    def action(self) -> int:
        """Its index in the action space, in the position that it came from."""

@final
class Board:
    """A game: a first position, by default the start of international draughts, and the moves played from it."""

    def __new__(cls, variant: Variant | None = None, fen: str | None = None) -> Self: ...
    @property
    def rules(self) -> Rules: ...
    @property
    def turn(self) -> Literal["white", "black"]: ...
    @property
    def outcome(self) -> _Outcome:
        """The winner or "draw", or None while the game goes on."""
    @property
    def draw_reason(self) -> str | None: ...
    @property
    def is_stalled(self) -> bool: ...
    @property
    def history(self) -> list[Move]: ...
    def legal_moves(self) -> list[Move]:
        """In a fixed order. A draw does not empty the list: look at `outcome`."""
    def push(self, move: Move | str | SupportsIndex) -> Move:
        """Plays a `Move`, its text or its action. An illegal one raises ValueError."""
    def pop(self) -> Move:
        """Takes back the last move."""
    def pieces(self) -> dict[int, Literal["w", "b", "W", "B"]]:
        """By square number. Kings are capitals."""
    def fen(self) -> str: ...
    def pdn(self, **tags: str) -> str: ...
    def observation(self) -> Floats:
        """The position as the side to move sees it, of `rules.observation_shape`."""
    def action_mask(self) -> Bools:
        """For each action, whether it is one of the legal moves."""
    def copy(self) -> Board: ...

@final
class VectorEnv:
    def __new__(cls, variant: Variant, count: int, seed: int) -> Self: ...
    def observations(self) -> Floats: ...
    def action_masks(self) -> Bools: ...
    def turns(self) -> NDArray[np.int8]: ...
    def step(self, actions: NDArray[np.int64]) -> _Arrays: ...
    def sample_actions(self) -> NDArray[np.int64]: ...
    def board(self, index: int) -> Board | None: ...

@final
class Bot:
    def __new__(cls, name: str, variant: Variant | None) -> Self: ...
    @property
    def rules(self) -> Rules: ...
    @staticmethod
    def restore(name: str, variant: Variant, file: bytes, options: list[tuple[str, str]]) -> Bot: ...
    def options(self) -> list[tuple[str, str]]: ...
    @property
    def id(self) -> str: ...
    def to_bytes(self) -> bytes: ...
    def evaluate(self, observations: Floats, first: int) -> _Arrays: ...
    def search(self, board: Board, simulations: int | None, time: float | None, seed: int) -> _Found: ...
    def tree(
        self, board: Board, simulations: int | None, is_self_play: bool, depth: int, seed: int
    ) -> tuple[str, str]: ...

@final
class Model:
    def __new__(
        cls,
        function: Callable[[Floats], tuple[Floats, Floats, Floats]],
        variant: Variant,
        simulations: int | None,
        batch_size: int,
        name: str | None,
        id: str | None,
    ) -> Self: ...
    def search(self, board: Board, simulations: int | None, time: float | None) -> _Found: ...
    def self_play(self, terms: Mapping[str, object]) -> Replay: ...

@final
class Run:
    def __new__(cls, path: PathLike) -> Self: ...
    @property
    def rules(self) -> Rules: ...
    def config(self) -> str: ...
    def generations(self) -> list[int]: ...
    def metrics(self) -> str: ...
    def replay(self) -> Replay: ...
    def save_dataset(self, path: PathLike, force: bool) -> int: ...

@final
class Replay:
    def __new__(cls, variant: Variant, content: bytes) -> Self: ...
    @property
    def rules(self) -> Rules: ...
    def to_bytes(self) -> bytes: ...
    def joined(self, other: Replay) -> Replay: ...
    def save_dataset(self, path: PathLike, force: bool) -> None: ...
    def __len__(self) -> int: ...
    def rows(self, indices: NDArray[np.int64]) -> _Arrays: ...

def ballot(variant: Variant, seed: int) -> Board: ...
def parse_pdn(file: bytes, name: str, variant: Variant | None, strict: bool) -> list[_Game]: ...
def play_match(
    players: Sequence[str | Bot | Model],
    variant: Variant | None,
    terms: Mapping[str, object],
    sprt: Sequence[float] | None,
    pdn: PathLike | None,
    force: bool,
) -> str: ...
def rate(
    players: Sequence[str | Bot | Model], variant: Variant | None, terms: Mapping[str, object], all: bool
) -> str: ...
def learning_curves(experiment: PathLike, games: int | None, threads: int | None, force: bool) -> str: ...
def train(
    arguments: Mapping[str, object], variant: Variant | None, on_generation: Callable[[str], None], workers: object
) -> Path: ...
def experiment(
    file: PathLike,
    out: PathLike | None,
    threads: int | None,
    train_runs: Callable[[list[Path]], None] | None,
    force: bool,
) -> str: ...
def play_games(terms: bytes, weights: bytes, start: int, end: int, device: str, threads: int) -> bytes: ...
