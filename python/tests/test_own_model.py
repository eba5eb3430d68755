import csv
import json
import pickle
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import EXPERIMENT, ctrl_c_soon

import damzero


def uniform(observations):
    return np.zeros(len(observations)), np.zeros((len(observations), 1024), np.float32)


def material(observations):
    men, kings, enemy_men, enemy_kings = observations.sum(axis=2).T
    return np.tanh((men + 2 * kings - enemy_men - 2 * enemy_kings) / 2), uniform(observations)[1]


def same(first, second):
    return len(first) == len(second) and all(map(np.array_equal, first[:], second[:]))


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def test_our_own_bot_as_a_model_gives_the_rows_of_its_run():
    settings = {"storage.keep_rows": True, "selfplay.games": 30}
    run = damzero.train("smoke", variant="english", generations=6, settings=settings)
    # Generation 7 is played with checkpoint 5.
    bot = run.bot(5)

    def model(observations):
        answer = bot.evaluate(observations)
        return answer.wdl, answer.logits

    damzero.Agent(model, "english").self_play(generation=7, config=run.path / "config.toml").save_dataset("own.csv")
    run.save_dataset("native.csv")
    own, native = table("own.csv"), [row for row in table("native.csv") if row["generation"] == "7"]
    keys = [{(row["ply"], row["fen"], row["move"]) for row in rows} for rows in (own, native)]
    # The chances are rounded on their way through Python, which can turn a close decision.
    assert len(keys[0] & keys[1]) > 0.9 * len(keys[1]) > 300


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


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (lambda batch: 1 / 0, ZeroDivisionError, "division"),
        (
            lambda batch: (uniform(batch)[0], np.zeros((len(batch), 7))),
            ValueError,
            r"logits must have the shape \(8, 1024\)",
        ),
        (lambda batch: (np.full(len(batch), np.nan), uniform(batch)[1]), ValueError, "not finite"),
        (lambda batch: (np.full((len(batch), 3), np.nan), uniform(batch)[1]), ValueError, "not finite"),
        (lambda batch: (np.ones((len(batch), 3)), uniform(batch)[1]), ValueError, "softmax"),
        (lambda batch: (np.full(len(batch), 2), uniform(batch)[1]), ValueError, "tanh"),
        (lambda batch: None, TypeError, "pair"),
    ],
)
def test_a_faulty_model_ends_self_play_with_its_error(model, error, words):
    with pytest.raises(error, match=words):
        damzero.Agent(model, "english").self_play(8)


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
    assert {**json.loads(command("rate", "run", "--games", 4, "--json")), "played_games": 0, "reused_games": 0} == {
        **ratings,
        "played_games": 0,
        "reused_games": 0,
    }
    assert [player["name"] for player in damzero.rate(damzero.Bot("run"), games=2)["players"]] == [
        "alphabeta:4",
        "run@4",
    ]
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
    with pytest.raises(ValueError, match="id="):
        damzero.evaluate(agents[0], "random", out="match")


def test_a_match_stops_at_a_verdict_saves_its_games_and_resumes():
    terms = {"variant": "english", "simulations": 8, "sprt": (0, 100), "pdn": "games.pdn", "out": "match"}
    result = damzero.evaluate(damzero.Agent(material, "english", id="1"), "random", **terms)
    games = damzero.read_pdn("games.pdn")
    assert (
        result.sprt["accepted"] == "H1"
        and result.sprt["llr"] > 2.9
        and len(games) == result.wins + result.draws + result.losses < 200
    )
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
