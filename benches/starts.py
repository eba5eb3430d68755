#!/usr/bin/env python3
"""Compares a CPU minute of training with and without `selfplay.starts`, on other positions of the same class.

    benches/starts.py OUT [--damzero BINARY]

The class is three kings against two in english draughts. The experiment goes into the folder OUT.
"""

import argparse
import random
import subprocess
from pathlib import Path

EXPERIMENT = """
variant = "english"
budget.cpu_time = "1m"
rating = { openings = "other.fen", simulations = 200, games = 100 }

[[arms]]
name = "without starts"

[[arms]]
name = "with starts"
selfplay = { starts = "training.fen", starts_share = 0.5 }
"""


def positions(count: int) -> list[str]:
    """Distinct ones, in which White has the three kings."""
    draw, found = random.Random(1), dict[str, None]()
    while len(found) < count:
        squares = draw.sample(range(1, 33), 5)
        white, black = (",".join(f"K{square}" for square in sorted(side)) for side in (squares[:3], squares[3:]))
        found[f"W:W{white}:B{black}"] = None
    return list(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--damzero", type=Path, default=Path("target/release/damzero"), help="the binary")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    fens = positions(2500)
    (arguments.out / "training.fen").write_text("\n".join(fens[:2000]))
    (arguments.out / "other.fen").write_text("\n".join(fens[2000:]))
    (arguments.out / "starts.toml").write_text(EXPERIMENT)
    subprocess.run([arguments.damzero.resolve(), "experiment", "starts.toml"], cwd=arguments.out, check=True)


if __name__ == "__main__":
    main()
