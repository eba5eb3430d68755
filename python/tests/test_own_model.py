import csv
import json
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import CHECKOUT, EXPERIMENT, ctrl_c_soon
from test_players import uniform

import damzero


def material(observations):
    men, kings, enemy_men, enemy_kings = observations.sum(axis=2).T
    return np.tanh((men + 2 * kings - enemy_men - 2 * enemy_kings) / 2), uniform(observations)[1]


def same(first, second):
    return all(map(np.array_equal, first[:], second[:]))


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file))


class Linear(damzero.Model):
    """It learns a value for each kind of piece. `fault` names a method that raises."""

    weights, fault = np.zeros(4), None

    def evaluate(self, observations):
        assert self.fault != "evaluate" or not self.weights.any()
        value = 0.8 * np.tanh(observations.sum(axis=2) @ self.weights)
        return np.stack([0.45 + value / 2, 0.1 + 0 * value, 0.45 - value / 2], axis=1), uniform(observations)[1]

    def learn(self, batch, learning_rate):
        assert self.fault != "learn" and batch.generations.min() > 0
        fit = np.linalg.lstsq(batch.observations.sum(axis=2), batch.values)[0]
        self.weights = (self.weights + fit) / 2
        return {"man": np.nan if self.fault == "diverge" else self.weights[0], "rows": len(batch)}

    def save(self, file):
        assert self.fault != "save"
        np.save(file, self.weights)
        file.close()

    def load(self, file):
        assert self.fault != "load"
        self.weights = np.load(file)


def test_a_model_trains_through_faults_to_the_same_bytes(monkeypatch, command):
    rating = {"share": 1, "simulations": 2, "exam": True}
    terms = {"model": Linear, "variant": "english", "settings": {"rating": rating}}
    whole = damzero.train(**terms, out="whole", generations=5)
    damzero.train(**terms, out="run", generations=2, threads=3)
    for fault in ["evaluate", "learn", "save", "load", "diverge"]:
        with monkeypatch.context() as patch, pytest.raises(RuntimeError if fault == "diverge" else AssertionError):
            patch.setattr(Linear, "fault", fault)
            damzero.train(out="run", generations=5)
    assert damzero.Run("run").generations() == [1, 2]
    assert damzero.train(out="run", generations=5).bot().id == whole.bot().id and not Path("run/damaged").exists()
    first, *_, last = lines = whole.metrics()
    assert last["model"]["man"] > 0.05 and last["fresh_value_loss"] < first["fresh_value_loss"] - 0.05
    assert last["model"]["rows"] == 512 and any("elo" in line for line in lines)
    assert b"model/man" in next(whole.path.rglob("*tfevents*")).read_bytes()
    assert ">\nman\n<" in (whole.path / "report.html").read_text()
    assert json.loads(command("verify", "run", "--json"))["faults"] == []


def test_a_model_whose_checkpoints_would_not_be_what_it_learned_is_refused():
    def store(_, weights):
        Shared.common = weights

    Shared = type("Shared", (Linear,), {"common": np.zeros(4), "weights": property(lambda self: self.common, store)})
    Forgetful = type("Forgetful", (Linear,), {"load": lambda self, file: None})
    for model, words in [(Shared, "share their weights"), (Forgetful, "differently after load")]:
        with pytest.raises(ValueError, match=words):
            damzero.train(model=model, variant="english", out=model.__name__, generations=3)


@pytest.mark.filterwarnings("error:.*was edited")
def test_a_stored_model_is_a_player_a_teacher_and_an_arm(command):
    shutil.copytree(CHECKOUT / "tests/formats/5/run", "run")
    damzero.train(out="run", generations=4)
    assert damzero.evaluate("run@4,search=alphabeta,depth=2", "random", games=20).score > 0.8
    assert damzero.rate("run", games=2, simulations=2)["players"][-1]["name"] == "run@4"
    damzero.train(
        start_from="run", out="pupil", generations=8, settings={"network.kind": "sparse", "learner.epochs": 30}
    )
    positions = damzero.Run("run").replay().sample(200, seed=1).observations
    assert np.corrcoef(*(damzero.Bot(name).evaluate(positions).values for name in ["run", "pupil"]))[0, 1] > 0.7
    command("export", "pupil", "--out", "pupil.onnx")

    grid = EXPERIMENT.replace("selfplay.td_lambda = [0.9, 1]", 'network.kind = ["sparse", "python:Linear"]')
    Path("study.toml").write_text(grid.replace("Linear", "Missing"))
    with pytest.raises(ValueError, match="class Missing"):
        damzero.experiment("study.toml")
    assert not Path("runs/study").exists()
    Path("study.toml").write_text(grid)
    assert [arm["name"] for arm in damzero.experiment("study.toml")["arms"]] == ["kind=sparse", "kind=python:Linear"]


