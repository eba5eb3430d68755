"""Games in Portable Draughts Notation."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import _native
from ._checks import PathLike, Variant
from ._native import Board


@dataclass(frozen=True)
class Record:
    """One game of a PDN file."""

    board: Board
    """The main line, played to its end."""
    tags: dict[str, str]
    """All tags but those for the result, the rule set and the first position."""
    result: Literal["white", "black", "draw"] | None
    """The recorded result. Players resign and agree draws, so it need not be the board's outcome."""


def parse_pdn(text: str, variant: Variant | None = None, *, strict: bool = True) -> list[Record]:
    """The games of a PDN text, under `variant`, or else the rule set that their tags name.

    A game that does not replay raises ValueError, or with `strict=False` is left out with a warning.
    """
    if not isinstance(text, str):
        raise TypeError(f"the text must be a str, not {type(text).__name__}: read_pdn takes a path")
    return _records(_native.parse_pdn(text.encode(), "the text", variant, strict))


def read_pdn(path: PathLike, variant: Variant | None = None, *, strict: bool = True) -> list[Record]:
    """As `parse_pdn`, for a file. If its encoding has to be guessed, a warning names the guess."""
    content = Path(path).read_bytes()
    try:
        return _records(_native.parse_pdn(content, str(path), variant, strict))
    except ValueError as error:
        raise ValueError(f"{path}: {str(error).removeprefix(f'{path} ')}") from None


def _records(games: "list[_native._Game]") -> list[Record]:
    return [Record(board, dict(tags), result) for board, tags, result in games]
