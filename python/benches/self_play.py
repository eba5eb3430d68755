#!/usr/bin/env python3
"""Self-play with a Python function that costs nothing, beside the trainer's own self-play.

    taskset -c 0 python python/benches/self_play.py target/release/damzero

They take turns, and each rate is the median of its rounds.
"""

import json
import statistics
import subprocess
import sys
import time

import numpy as np
from numpy.typing import NDArray

import damzero

BATCH_SIZE = 512
ROUNDS = 3


def from_python() -> float:
    """Evaluations for each second of CPU time."""
    rules = damzero.Rules("international")
    values, logits = np.zeros(BATCH_SIZE, np.float32), np.zeros((BATCH_SIZE, rules.num_actions), np.float32)
    evaluations = 0

    def model(observations: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        nonlocal evaluations
        evaluations += len(observations)
        return values[: len(observations)], logits[: len(observations)]

    started = time.process_time()
    damzero.Agent(model, rules).self_play(8 * BATCH_SIZE, batch_size=BATCH_SIZE, threads=1)
    return evaluations / (time.process_time() - started)


def native(binary: str) -> float:
    report = subprocess.run([binary, "bench", "--threads", "1", "--json"], capture_output=True, check=True).stdout
    return float(json.loads(report)["evaluations"])


def main() -> None:
    rounds = [(from_python(), native(sys.argv[1])) for _ in range(ROUNDS)]
    own, trainer = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"evaluations a second: {own:,.0f} from Python, {trainer:,.0f} in the trainer, a ratio of {own / trainer:.2f}"
    )


if __name__ == "__main__":
    main()
