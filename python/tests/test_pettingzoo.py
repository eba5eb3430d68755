import copy

import numpy as np
import pytest
from conftest import reference
from pettingzoo.test import api_test, seed_test

import damzero
from damzero.pettingzoo import env

# The set-ups with the most moves that are known. Many of those moves have the same ends.
CROWDED = [
    ("russian", "W:WK4,K5,K12,K20,K21,K28,K30,K32:B6,7,8,14,15,22,23,24", 65),
    ("international", "W:WK2,K12,K35,K42,K45:B7,8,13,15,17,19,20,27,29,30,33,37,38,40", 191),
    ("canadian", "W:WK2,K3,K5-8,K16,K18,K43,K55,K66-70:B1,9-11,19,20,23,27,29,32,36,44,45,48,51,58-60,64,K72", 798),
]


@pytest.mark.filterwarnings("ignore:Observation space for each agent probably", "ignore:Observation is not a NumPy")
@pytest.mark.parametrize("variant", damzero.VARIANTS)
def test_pettingzoos_own_tests(variant):
    api_test(env(variant=variant), num_cycles=1000)
    seed_test(lambda: env(variant=variant), num_cycles=500)


def moves_by_action(variant, fen):
    game, moves = env(variant), []
    game.reset(options={"fen": fen})
    for action in np.flatnonzero(game.last()[0]["action_mask"]):
        game.reset(options={"fen": fen})
        game.step(action)
        moves.append(game.unwrapped.board.history[0].canonical)
    return moves


def test_every_legal_move_has_its_own_action():
    for row in reference("moves.tsv"):
        if row["moves"]:
            assert sorted(moves_by_action(row["variant"], row["fen"])) == sorted(row["moves"].split()), row
    for variant, fen, count in CROWDED:
        moves = moves_by_action(variant, fen)
        assert len(moves) == len(set(moves)) == count > len({tuple(move.split("x")[:2]) for move in moves})


@pytest.mark.parametrize(("variant", "rewards"), [("english", [-1, 1]), ("suicide", [1, -1])])
def test_both_agents_get_their_reward(variant, rewards):
    game, seen = env(variant), []
    game.reset(options={"fen": "W:W22:B18"})
    game.step(game.unwrapped.board.legal_moves()[0].action)
    for _ in game.agent_iter():
        observation, reward, terminated, *_ = game.last()
        assert terminated and not observation["action_mask"].any()
        seen.append(reward)
        game.step(None)
    assert seen == rewards


def test_a_stalled_game_is_truncated():
    game = env("frisian")
    game.reset(options={"fen": "W:WK49,K50:BK1,K2"})
    for text in ["50-45", "1-6", "45-50", "6-1"] * 25:
        assert not any(game.truncations.values())
        game.step(next(move.action for move in game.unwrapped.board.legal_moves() if move.canonical == text))
    assert all(game.truncations.values()) and not any(game.terminations.values())


def test_the_waiting_agent_sees_its_own_side():
    game = env("english")
    game.reset(options={"fen": "B:W21,K30:B1,K8"})
    seen = game.observe("player_1")
    assert game.agent_selection == "player_0" and not seen["action_mask"].any()
    assert np.array_equal(seen["observation"], damzero.Board("english", "W:W21,K30:B1,K8").observation())


def test_the_seed_draws_ballots():
    game, starts = env("three-move", render_mode="ansi"), []
    for seed in [1, *range(1, 20)]:
        game.reset(seed=seed)
        starts.append(game.render())
    assert starts[0] == starts[1] and len(set(starts)) > 10 and len(game.unwrapped.board.history) == 3


def test_bad_input_changes_nothing():
    game = env("english")
    game.reset()
    game.step(game.unwrapped.board.legal_moves()[0].action)
    before = copy.deepcopy(game.unwrapped)
    for action, error in [
        (0, ValueError),
        (1024, ValueError),
        (None, TypeError),
        ("22-18", TypeError),
        (1.0, TypeError),
    ]:
        with pytest.raises(error):
            game.step(action)
    for fen in ["nonsense", "W:W:B1"]:
        with pytest.raises(ValueError, match=fen):
            game.reset(options={"fen": fen})
    assert (game.unwrapped.board, game.agent_selection) == (before.board, before.agent_selection)
