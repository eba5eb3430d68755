"""`damzero dxp` plays whole games, with both colours, against pydraughts."""

import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(("variant", "rules"), [("standard", "international"), ("frisian", "frisian")])
def test_pydraughts_plays_whole_games(binary, variant, rules):
    python = Path(os.environ["DAMZERO_CLIENTS"], "pydraughts-0.6", "bin", "python")
    command = [binary, "dxp", "--listen", "0", "--variant", rules, "--bot", "builtin,endgames=0", "--sims", "2000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip().split(":")[1]
            client = [python, Path(__file__).parent / "play_dxp.py", port, variant]
            done = subprocess.run(client, capture_output=True, text=True, timeout=240, check=False)
        finally:
            server.terminate()
        assert done.returncode == 0, done.stderr[-3000:]
        assert json.loads(done.stdout) == ["engine", "engine"]
        games = server.stdout.read().splitlines()
    assert [game.split()[1] for game in games] == ["Black", "White"]
    assert all(f"{game.split()[1]} wins" in game for game in games), games
