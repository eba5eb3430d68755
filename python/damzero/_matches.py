"""Matches and ratings."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from . import _native
from ._checks import MAX_SEED, MAX_THREADS, PathLike, Variant, count, device_name, integer, seconds, simulation_count
from ._players import Agent, Bot

Player: TypeAlias = PathLike | Bot | Agent

_MAX_GAMES = 10**8
_GAMES = 200
_SPRT_GAMES = 100_000
_ERROR_RATES = (0.05, 0.05)


@dataclass(frozen=True)
class MatchResult:
    """A match, from the first player's side."""

    wins: int
    draws: int
    losses: int
    score: float
    """The share of the points, from 0 to 1."""
    as_white: list[int]
    """The wins, draws and losses with White."""
    as_black: list[int]
    white_wins: int
    """Games that White won, whichever player that was."""
    black_wins: int
    mean_plies: float
    elo: float | None
    """The lead in logistic Elo, or None after a perfect score."""
    elo_low: float | None
    """The lower end of its 95% interval, or None if the games set no limit."""
    elo_high: float | None
    """The upper end."""
    pairs: list[int]
    """How many pairs of games gave 0, 0.5, 1, 1.5 and 2 points."""
    distinct_games: int
    distinct_openings: int
    """Different positions after eight plies. With few, the result holds only for those lines."""
    forfeits: int
    """Games that an outside engine lost by a fault."""
    program_version: str
    """As `damzero --version` gives it, with the commit."""
    sprt: dict[str, Any] | None = None
    """With a test: its "llr", that ratio's "bounds", and what it "accepted": "H0", "H1" or None."""


def evaluate(
    a: Player,
    b: Player,
    *,
    variant: Variant | None = None,
    games: int | None = None,
    simulations: int | None = None,
    move_time: float | None = None,
    openings: PathLike = "balanced",
    seed: int = 1,
    threads: int | None = None,
    device: str = "cpu",
    sprt: Sequence[float] | None = None,
    pdn: PathLike | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> MatchResult:
    """Plays a match, as `damzero eval` does: each opening with both colours.

    A player is a `Bot`, an `Agent`, a `Run` or any name that the command line takes, such as "alphabeta:6" or
    "builtin,sims=100". `simulations` or `move_time` in seconds apply to players that have no limit of their own.
    `openings` is "balanced", "unbalanced", "ballots" or a file.
    `device` is where networks other than the sparse one run, as in `train`.

    `sprt` is two bounds of Elo, such as (0, 10), and optionally two error rates. The match then stops at a verdict, and
    `games` is by default 100,000 instead of 200. `pdn` saves the games as they finish. `out` keeps each finished pair,
    so that the same call resumes a killed match. An `Agent` needs an `id` for that.
    `force` lets `pdn` replace a file that is not ours, or was changed.
    """
    if sprt is not None and (isinstance(sprt, str) or not isinstance(sprt, Sequence) or len(sprt) not in (2, 4)):
        raise ValueError(f"sprt = {sprt!r:.80}: give two bounds of Elo, as in (0, 10), and optionally two error rates")
    if games is None:
        games = _GAMES if sprt is None else _SPRT_GAMES
    test = None if sprt is None else [*sprt, *_ERROR_RATES][:4]
    terms = _terms(games, simulations, move_time, openings, seed, threads, device, out)
    return MatchResult(**json.loads(_native.play_match([_player(a), _player(b)], variant, terms, test, pdn, force)))


def rate(
    players: Iterable[Player] | Player,
    *,
    anchor: Player = "alphabeta:4",
    variant: Variant | None = None,
    games: int = 100,
    simulations: int | None = None,
    move_time: float | None = None,
    openings: PathLike = "balanced",
    seed: int = 1,
    threads: int | None = None,
    device: str = "cpu",
    all_checkpoints: bool = False,
    out: PathLike | None = None,
) -> dict[str, Any]:
    """Puts players on one Elo scale with `anchor` at 0, and returns what `damzero rate --json` prints.

    A run stands for several of its checkpoints, or for all. `games` are for each pairing, by default at 24 simulations.
    Games are kept in `out`, or else in the first run, and are not played again. Those of an `Agent` are kept only if it
    has an `id`. The other arguments are as in `evaluate`.
    """
    if isinstance(players, str | os.PathLike) or not isinstance(players, Iterable):
        players = [players]
    terms = _terms(games, simulations, move_time, openings, seed, threads, device, out)
    players = [*players, anchor]
    agents = dict.fromkeys(player for player in players if isinstance(player, Agent))
    for name, times in Counter(agent._id for agent in agents).items():
        if name is not None and times > 1:
            raise ValueError(f"two agents have the id {name!r}: give each its own")
    labelled = {agent: agent._labelled(f"agent {number}") for number, agent in enumerate(agents, 1)}
    field = [labelled[player] if isinstance(player, Agent) else _player(player) for player in players]
    ratings: dict[str, Any] = json.loads(_native.rate(field, variant, terms, all_checkpoints))
    return ratings


def _terms(
    games: int,
    simulations: int | None,
    move_time: float | None,
    openings: PathLike,
    seed: int,
    threads: int | None,
    device: str,
    out: PathLike | None,
) -> dict[str, object]:
    if simulations is not None and move_time is not None:
        raise ValueError("give simulations or move_time, not both")
    return {
        "games": integer("games", games, 1, _MAX_GAMES),
        "simulations": simulation_count(simulations),
        "move_time": seconds("move_time", move_time),
        "openings": os.fspath(openings),
        "seed": integer("seed", seed, 0, MAX_SEED),
        "threads": count("threads", threads, MAX_THREADS),
        "device": device_name(device),
        "out": None if out is None else os.fspath(out),
    }


def _player(player: Player) -> str | _native.Bot:
    if isinstance(player, Bot | Agent):
        return player._native
    if isinstance(player, str | os.PathLike):
        return os.fspath(player)
    raise TypeError(f"{player!r:.80} is not a player: give a name, a Run, a Bot, or a model inside an Agent")
