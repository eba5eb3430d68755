"""A run's self-play on a cluster. The unit of work is (weights, terms, range of games) -> rows."""

import itertools
import math

import ray

from .. import _native
from ._cluster import Cluster, Tasks

# More tasks even out the machines and lose less to a dead one, but each has to load the weights. A GPU gets only
# one, since the last games of each leave its batches half empty.
_TASKS_PER_CPU = 2


class SelfPlay(Tasks[int]):
    """What the native trainer calls, for one generation at a time."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster)
        self._parts: dict[int, bytes] = {}

    def submit(self, terms: bytes, weights: bytes, games: int, group: int) -> None:
        # The games of a group share the network's batches, so a task that took part of one would play all of it.
        groups, device = math.ceil(games / group), self._cluster.device
        count = min(groups, (_TASKS_PER_CPU if device == "cpu" else 1) * max(1, len(self.workers)))
        # One stored copy, which each machine fetches once.
        shared, self._parts = ray.put(weights), {}
        for start, end in itertools.pairwise(min(games, groups * part // count * group) for part in range(count + 1)):
            self.start(start, play_games, terms, shared, device, start, end)

    def poll(self) -> list[bytes] | None:
        self._parts.update(self.collect())
        return None if len(self) else [part for _, part in sorted(self._parts.items())]


def play_games(terms: bytes, weights: bytes, device: str, start: int, end: int) -> bytes:
    if device.startswith("gpu"):
        # Ray hides the other GPUs from CUDA alone, so the one that it gave is named by its number.
        number = str(ray.get_gpu_ids()[0])
        if not number.isdecimal():
            raise ValueError(f"Ray names its GPU {number}: list GPUs by their numbers in CUDA_VISIBLE_DEVICES")
        device = device.replace("gpu", f"gpu:{number}")
    resources = ray.get_runtime_context().get_assigned_resources()  # type: ignore[no-untyped-call]
    threads = max(1, int(resources.get("CPU", 0)))
    return _native.play_games(terms, weights, start, end, device, threads)
