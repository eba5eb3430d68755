"""An experiment's runs on a cluster. A task takes a run's files, trains for a spell, and returns those that changed."""

import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from .. import _native
from ._cluster import Cluster, Tasks

# The most training that a dead worker or Ctrl-C can cost a run.
_SPELL_SECONDS = 120.0


class Spell(NamedTuple):
    changed: dict[str, bytes]
    removed: list[str]
    is_finished: bool


class _SpellOver(Exception):
    pass


def train_runs(cluster: Cluster, runs: list[Path]) -> None:
    """Trains each run to its budget."""
    with Tasks[Path](cluster) as tasks:
        for run in runs:
            tasks.start(run, train_spell, _read(run), _SPELL_SECONDS)
        while tasks:
            for run, spell in tasks.collect().items():
                _store(run, spell.changed, spell.removed)
                if not spell.is_finished:
                    tasks.start(run, train_spell, _read(run), _SPELL_SECONDS)


def train_spell(files: dict[str, bytes], seconds: float) -> Spell:
    deadline = time.monotonic() + seconds

    def stop_if_due(_: str) -> None:
        if time.monotonic() >= deadline:
            raise _SpellOver

    with tempfile.TemporaryDirectory(prefix="damzero-") as folder:
        _store(Path(folder), files, [])
        # Like a local experiment's runs, it spends no CPU time on reports.
        unset = dict.fromkeys(["config", "time", "generations", "seed", "start_from", "data", "device"])
        arguments: dict[str, object] = {**unset, "out": folder, "overrides": [], "threads": 1, "reports": False}
        try:
            _native.train(arguments, None, stop_if_due, None)
            is_finished = True
        except _SpellOver:
            is_finished = False
        except RuntimeError as error:
            if "training diverged" not in str(error):
                raise
            # The experiment finds this again at home, and names it in the result.
            is_finished = True
        after = _read(Path(folder))
    changed = {name: content for name, content in after.items() if files.get(name) != content}
    return Spell(changed, [name for name in files if name not in after], is_finished)


def _read(run: Path) -> dict[str, bytes]:
    return {path.relative_to(run).as_posix(): path.read_bytes() for path in run.rglob("*") if path.is_file()}


def _store(run: Path, changed: dict[str, bytes], removed: list[str]) -> None:
    """Wherever this is killed, the run resumes: a state follows its rows, and can make its own checkpoint again."""
    ranks = {"state": 1, "checkpoints": 2}
    for name in sorted(changed, key=lambda name: (ranks.get(name.split("/")[0], 0), name)):
        path = run / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # A trainer clears away leftovers of this form.
        partial = path.with_name(f".{path.name}.remote")
        with partial.open("wb") as file:
            file.write(changed[name])
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    for name in removed:
        (run / name).unlink(missing_ok=True)
