"""Matches."""

import json
import os
from dataclasses import dataclass

from . import _native
from ._checks import MAX_SEED, MAX_SIMULATIONS, MAX_THREADS, PathLike, Variant, count, device_name, integer, seconds
from ._players import Agent, Bot

_MAX_GAMES = 10**8


@dataclass(frozen=True)
class MatchResult:
    """A match, from the first player's side."""

    wins: int
    draws: int
    losses: int
    score: float
    """The share of the points, from 0 to 1."""
    elo: float | None
    """The lead in logistic Elo, or None after a perfect score."""
    elo_low: float | None
    """The lower end of its 95% interval, or None if the games set no limit."""
    elo_high: float | None
    """The upper end."""
    pairs: list[int]
    """How many pairs of games gave 0, 0.5, 1, 1.5 and 2 points."""
    distinct_games: int
    forfeits: int
    """Games that an outside engine lost by a fault."""


def evaluate(
    a: PathLike | Bot | Agent,
    b: PathLike | Bot | Agent,
    *,
    variant: Variant | None = None,
    games: int = 200,
    simulations: int | None = None,
    move_time: float | None = None,
    openings: PathLike = "balanced",
    seed: int = 1,
    threads: int | None = None,
    device: str = "cpu",
) -> MatchResult:
    """Plays a match, as `damzero eval` does: each opening with both colours.

    A player is a `Bot`, an `Agent`, a `Run` or any name that the command line takes, such as "alphabeta:6" or
    "builtin,sims=100". `simulations` or `move_time` in seconds apply to players that have no limit of their own.
    `openings` is "balanced", "unbalanced", "ballots" or a file. With an `Agent`, its `batch_size` replaces `threads`.
    `device` is where ResNets run, as in `train`.
    """
    if simulations is not None and move_time is not None:
        raise ValueError("give simulations or move_time, not both")
    terms = {
        "games": integer("games", games, 1, _MAX_GAMES),
        "simulations": count("simulations", simulations, MAX_SIMULATIONS),
        "move_time": seconds("move_time", move_time),
        "openings": os.fspath(openings),
        "seed": integer("seed", seed, 0, MAX_SEED),
        "threads": count("threads", threads, MAX_THREADS),
        "device": device_name(device),
    }
    return MatchResult(**json.loads(_native.play_match(_player(a), _player(b), variant, terms)))


def _player(player: PathLike | Bot | Agent) -> str | _native.Bot | _native.Model:
    if isinstance(player, Bot | Agent):
        return player._native
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    raise TypeError(f"{player!r:.80} is not a player: give a name, a Run, a Bot, or a model inside an Agent")
