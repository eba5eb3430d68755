"""Fixtures for the tests that use real clients."""

import os
import subprocess

import pytest
from browsers import browser, downloads, open_page, page, save, url  # noqa: F401


@pytest.fixture(scope="session")
def binary():
    return os.path.abspath(os.environ["DAMZERO"])


@pytest.fixture
def damzero(binary, tmp_path):
    """Runs the binary in the test's own directory and returns its stdout."""

    def run(*arguments, stdin=""):
        command = [binary, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=300, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
