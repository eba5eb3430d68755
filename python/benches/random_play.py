#!/usr/bin/env python3
"""Random play of english draughts from Python on one thread: damzero beside OpenSpiel's `checkers`.

    pip install ./python open_spiel
    taskset -c 0 python python/benches/random_play.py

The contestants take turns, and each rate is the median of its rounds. A multiple capture counts as one move.
"""

import argparse
import importlib
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import damzero

Play = Callable[[], int]
"""Plays a little, and returns the number of whole moves."""


def open_spiel(observe: bool) -> Play:
    game, choose = importlib.import_module("pyspiel").load_game("checkers"), random.Random(1).choice

    def play() -> int:
        state, moves, last_mover = game.new_initial_state(), 0, None
        # Each jump is an action, after which the same player may move on.
        while (mover := state.current_player()) >= 0:
            if observe:
                state.observation_tensor(), state.legal_actions_mask()
            state.apply_action(choose(state.legal_actions()))
            moves += mover != last_mover
            last_mover = mover
        return moves

    return play


def vector(games: int, observe: bool) -> Play:
    env = damzero.VectorEnv("english", games)

    def play() -> int:
        if observe:
            env.observations(), env.action_masks()
        env.step(env.sample_actions())
        return games

    return play


def board(observe: bool) -> Play:
    choose = random.Random(1).choice

    def play() -> int:
        game, moves = damzero.Board("english"), 0
        while game.outcome is None:
            if observe:
                game.observation(), game.action_mask()
            game.push(choose(game.legal_moves()))
            moves += 1
        return moves

    return play


def rate(play: Play, seconds: float) -> float:
    moves, started = 0, time.process_time()
    while (elapsed := time.process_time() - started) < seconds:
        moves += play()
    return moves / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1, help="CPU time for each contestant in each round")
    arguments = parser.parse_args()
    makers: dict[str, Callable[[bool], Play]] = {
        "OpenSpiel `checkers`": open_spiel,
        "`Board`": board,
        **{f"`VectorEnv`, {games:,} games": partial(vector, games) for games in (64, 1024, 4096)},
    }
    columns = []
    for observe in (False, True):
        plays = [make(observe) for make in makers.values()]
        rounds = [[rate(play, arguments.seconds) for play in plays] for _ in range(arguments.rounds)]
        medians = [statistics.median(rates) for rates in zip(*rounds, strict=True)]
        columns.append([f"{round(median, -3):,.0f} | {median / medians[0]:.1f}" for median in medians])
    print("| Random play | Moves a second | Ratio | With observations and masks | Ratio |")
    print("| --- " * 5 + "|")
    for row in zip(makers, *columns, strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
