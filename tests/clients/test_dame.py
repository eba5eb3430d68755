"""The real Hub engine `dame` as an opponent."""

import json
import shlex
import sys
from pathlib import Path

DAME = "hub:" + shlex.join([str(Path(sys.executable).with_name("dame")), "hub"])


def test_it_plays_whole_games_with_both_colours(damzero):
    result = json.loads(damzero("eval", f"{DAME},depth=4", "alphabeta:1", "--games", 20, "--pdn", "dame.pdn", "--json"))
    assert result["forfeits"] == 0
    assert result["score"] > 0.8
    assert result["nodes_per_move"][0] > 0
    check = json.loads(damzero("pdn", "check", "dame.pdn", "--json"))
    assert (check["games"], check["errors"]) == (20, [])


def test_it_plays_a_bot_by_time(damzero):
    result = json.loads(damzero("eval", "builtin", DAME, "--move-time", "5ms", "--games", 2, "--json"))
    assert (result["games"], result["forfeits"]) == (2, 0)


def test_it_is_refused_for_a_game_that_it_does_not_play(damzero):
    assert "does not seem to play english" in damzero("eval", "random", DAME, "--variant", "english", status=2)
