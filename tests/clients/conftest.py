"""Fixtures for the tests that use real clients."""

import functools
import os

import pytest
from browsers import browser, downloads, open_page, page, save, url, visit  # noqa: F401
from programs import run


@pytest.fixture(scope="session")
def binary():
    return os.path.abspath(os.environ["DAMZERO"])


@pytest.fixture
def damzero(binary, tmp_path):
    """Runs the binary in the test's own directory and returns its stdout."""
    return functools.partial(run, tmp_path, binary)
