import dataclasses
import hashlib
import json
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import ctrl_c_soon, random_game

import damzero
from damzero import Agent, Board, Bot


def uniform(observations):
    batch, _, squares = observations.shape
    return np.zeros(batch), np.zeros((batch, squares**2), np.float32)


def as_model(bot):
    return lambda observations: bot.evaluate(observations)[:2]


@pytest.mark.parametrize("variant", damzero.VARIANTS)
def test_a_bots_outputs_inside_an_agent_search_as_the_bot(variant):
    bot = Bot("builtin", variant)
    agent = Agent(as_model(bot), variant)
    for board in random_game(variant, 2):
        if len(board.history) % 15 == 1:
            found = bot.search(board, simulations=40)
            for own, other in zip(found.lines, agent.search(board, simulations=40).lines, strict=True):
                assert (own.moves, own.visits) == (other.moves, other.visits)
                assert own.value == pytest.approx(other.value, abs=1e-5)
            assert {line.moves[0] for line in found.lines} == set(board.legal_moves())
            values, logits, wdl = bot.evaluate([board])
            assert np.array_equal(np.isfinite(logits[0]), board.action_mask())
            assert wdl.sum() == pytest.approx(1) and abs(values[0]) <= 1


def test_a_barred_king_has_no_logit():
    bot, env = Bot("builtin", "frysk"), damzero.VectorEnv("frysk", 64, seed=1)
    barred = 0
    for _ in range(150):
        env.step(env.sample_actions())
        assert np.array_equal(np.isfinite(bot.evaluate(env).logits), env.action_masks())
        assert np.array_equal(bot.evaluate(env.observations(), env.action_masks()).logits, bot.evaluate(env).logits)
        barred += (np.isfinite(bot.evaluate(env.observations()).logits) != env.action_masks()).sum()
    assert barred > 0


def test_values_are_for_the_side_to_move_in_any_size_of_batch():
    rich, poor = (Board("english", f"{turn}:W21-32:B1-6").observation() for turn in "WB")
    values = Bot("builtin", "english").evaluate([rich, poor] * 2500).values
    assert values.shape == (5000,) and values[::2].min() > 0.8 and values[1::2].max() < -0.8


def test_a_search_proves_a_win():
    board = Board("english", "W:WK10,K19:B3")
    found = Agent(uniform, "english").search(board, simulations=50_000)
    assert found.lines[0].proof == "win" and found.simulations < 50_000
    for move in found.lines[0].moves:
        board.push(move)
    assert board.outcome == "white"
    assert Bot("builtin", "english").search(board).move is None


def test_a_bot_file_reads_back():
    bot = Bot("builtin", "russian")
    Path("bot.safetensors").write_bytes(bot.to_bytes())
    assert Bot(Path("bot.safetensors")).id == hashlib.sha256(bot.to_bytes()).hexdigest()
    assert Bot("bot.safetensors,sims=30").search(Board("russian")).simulations == 30
    assert Bot("bot.safetensors").search(Board("russian"), simulations=0).evaluations == 1
    Path("cut.safetensors").write_bytes(bot.to_bytes()[:-9])
    for name, words in [("cut.safetensors", "cut.safetensors"), ("none", "not a player"), ("random", "network")]:
        with pytest.raises(ValueError, match=words):
            Bot(name)


def test_a_match_is_that_of_the_command_line(command, run):
    result = damzero.evaluate(run, "alphabeta:2", games=20, simulations=20, seed=5)
    printed = json.loads(command("eval", run.path, "alphabeta:2", "--games=20", "--sims=20", "--seed=5", "--json"))
    assert dataclasses.asdict(result).items() <= printed.items()


def test_an_agents_match_is_batched_on_the_calling_thread(run):
    bot, calls = run.bot(), []

    def model(observations):
        calls.append((len(observations), threading.get_ident()))
        return as_model(bot)(observations)

    terms = {"games": 24, "simulations": 10}
    result = damzero.evaluate(Agent(model, "english", batch_size=8), "alphabeta:1", **terms)
    assert result == damzero.evaluate(bot, "alphabeta:1", **terms)
    sizes, threads = zip(*calls, strict=True)
    assert set(threads) == {threading.get_ident()} and 1 < max(sizes) <= 8


