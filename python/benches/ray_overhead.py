#!/usr/bin/env python3
"""What Ray adds to a generation's CPU time, and how many worker cores one learner core can feed.

    pip install './python[ray]'
    python python/benches/ray_overhead.py

The same generations are trained alone and on a local cluster of two worker nodes, from the built-in international bot.
Figures are CPU seconds for each generation, so they hold on a machine with fewer cores than processes.
"""

import argparse
import importlib
import tempfile
import time
from typing import Any

import damzero
import damzero.ray

psutil = importlib.import_module("psutil")  # Ray brings it.


def others_cpu() -> float:
    return sum(sum(process.cpu_times()[:2]) for process in psutil.Process().children(recursive=True))


def measure(settings: dict[str, object], timed: int, cluster: damzero.ray.Cluster | None) -> tuple[float, float, str]:
    """The CPU time of this process and of all others for each generation after the first, and the last weights."""
    marks: list[tuple[float, float]] = []

    def mark(_: dict[str, Any]) -> None:
        marks.append((time.process_time(), others_cpu()))

    with tempfile.TemporaryDirectory() as out:
        run = damzero.train(
            out=out,
            start_from="builtin",
            settings=settings,
            generations=timed + 2,
            threads=1,
            on_generation=mark,
            cluster=cluster,
        )
        # Nothing else runs while the last generation is stored, which would make its mark unlike the others.
        own, others = ((last - first) / timed for first, last in zip(marks[0], marks[-2], strict=True))
        return own, others, run.bot().id


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--generations", type=int, default=3, help="timed generations for each figure")
    parser.add_argument("sizes", nargs="*", default=["150x12", "1500x12", "1500x32", "1500x128"], help="GAMESxSIMS")
    arguments = parser.parse_args()
    print("| Games | Simulations | Alone | With Ray: learner | Workers and Ray | Overhead | Worker cores fed |")
    print("| --- " * 7 + "|")
    with damzero.ray.LocalCluster(nodes=2) as cluster:
        for size in arguments.sizes:
            games, simulations = map(int, size.split("x"))
            selfplay = {"games": games, "games_growth": 0, "simulations": simulations, "simulations_growth": 0}
            settings: dict[str, object] = {"selfplay": selfplay, "rating.share": 0}
            alone, _, weights = measure(settings, arguments.generations, None)
            learner, workers, remote_weights = measure(settings, arguments.generations, cluster)
            if weights != remote_weights:
                raise SystemExit("the weights differ")
            times, overhead = f"{alone:.2f} s | {learner:.2f} s | {workers:.2f} s", (learner + workers) / alone - 1
            print(f"| {games} | {simulations} | {times} | {overhead:.0%} | {workers / learner:.1f} |", flush=True)


if __name__ == "__main__":
    main()
