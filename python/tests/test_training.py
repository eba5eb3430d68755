import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import EXPERIMENT, ctrl_c_soon

import damzero


def test_a_run_has_the_weights_of_the_command_line(command):
    seen, settings = [], {"network": {"hidden": [32]}, "selfplay.search": "classic", "learner.reuse": np.float32(1.5)}
    run = damzero.train("smoke", variant="czech", generations=2, seed=7, settings=settings, on_generation=seen.append)
    changes = ["--set=network.hidden=[32]", "--set=selfplay.search=classic", "--set=learner.reuse=1.5"]
    command("train", "smoke", "--variant=czech", "--generations=2", "--seed=7", "--out=other", *changes)
    assert run.bot().to_bytes() == Path("other/checkpoints/000002.safetensors").read_bytes()
    assert run.path == Path("runs/czech").absolute() and (run.path / "report.html").exists()
    assert seen == run.metrics() and [line["generation"] for line in seen] == run.generations() == [1, 2]
    assert run.config["seed"] == 7 and run.bot(1).id != run.bot().id


def test_interrupted_training_resumes_to_the_same_weights(run):
    with pytest.raises(ZeroDivisionError):
        damzero.train("smoke", variant="english", out="run", on_generation=lambda metrics: 1 / 0)
    assert damzero.Run("run").generations()[-1] < 4
    assert damzero.train(out="run", generations=4, threads=1).bot().id == run.bot().id
    with ctrl_c_soon():
        damzero.train(out="run", time="9h")
    reached = damzero.Run("run").generations()[-1]
    assert damzero.train(out="run", generations=reached + 1).generations()[-1] == reached + 1


def test_bad_training_leaves_nothing_behind(run):
    for arguments, error, words in [
        ({"settings": {"network.widht": 64}}, ValueError, "network.width"),
        ({"settings": {"learner.reuse": -1}}, ValueError, "learner.reuse"),
        ({"settings": {"learner.reuse": object()}}, TypeError, "cannot be a setting"),
        ({"config": "none.toml"}, ValueError, "none.toml"),
        ({"time": -1}, ValueError, "not a duration"),
        ({"time": 0}, ValueError, "above zero"),
        ({"threads": 0}, ValueError, "threads = 0"),
        ({"start_from": run, "variant": "canadian"}, ValueError, "board of its size"),
        ({"out": run, "seed": 99}, ValueError, "seed = 1, not 99"),
    ]:
        with pytest.raises(error, match=words):
            damzero.train(**arguments)
    assert not list(Path().iterdir())
    with pytest.raises(ValueError, match="not a training run"):
        damzero.Run("none")


def test_replay_rows_are_the_sample_games_positions(run):
    replay, before = run.replay(), run.metrics()[-2]
    assert (replay.generations == 5).sum() == run.metrics()[-1]["positions"] - before["positions"]
    for number, record in enumerate(damzero.read_pdn(run.path / "games/000004.pdn"), before["games"] + 1):
        rows, board = pickle.loads(pickle.dumps(replay[replay.games == number])), record.board
        assert set(rows.plies + rows.plies_left) == {len(board.history)}
        assert set(rows.adjudicated) == {board.outcome is None}
        for row in reversed(range(len(rows))):
            move = [board.pop() for _ in board.history[rows.plies[row] :]][-1]
            assert (rows.boards[row].fen(), rows.actions[row]) == (board.fen(), move.action)
            assert np.array_equal(rows.observations[row], board.observation())
            assert np.array_equal(rows.action_masks[row], board.action_mask())
    assert min(np.corrcoef([replay.values, replay.search_values, replay.results])[0]) > 0.5
    assert abs(np.mean(replay.sample(4000, 1 + 2 * (replay.plies % 2), seed=1).plies % 2) - 0.75) < 0.03
    new = rows.with_targets(policies=np.ones_like(rows.policies), wdl=rows.wdl[:, ::-1])
    assert np.allclose(new.policies * rows.action_masks.sum(axis=1, keepdims=True), rows.action_masks)
    assert np.allclose(new.values, -rows.values, atol=1e-4) and np.array_equal(new.plies, rows.plies)


def test_replay_targets_are_distributions_for_the_side_to_move(run):
    replay = run.replay()
    rows = replay[:]
    assert len(rows.values) == len(replay) > 4096 and not rows.policies[~rows.action_masks].any()
    assert np.allclose(rows.policies.sum(axis=1), 1) and np.allclose(rows.wdl.sum(axis=1), 1)
    material = rows.observations.sum(axis=2) @ [1, 1.5, -1, -1.5]
    assert np.corrcoef(material, rows.values)[0, 1] > 0.5
    assert np.array_equal(replay[[-1, 0]].policies, rows.policies[[-1, 0]])
    assert replay[:0].observations.shape == (0, 4, 32)
    for indices, error in [([len(replay)], IndexError), ([-len(replay) - 1], IndexError), ([0.5], TypeError)]:
        with pytest.raises(error):
            replay[indices]


def test_damaged_rows_are_named(run):
    shard = shutil.copytree(run.path, Path("copy")) / "replay/000005.rows"
    shard.write_bytes(shard.read_bytes()[:-1])
    with pytest.raises(ValueError, match="000005.rows is damaged"):
        damzero.Run("copy").replay()


def test_an_experiment_has_the_results_of_the_command_line(command):
    Path("target.toml").write_text(EXPERIMENT)
    results = damzero.experiment("target.toml")
    printed = json.loads(command("experiment", "target.toml", "--out=other", "--json"))
    assert [arm["elo"] for arm in results["arms"]] == [arm["elo"] for arm in printed["arms"]]
    assert results == json.loads(Path("runs/target/result.json").read_text())
    Path("long.toml").write_text(EXPERIMENT.replace("100_000", "100_000_000_000"))
    with ctrl_c_soon():
        damzero.experiment("long.toml")
