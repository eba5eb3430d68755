"""Arguments are checked here, so that an error can name the argument and its range."""

import numbers
import operator
import os
from collections.abc import Iterable
from typing import SupportsIndex, TypeAlias

from ._native import Board, Rules

PathLike: TypeAlias = str | os.PathLike[str]
Variant: TypeAlias = PathLike | Rules

MAX_GENERATIONS = 2**32 - 1
MAX_SEED = 2**63 - 1
MAX_THREADS = 1024
_MAX_SECONDS = 10**8
_MAX_SIMULATIONS = 10**9


def integer(name: str, value: SupportsIndex, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} = {value!r} is not an integer")
    number = operator.index(value)
    if not low <= number <= high:
        raise ValueError(f"{name} = {number} is out of range: use {low} to {high}")
    return number


def count(name: str, value: SupportsIndex | None, high: int) -> int | None:
    """An optional integer above zero."""
    return None if value is None else integer(name, value, 1, high)


def simulation_count(value: SupportsIndex | None) -> int | None:
    """With 0, the policy alone chooses."""
    return None if value is None else integer("simulations", value, 0, _MAX_SIMULATIONS)


def boards(rules: Rules, positions: Iterable[Board | str]) -> list[Board]:
    return [position.copy() if isinstance(position, Board) else Board(rules, position) for position in positions]


def device_name(device: object) -> str:
    if not isinstance(device, str):
        raise TypeError(f"device = {device!r:.80} is not text: use 'cpu', 'gpu', 'gpu:N' or 'cuda'")
    return device


def seconds(name: str, value: float | None) -> float | None:
    if value is None:
        return None
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} = {value!r} is not a number of seconds")
    if not 0 < value <= _MAX_SECONDS:
        raise ValueError(f"{name} = {value} is out of range: use more than 0 and at most {_MAX_SECONDS} seconds")
    return float(value)
