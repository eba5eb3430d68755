"""Starting runs and experiments."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from . import _native
from ._checks import MAX_GENERATIONS, MAX_SEED, MAX_THREADS, PathLike, Variant, count, device_name, integer
from ._model import Model, setting
from ._runs import Run
from ._settings import overrides

if TYPE_CHECKING:
    from .ray import Cluster

_MAX_GAMES = 10**6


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
    data: PathLike | None = None,
    model: type[Model] | None = None,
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
            If the settings give the network another shape, that bot is its teacher.
        threads: The most threads to keep busy; by default one for each core.
        on_generation: Called with the metrics of each generation once it is stored.
        cluster: A `damzero.ray.Cluster` that plays the self-play games. It changes no weights if its device is like this one.
        device: Where burn runs the network on this machine, such as "gpu". That needs a build with the feature `gpu`.
        data: A dataset in CSV or a PDN file to learn from. The call then ends before any self-play is learned from.
        model: Your subclass of `Model`, in place of our network.

    A run that stalls or diverges gives a `TrainingWarning` as soon as that shows.
    Ctrl-C, or an exception from `on_generation`, drops the unfinished generation and is raised. The same call resumes.
    """
    if on_generation is not None and not callable(on_generation):
        raise TypeError(f"on_generation = {on_generation!r} is not callable")
    arguments = {
        "config": None if config is None else os.fspath(config),
        "out": None if out is None else os.fspath(out),
        "time": None if time is None else str(time),
        "generations": count("generations", generations, MAX_GENERATIONS),
        "seed": None if seed is None else integer("seed", seed, 0, MAX_SEED),
        "overrides": [*overrides({} if settings is None else settings), *([] if model is None else [setting(model)])],
        "start_from": None if start_from is None else os.fspath(start_from),
        "data": None if data is None else os.fspath(data),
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
    file: PathLike,
    *,
    out: PathLike | None = None,
    threads: int | None = None,
    cluster: "Cluster | None" = None,
    force: bool = False,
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
    results: dict[str, Any] = json.loads(_native.experiment(file, out, threads, train_there, force))
    return results


def learning_curves(
    experiment: PathLike, *, games: int | None = None, threads: int | None = None, force: bool = False
) -> list[dict[str, Any]]:
    """Writes a finished experiment's curves and LaTeX table into its directory, as `damzero report` does.

    `experiment` is that directory, or the experiment's file. `games` for each pairing are by default the experiment's.
    Returns each rated checkpoint: its arm, seed, generation, cpu_s, evaluations, games, elo, and whether that is bounded.
    None is rated if the arms have their own rules.
    """
    games = None if games is None else integer("games", games, 2, _MAX_GAMES)
    points: list[dict[str, Any]] = json.loads(
        _native.learning_curves(experiment, games, count("threads", threads, MAX_THREADS), force)
    )
    return points


def _check_cluster(cluster: object) -> None:
    """Without importing Ray, which may be missing."""
    module = sys.modules.get("damzero.ray")
    if module is None or not isinstance(cluster, module.Cluster):
        raise TypeError(f"{cluster!r:.80} is not a damzero.ray.Cluster: make one from the head's address")
