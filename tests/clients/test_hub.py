"""Exported engines play whole games, with both colours, through the real Hub clients."""

import json
import os
from pathlib import Path

import pytest
from programs import ask_client, run

HERE = Path(__file__).parent
# The name of each board in pydraughts, and of its rules in Hub.
BOARDS = {
    "standard": "normal",
    "antidraughts": "losing",
    "english": "english",
    "italian": "italian",
    "russian": "russian",
    "brazilian": "brazilian",
    "frisian": "frisian",
    "frysk!": "frisian",
    "breakthrough": "bt",
}
RULES = {"standard": "international", "frysk!": "frysk"}
LATER_RULE_SETS = ["frisian", "frysk", "breakthrough", "antidraughts"]


@pytest.fixture
def engine(damzero, tmp_path):
    """Exports an engine for a board or a rule set, and moves its folder."""

    def export(board):
        rules, player = RULES.get(board, board), "builtin"
        if rules == "international-giveaway":
            player = "run"
            damzero("train", "smoke", "--variant", rules, "--generations", 2, "--out", player)
        damzero("export", f"{player},nodes=200", "--variant", rules, "--format", "engine", "--out", "made")
        return (tmp_path / "made").rename(tmp_path / "my engine") / "engine"

    return export


def play(client, script, *arguments):
    plies = ask_client(client, f"hub/{script}", *arguments)
    assert len(plies) == 2 and min(plies) > 10


@pytest.mark.parametrize("board", BOARDS)
def test_pydraughts(engine, board):
    play("pydraughts-0.6", "play_pydraughts.py", engine(board), board, "{}")


@pytest.mark.parametrize("board", BOARDS)
def test_pydraughts_as_lidraughts_bot_uses_it(engine, board):
    parameters = {"book-ply": 20, "tt-size": 23, "bb-size": 0, "variant": BOARDS[board], "initial-time": 60.0}
    play("pydraughts-0.5", "play_pydraughts.py", engine(board), board, json.dumps(parameters))


@pytest.mark.skipif("DAMZERO_LIDRAUGHTS_BOT" not in os.environ, reason="lidraughts-bot is in no package registry")
@pytest.mark.parametrize("rule_set", LATER_RULE_SETS)
def test_lidraughts_bot_against_a_mock_server(damzero, engine, rule_set):
    """DAMZERO_LIDRAUGHTS_BOT names a checkout, whose `venv` has its requirements."""
    checkout = Path(os.environ["DAMZERO_LIDRAUGHTS_BOT"])
    command = [checkout / "venv/bin/python", HERE / "hub" / "mock_lidraughts.py", checkout, engine(rule_set), rule_set]
    games = json.loads(run(None, *command))
    ends = [json.loads(damzero("moves", "--variant", rule_set, stdin=game["line"]))["result"] for game in games]
    assert ends == [game["result"] for game in games] == ["W", "B"]


@pytest.mark.parametrize("rule_set", LATER_RULE_SETS)
def test_pydraughts_agrees_on_random_games(binary, rule_set):
    assert ask_client("pydraughts-0.6", "hub/random_games.py", binary, rule_set, 10) > 300


@pytest.mark.parametrize("board", ["russian", "brazilian"])
def test_the_remedy_for_lidraughts_bot_plays_on_where_the_server_does(engine, board):
    readme = engine(board).with_name("README.md")
    assert ask_client("pydraughts-0.5", "hub/play_on.py", readme, board) == [True, False, True]


@pytest.mark.parametrize(
    ("board", "variant"), [("StandardBoard", "international"), ("AntidraughtsBoard", "international-giveaway")]
)
def test_py_draughts(engine, board, variant):
    play("py-draughts", "play_py_draughts.py", engine(variant), board)