def test_a_bot_plays_the_rows_of_its_run_and_reanalyses_them(run):
    # Generation 5 is played with checkpoint 3.
    rows, replay = run.bot(3).self_play(generation=5, config=run.path / "config.toml"), run.replay()
    assert same(rows, replay[replay.generations == 5])
    bot, terms = damzero.Bot("builtin", "english"), {"settings": {"selfplay.simulations": 32}}
    old, new = rows[:300], bot.self_play(positions=rows[:300], **terms)
    assert new.boards == old.boards and np.array_equal(new.results, old.results)
    opinion = bot.evaluate(old.boards).values
    assert np.corrcoef(new.values, opinion)[0, 1] > max(0.9, np.corrcoef(old.values, opinion)[0, 1])
    agent = damzero.Agent(lambda batch: bot.evaluate(batch)[:0:-1], "english")
    assert np.isclose(agent.self_play(positions=old.boards, **terms).values, new.values, atol=0.01).mean() > 0.95
    forced = damzero.Board("english", "W:W18:B14")
    assert bot.self_play(positions=[forced.fen()]).values.tolist() == [1]
    forced.push("18x9")
    with pytest.raises(ValueError, match=r"positions\[0\] is a finished game"):
        bot.self_play(positions=[forced])


def test_self_play_depends_on_seed_and_settings_but_not_on_threads_or_batches():
    sizes, threads = [], set()

    def model(observations):
        sizes.append(len(observations))
        threads.add(threading.get_ident())
        return material(observations)

    agent = damzero.Agent(model, "english", simulations=4)
    rows = agent.self_play(100, batch_size=32, threads=1)
    assert max(sizes) == 32 and np.median(sizes) > 16 and threads == {threading.get_ident()}
    batch = rows[:]
    assert np.allclose(batch.policies.sum(axis=1), 1) and not batch.policies[~batch.action_masks].any()
    assert np.corrcoef(batch.values, material(batch.observations)[0])[0, 1] > 0.5
    assert same(rows, agent.self_play(100, threads=3))
    (rows + agent.self_play(100, seed=2)).save_dataset("rows.csv")
    Path("mine.csv").write_text("precious")
    with pytest.raises(ValueError, match="force=True"):
        rows.save_dataset("mine.csv")
    rows.save_dataset("mine.csv", force=True)
    rows.save_dataset("mine.csv")
    cells = np.loadtxt("rows.csv", str, delimiter=",", quotechar='"', comments=None)
    assert cells[0, 2] == "game" and len(set(cells[1:, 2])) > 190
    for change in [{"seed": 2}, {"generation": 2}, {"config": "classic"}, {"settings": {"selfplay.random_plies": 0}}]:
        assert not same(rows, agent.self_play(100, **change))


def test_self_play_takes_starts_and_endgame_tables(tmp_path, monkeypatch):
    monkeypatch.setenv("DAMZERO_CACHE", str(tmp_path))
    Path("starts.fen").write_text("W:W21,22,23:B9,10\n")
    settings = {"selfplay": {"starts": Path("starts.fen"), "starts_share": 1, "endgame_pieces": 2}}
    pieces = damzero.Agent(material, "english").self_play(20, settings=settings)[:].observations.sum(axis=(1, 2))
    assert pieces.max() == 5 and (pieces == 2).sum() >= 64


def test_self_play_refuses_bad_terms_and_hears_ctrl_c():
    agent = damzero.Agent(uniform, "english")
    for terms, words in [
        ({"games": 0}, "games = 0"),
        ({"settings": {"selfplay.simulation": 4}}, "selfplay.simulations"),
        ({"settings": {"variant": "russian"}}, "russian"),
        ({"settings": {"selfplay.starts": "missing.fen"}}, "missing.fen"),
    ]:
        with pytest.raises(ValueError, match=words):
            agent.self_play(**terms)
    with ctrl_c_soon():
        agent.self_play(100_000, settings={"selfplay.simulations": 10_000})


def test_pickles_outlive_their_files(run):
    copy = damzero.Run(shutil.copytree(run.path, "copy"))
    bot, rows = damzero.Bot("copy@3,sims=50"), copy.replay()
    assert pickle.loads(pickle.dumps(copy)).metrics() == copy.metrics()
    stored = pickle.dumps((bot, rows))
    shutil.rmtree("copy")
    other_bot, other_rows = pickle.loads(stored)
    board = damzero.Board("english")
    assert other_bot.id == bot.id and repr(other_bot) == repr(bot) and other_bot.search(board) == bot.search(board)
    assert other_bot.search(board).simulations == 50
    assert same(other_rows, rows) and np.array_equal((rows + other_rows)[len(rows) :].policies, rows[:].policies)
    with pytest.raises(ValueError, match="one rule set"):
        rows + damzero.Agent(uniform, "russian").self_play(1)