def test_a_timed_opponent_keeps_a_thread_for_each_game():
    sizes = []

    def model(observations):
        sizes.append(len(observations))
        return uniform(observations)

    damzero.evaluate(Agent(model, "english", simulations=4), "builtin", move_time=0.001, games=16, threads=2)
    assert max(sizes) <= 2


def test_two_agents_can_meet():
    strong, weak = Agent(as_model(Bot("builtin", "english")), "english"), Agent(uniform, "english")
    assert damzero.evaluate(strong, weak, games=10, simulations=4).score > 0.8


def fail(observations):
    raise KeyError("my own")


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (fail, KeyError, "my own"),
        (lambda batch: None, TypeError, "pair"),
        (lambda batch: (np.zeros(len(batch) + 1), uniform(batch)[1]), ValueError, "values must have the shape"),
        (lambda batch: (uniform(batch)[0], np.zeros((len(batch), 7))), ValueError, "1024"),
        (lambda batch: (["a"] * len(batch), uniform(batch)[1]), TypeError, "real numbers"),
        (lambda batch: (uniform(batch)[0] + np.nan, uniform(batch)[1]), ValueError, "not finite"),
        (lambda batch: (uniform(batch)[0], uniform(batch)[1] + np.nan), ValueError, "NaN"),
        (lambda batch: (np.full((len(batch), 3), np.nan), uniform(batch)[1]), ValueError, "not finite"),
        (lambda batch: (np.ones((len(batch), 3)), uniform(batch)[1]), ValueError, "softmax"),
        (lambda batch: (np.full(len(batch), 2), uniform(batch)[1]), ValueError, "tanh"),
    ],
)
def test_a_broken_model_raises(model, error, words):
    agent = Agent(model, "english")
    for use in [lambda: agent.search(Board("english")), lambda: damzero.evaluate("random", agent), agent.self_play]:
        with pytest.raises(error, match=words):
            use()


def test_bad_arguments():
    bot, start = Bot("builtin", "english"), Board("english").observation()
    for call, error, words in [
        (lambda: bot.evaluate(start), ValueError, r"\(batch, 4, 32\), not \(4, 32\)"),
        (lambda: bot.evaluate([start, start / 2]), ValueError, "observation 1 .* 0.5"),
        (lambda: bot.evaluate([start * 0 + 1]), ValueError, "one square"),
        (lambda: bot.evaluate([start * 0]), ValueError, "no pieces"),
        (lambda: bot.search(Board("russian")), ValueError, "english, not russian"),
        (lambda: bot.search("W:W21:B1"), TypeError, "Board"),
        (lambda: bot.search(Board("english"), simulations=-1), ValueError, "simulations = -1"),
        (lambda: bot.search(Board("english"), time=float("nan")), ValueError, "time = nan"),
        (lambda: damzero.evaluate(bot, Agent(uniform, "czech")), ValueError, "czech, not english"),
        (lambda: damzero.evaluate(bot, uniform), TypeError, "Agent"),
        (lambda: damzero.evaluate(bot, "random", games=-2), ValueError, "games = -2"),
        (lambda: damzero.evaluate(bot, "random", openings="none.fen"), ValueError, "none.fen"),
    ]:
        with pytest.raises(error, match=words):
            call()


@pytest.mark.parametrize(
    "endless",
    [
        lambda: Bot().search(Board(), simulations=10**9),
        lambda: Bot("builtin,search=alphabeta").search(Board(), time=10**6),
        lambda: Agent(uniform).search(Board(), simulations=10**9),
        lambda: damzero.evaluate("builtin", "random", simulations=10**9),
        lambda: damzero.evaluate(Agent(uniform), "builtin", games=10**6),
    ],
)
def test_ctrl_c_interrupts(endless):
    with ctrl_c_soon():
        endless()
