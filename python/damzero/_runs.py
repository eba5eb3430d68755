"""Training runs on disk."""

import json
from pathlib import Path
from typing import Any

from . import _native
from ._checks import PathLike
from ._players import Bot
from ._rows import Replay


class Run:
    """The run in `path`, with its `rules`. It may still be training, and serves wherever a path or a player does."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._native = _native.Run(self.path)
        self.rules = self._native.rules

    @property
    def config(self) -> dict[str, Any]:
        """All its settings, as nested dictionaries."""
        config: dict[str, Any] = json.loads(self._native.config())
        return config

    def generations(self) -> list[int]:
        """The generations that have a checkpoint, rising."""
        return self._native.generations()

    def metrics(self) -> list[dict[str, Any]]:
        """The figures of each generation, as in `metrics.jsonl`."""
        lines: list[dict[str, Any]] = json.loads(self._native.metrics())
        return lines

    def bot(self, generation: int | None = None) -> Bot:
        """One checkpoint, by default the newest. Generation 0 is the bot that the run started from."""
        return Bot(self.path if generation is None else f"{self.path}@{generation}")

    def replay(self) -> Replay:
        """Loads the rows that the run keeps: its replay window and a little more, or all with `storage.keep_rows`."""
        return Replay(self._native.replay())

    def save_dataset(self, path: PathLike, *, force: bool = False) -> int:
        """Writes those rows as CSV without loading them all, and returns their number."""
        return self._native.save_dataset(path, force)

    def __reduce__(self) -> tuple[type["Run"], tuple[Path]]:
        return type(self), (self.path,)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"
