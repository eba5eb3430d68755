#!/usr/bin/env python3
"""Measures how time and memory grow when a job is ten times its usual size. Prints the table of docs/reliability.md.

    benches/growth.py [--damzero BINARY] [--only WORDS]

It takes about fifteen minutes, and needs Linux.
"""

import argparse
import itertools
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

# Generations of a few milliseconds, all of them kept.
TINY = (
    "smoke --variant english --set network.width=32 --set selfplay.games=2 --set selfplay.games_growth=0"
    " --set selfplay.simulations=2 --set selfplay.simulations_growth=0 --set rating.share=0"
)
# Self-play that makes rows as fast as it can, keeps them all and hardly learns.
ROWS = (
    "--set selfplay.simulations=2 --set selfplay.simulations_growth=0 --set selfplay.games=5000 --set rating.share=0"
    " --set selfplay.games_growth=0 --set learner.reuse=0.01 --set learner.window_share=1"
    " --set learner.window_max=100000000 --set selfplay.tactical_share=1 --set selfplay.early_stop_share=0"
    " --set selfplay.tree.play_out_shots=false --set network.width=32 --set network.patterns=false"
)


class Lab:
    def __init__(self, damzero: Path, folder: Path) -> None:
        self.damzero, self.folder = damzero.resolve(), folder

    def run(self, line: str) -> tuple[float, float]:
        """The CPU seconds and peak MiB of a command."""
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen([self.damzero, *shlex.split(line)], cwd=self.folder, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
                output.seek(0)
                raise SystemExit(f"damzero {line} failed:\n{output.read().decode()}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def pdn(lab: Lab, games: int) -> str:
    lab.run("eval random random --games 1000 --pdn some.pdn")
    with (lab.folder / "many.pdn").open("wb") as file:
        for _ in range(games // 1000):
            file.write((lab.folder / "some.pdn").read_bytes())
    return "pdn check many.pdn"


def pool(lab: Lab, checkpoints: int) -> str:
    lab.run(f"train {TINY} --set storage.recent_checkpoints=100000 --out run --generations {checkpoints}")
    return f"rate run --all --games 20 --sims 8 --out {checkpoints}.log"


def report(lab: Lab, generations: int) -> str:
    lab.run(f"train {TINY} --out run --generations {generations}")
    return "report run --out report.html"


def window(lab: Lab, generations: int) -> str:
    lab.run(f"train {ROWS} --out run --generations {generations}")
    return f"train --out run --generations {generations + 1}"


def data(lab: Lab, rows: int) -> str:
    lab.run(f"train {ROWS} --out source --generations 1")
    lab.run("export source --out some.csv")
    # Line by line, since a child's peak starts at this process's own.
    with (lab.folder / "many.csv").open("w") as many:
        written = -1
        while written < rows:
            with (lab.folder / "some.csv").open() as some:
                for line in itertools.islice(some, int(written >= 0), int(written >= 0) + rows - written):
                    many.write(line)
                    written += 1
    return f"train --data many.csv --set learner.epochs=1 --set rating.share=0 --threads 1 --out data-{rows}"


JOBS: list[tuple[str, Callable[[Lab, int], str], int]] = [
    ("games in a PDN file", pdn, 20_000),
    ("checkpoints in a pool", pool, 30),
    ("generations in a report", report, 500),
    ("rows in a dataset, for one epoch", data, 1_000_000),
    ("generations of 500,000 rows in the window, resuming for one more", window, 7),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--damzero", type=Path, default=Path("target/release/damzero"), help="the binary")
    parser.add_argument("--only", default="", help="words in the name of the jobs to run")
    arguments = parser.parse_args()
    for name, prepare, usual in (job for job in JOBS if arguments.only in job[0]):
        with tempfile.TemporaryDirectory() as folder:
            lab = Lab(arguments.damzero, Path(folder))
            (time, memory), (more_time, more_memory) = (lab.run(prepare(lab, size)) for size in [usual, 10 * usual])
        sizes = f"{usual:,} to {10 * usual:,} {name}"
        print(f"| {sizes} | {time:.2f} to {more_time:.2f} | {memory:.0f} to {more_memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
