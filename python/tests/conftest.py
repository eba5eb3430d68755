"""These tests run on the installed wheel: see python/test."""

import csv
import os
import random
import signal
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

import damzero

CHECKOUT = Path(__file__).resolve().parents[2]

EXPERIMENT = """
variant = "english"
preset = "smoke"
seeds = [1, 2]
budget.evaluations = 100_000
grid.selfplay.td_lambda = [0.9, 1]
rating = { simulations = 4, games = 4 }
"""


def reference(name):
    """A table of published or independently computed results."""
    with (CHECKOUT / "env/tests/data" / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def output(*arguments, env=None):
    """The stdout of a program that must succeed."""
    done = subprocess.run(list(map(str, arguments)), env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def random_game(variant, seed):
    """Yields one board, in each position of a random game that is not its last."""
    board, choose = damzero.Board(variant), random.Random(seed).choice
    while board.outcome is None:
        yield board
        board.push(choose(board.legal_moves()))


@contextmanager
def ctrl_c_soon():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def command():
    """Runs the real binary, and returns its stdout."""
    return partial(output, os.environ["DAMZERO"])


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return damzero.train("smoke", variant="english", out=tmp_path_factory.mktemp("runs") / "english", generations=4)
