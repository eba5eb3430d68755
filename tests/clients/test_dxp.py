"""`damzero dxp` plays whole games, with both colours, against pydraughts."""

import subprocess

import pytest
from programs import ask_client


@pytest.mark.parametrize(("variant", "rules"), [("standard", "international"), ("frisian", "frisian")])
def test_pydraughts_plays_whole_games(binary, variant, rules):
    command = [binary, "dxp", "--listen", "0", "--variant", rules, "--bot", "builtin,endgames=0", "--sims", "2000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip().split(":")[1]
            assert ask_client("pydraughts-0.6", "play_dxp.py", port, variant) == ["engine", "engine"]
        finally:
            server.terminate()
        games = server.stdout.read().splitlines()
    assert [game.split()[1] for game in games] == ["Black", "White"]
    assert all(f"{game.split()[1]} wins" in game for game in games), games
