"""Whole runs of a Python model that costs nothing and of the default network, by turns on one thread."""

import statistics
import tempfile
from typing import Any

import numpy as np

import damzero

WDL, LOGITS = np.full((512, 3), 1 / 3, np.float32), np.zeros((512, 2500), np.float32)


class Idle(damzero.Model):
    def evaluate(self, observations: Any) -> Any:
        return WDL[: len(observations)], LOGITS[: len(observations)]

    def learn(self, batch: damzero.Batch, learning_rate: float) -> None:
        tuple(batch)

    def save(self, file: Any) -> None:
        file.write(b"nothing")

    def load(self, file: Any) -> None:
        pass


def rate(model: type[Idle] | None) -> float:
    with tempfile.TemporaryDirectory() as out:
        totals = damzero.train(model=model, out=out, settings={"budget.cpu_time": "10s"}, threads=1).metrics()[-1]
    return float(totals["evaluations"] / totals["cpu_s"])


own, native = map(statistics.median, zip(*[(rate(Idle), rate(None)) for _ in range(3)], strict=True))
print(f"evaluations a CPU second: {own:,.0f} with Python, {native:,.0f} without, a ratio of {own / native:.2f}")
