"""Starting runs and experiments."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._checks import MAX_SEED, MAX_THREADS, PathLike, Variant, count, device_name, integer
from ._runs import Run

if TYPE_CHECKING:
    from .ray import Cluster

_MAX_GENERATIONS = 2**32 - 1


def train(
    config: PathLike | None = None,
    *,
    variant: Variant | None = None,
    out: PathLike | None = None,
    time: float | str | None = None,
    generations: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    start_from: PathLike | None = None,
    threads: int | None = None,
    on_generation: Callable[[dict[str, Any]], object] | None = None,
    cluster: "Cluster | None" = None,
    device: str = "cpu",
) -> Run:
    """Trains by self-play, or resumes the run in `out`, as `damzero train` does and to the same weights.

    Args:
        config: A TOML file or a preset: "default", "smoke", "hour", "classic", "resnet" or "gpu".
        variant: The rule set; by default that of the run or the config, or else international.
        out: The run's directory; by default runs/ and the rule set's name.
        time: This call's wall time, in seconds or as "10m". It replaces the config's budget.
        generations: The total to reach. It too replaces the config's budget.
        seed: All randomness follows from this.
        settings: Changes to the config, by dotted key or nested: {"network.width": 256}.
        start_from: A bot whose weights and settings to start from: "builtin", a file, a run or "RUN@GENERATION".
        threads: The most threads to keep busy; by default one for each core.
        on_generation: Called with the metrics of each generation once it is stored.
        cluster: A `damzero.ray.Cluster` that plays the self-play games. It changes no weights if its device is like this one.
        device: Where a ResNet runs on this machine, such as "gpu". That needs a build with the feature `gpu`.

    Ctrl-C, or an exception from `on_generation`, drops the unfinished generation and is raised. The same call resumes.
    """
    if on_generation is not None and not callable(on_generation):
        raise TypeError(f"on_generation = {on_generation!r} is not callable")
    arguments = {
        "config": None if config is None else os.fspath(config),
        "out": None if out is None else os.fspath(out),
        "time": None if time is None else str(time),
        "generations": count("generations", generations, _MAX_GENERATIONS),
        "seed": None if seed is None else integer("seed", seed, 0, MAX_SEED),
        "overrides": list(_overrides({} if settings is None else settings)),
        "start_from": None if start_from is None else os.fspath(start_from),
        "threads": count("threads", threads, MAX_THREADS),
        "device": device_name(device),
        "reports": True,
    }

    def tell(line: str) -> None:
        if on_generation is not None:
            on_generation(json.loads(line))

    if cluster is None:
        return Run(_native.train(arguments, variant, tell, None))
    _check_cluster(cluster)
    from .ray._selfplay import SelfPlay

    with SelfPlay(cluster) as workers:
        return Run(_native.train(arguments, variant, tell, workers))


def experiment(
    file: PathLike, *, out: PathLike | None = None, threads: int | None = None, cluster: "Cluster | None" = None
) -> dict[str, Any]:
    """Runs or resumes an experiment file, as `damzero experiment` does, and returns the content of its result.json.

    With a `damzero.ray.Cluster`, the runs train side by side there, each on one CPU, and are then rated here.
    """
    threads, train_there = count("threads", threads, MAX_THREADS), None
    if cluster is not None:
        _check_cluster(cluster)
        if cluster.device != "cpu":
            raise ValueError(f"an experiment trains on CPUs, not on {cluster.device}: use a cluster without a device")
        from .ray._runs import train_runs

        train_there = partial(train_runs, cluster)
    results: dict[str, Any] = json.loads(_native.experiment(file, out, threads, train_there))
    return results


def _check_cluster(cluster: object) -> None:
    """Without importing Ray, which may be missing."""
    module = sys.modules.get("damzero.ray")
    if module is None or not isinstance(cluster, module.Cluster):
        raise TypeError(f"{cluster!r:.80} is not a damzero.ray.Cluster: make one from the head's address")


def _overrides(settings: Mapping[str, object], table: str = "") -> Iterator[str]:
    """Each setting as `--set` takes it. JSON writes numbers, text and lists as TOML does."""
    if not isinstance(settings, Mapping):
        raise TypeError(f"settings = {settings!r:.80} is not a dictionary such as {{'network.width': 256}}")
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _overrides(value, f"{table}{key}.")
        else:
            yield f"{table}{key}={json.dumps(value, default=_plain, ensure_ascii=False)}"


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{value!r:.80} cannot be a setting: use a number, text, a boolean or a list")
