import sys
import threading
import time

import numpy as np
import pytest

import damzero
from damzero import VectorEnv


@pytest.mark.parametrize("variant", damzero.VARIANTS)
def test_it_agrees_with_single_boards(variant):
    env = VectorEnv(variant, 6, seed=3)
    boards, finished = [env.board(game) for game in range(6)], 0
    while finished < 12:
        observations, masks, turns = env.observations(), env.action_masks(), env.turns()
        for game, board in enumerate(boards):
            assert np.array_equal(observations[game], board.observation())
            assert np.array_equal(masks[game], board.action_mask())
            assert ("white", "black")[turns[game]] == board.turn
        actions = env.sample_actions()
        rewards, dones = env.step(actions)
        for game, board in enumerate(boards):
            mover = board.turn
            board.push(actions[game])
            assert dones[game] == (board.outcome is not None or board.is_stalled)
            assert rewards[game] == {None: 0, "draw": 0, mover: 1}.get(board.outcome, -1)
            if dones[game]:
                boards[game], finished = env.board(game), finished + 1
                assert len(boards[game].history) == (3 if variant == "three-move" else 0)


def test_new_games_take_the_starts_in_turn():
    starts = ["W:W18:B14", "W:W21:B9", "B:W22:B1"]
    env = VectorEnv("english", 2, starts=starts)
    assert [env.board(game).fen() for game in range(2)] == starts[:2]
    assert env.step(env.sample_actions())[0].tolist() == [1, 0] and env.board(0).fen() == starts[2]


def test_samples_are_even_and_follow_the_seed():
    first, same, other = (VectorEnv("english", 7000, seed=seed).sample_actions() for seed in (1, 1, 2))
    assert np.array_equal(first, same) and not np.array_equal(first, other)
    counts = np.unique(first, return_counts=True)[1]
    assert len(counts) == 7 and np.abs(counts - 1000).max() < 120


def test_a_step_takes_any_integers_and_keeps_earlier_arrays():
    env = VectorEnv("english", 4)
    first = env.observations()
    for convert in [list, np.uint16, np.uint64, lambda row: row.repeat(2)[::2], lambda row: row.astype(">i8")]:
        env.step(convert(env.sample_actions()))
    assert len(env.board(3).history) == 5
    assert np.array_equal(first[0], damzero.Board("english").observation())
    env.reset()
    assert np.array_equal(env.observations(), first)


def test_bad_actions_change_no_game():
    env = VectorEnv("english", 3)
    good = env.sample_actions().tolist()
    for actions, error, words in [
        ([*good[:2], 0], ValueError, "action 0 is illegal in game 2"),
        ([*good[:2], -1], ValueError, "action -1"),
        ([*good[:2], good[2] + 2**16], ValueError, "game 2"),
        (good[:2], ValueError, r"shape \(3,\), not \(2,\)"),
        ([good], ValueError, "shape"),
        (np.float32(good), TypeError, "float32"),
        ([True] * 3, TypeError, "bool"),
        (None, TypeError, "integers"),
    ]:
        with pytest.raises(error, match=words):
            env.step(actions)
    assert all(env.board(game).history == [] for game in range(3))
    env.step(good)
    for count, error in [(0, ValueError), (-1, ValueError), (10**12, ValueError), (2.5, TypeError)]:
        with pytest.raises(error, match="num_envs"):
            VectorEnv("english", count)
    for index in (-1, 3, 10**30):
        with pytest.raises(IndexError):
            env.board(index)


def test_other_threads_run_during_a_step():
    env, ticks, done = VectorEnv("english", 4096), [], threading.Event()

    def tick():
        while not done.is_set():
            ticks.append(None)
            time.sleep(0.0001)

    # With no forced switches, the other thread runs only if a step lets go of the GIL.
    interval, thread = sys.getswitchinterval(), threading.Thread(target=tick)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        before = len(ticks)
        for _ in range(200):
            env.step(env.sample_actions())
        assert len(ticks) > before
    finally:
        done.set()
        sys.setswitchinterval(interval)
        thread.join()