def test_rate_agrees_with_the_command_and_tells_agents_apart(run, command):
    shutil.copytree(run.path, "run")
    ratings = damzero.rate("run", games=4)
    counts = {"played_games": 0, "reused_games": 0}
    assert json.loads(command("rate", "run", "--games", 4, "--json")) | counts == ratings | counts
    assert damzero.rate(damzero.Bot("run"), games=2)["players"][-1]["name"] == "run@4"
    agents = [damzero.Agent(model, "english", id=model.__name__) for model in (material, uniform)]
    first = damzero.rate(agents, anchor="alphabeta:1", games=20, out="games.log")
    assert first["players"][1]["elo_low"] > first["players"][2]["elo_high"]
    again = damzero.rate(agents[::-1], anchor="alphabeta:1", games=20, out="games.log")
    assert again["played_games"] == 0 and again["players"][2]["elo"] == pytest.approx(first["players"][1]["elo"])
    with pytest.raises(ValueError, match="two agents have the id"):
        damzero.rate([agents[0], damzero.Agent(uniform, "english", id="material")])


def test_agents_without_an_id_are_neither_merged_nor_stored():
    def blind_in_endings(observations):
        values, logits = material(observations)
        return np.where(observations.sum(axis=(1, 2)) > 8, values, -values), logits

    agents = [damzero.Agent(material, "english", name="sound"), damzero.Agent(blind_in_endings, "english")]
    first, again = (damzero.rate(agents, anchor="alphabeta:1", games=20, out="games.log") for _ in range(2))
    assert first == again and first["played_games"] == 60
    _, sound, blind = first["players"]
    assert (sound["name"], blind["name"]) == ("sound", "agent 2") and sound["elo_low"] > blind["elo_low"]
    twins = [damzero.Agent(model, "english", name="twin") for model in (material, uniform)]
    assert len(damzero.rate([*twins, twins[0]], games=2)["players"]) == 3
    with pytest.raises(ValueError, match="id="):
        damzero.evaluate(agents[0], "random", out="match")


def test_a_match_stops_at_a_verdict_saves_its_games_and_resumes():
    terms = {"variant": "english", "simulations": 8, "sprt": (0, 100), "pdn": "games.pdn", "out": "match"}
    result = damzero.evaluate(damzero.Agent(material, "english", id="1"), "random", **terms)
    games = damzero.read_pdn("games.pdn")
    assert result.sprt["accepted"] == "H1" and result.sprt["llr"] > 2.9
    assert len(games) == result.wins + result.draws + result.losses < 200
    assert {games[0].tags["White"], games[0].tags["Black"]} == {"model", "random"}
    journal = Path("match").read_bytes()
    assert damzero.evaluate(damzero.Agent(material, "english", id="1"), "random", **terms) == result
    with pytest.raises(ValueError, match="match"):
        damzero.evaluate(damzero.Agent(uniform, "english", id="2"), "random", **terms)
    assert Path("match").read_bytes() == journal
    for bad in [(0,), "0,10", (10, 0)]:
        with pytest.raises(ValueError, match="sprt"):
            damzero.evaluate("random", "random", sprt=bad)


def test_a_diverging_run_warns_at_once():
    seen = []
    with pytest.warns(damzero.TrainingWarning, match="diverging"):
        damzero.train("smoke", generations=8, settings={"learner.learning_rate": 1}, on_generation=seen.append)
    assert len(seen) == 8


def test_trees_and_curves_are_those_of_the_commands(command):
    tree = damzero.Bot("builtin", "english").search_tree(damzero.Board("english"), simulations=40, self_play=True)
    command("analyze", "--variant", "english", "--sims", 40, "--self-play", "--tree", "a.json", "--tree", "a.svg")
    assert tree.data == json.loads(Path("a.json").read_text()) and tree.svg == Path("a.svg").read_text()

    Path("study.toml").write_text(EXPERIMENT.replace("100_000", "400_000"))
    damzero.experiment("study.toml")
    points = damzero.learning_curves("runs/study")
    written = table("runs/study/curves-runs.csv")
    assert len(points) > 4 and [point["elo"] for point in points] == pytest.approx(
        [float(row["elo"]) for row in written], abs=0.01
    )
    command("report", "study.toml", "--charts", "again")
    assert table("again/curves-runs.csv") == written
