"""The connection to a cluster, and the tasks that are out on it."""

import ipaddress
import re
import socket
import time
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from typing import Any, Generic, Self, TypeVar
from unittest import mock

import ray

from .. import _native
from .._checks import device_name, seconds

Key = TypeVar("Key", bound=Hashable)

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.05
_HEALTH_SECONDS = 1
_SETTLE_SECONDS = 3
# For a task whose process or machine dies. An exception is never retried, since it would only come again.
_RETRIES = 10
_RESUME = "All that was stored is kept: the same call resumes, with or without a cluster"


class ClusterError(RuntimeError):
    """The cluster cannot be reached or cannot do the work. The run stays resumable."""


class Cluster:
    """A running Ray cluster, of which this machine is a node. Use it in a `with` block, or `close` it.

    `address` is the head's "host:port". Without one, the connection that `ray.init` has already made is used.
    Work fails once the cluster has had no worker for `patience` seconds. With the `device` "gpu", or "gpu:f16" for half
    precision, a worker is a GPU with its share of its machine's CPUs, and plays a ResNet's games.
    """

    def __init__(self, address: str | None = None, *, patience: float = 300, device: str = "cpu") -> None:
        self._device = device_name(device).lower()
        if not re.fullmatch("cpu|(gpu|software)(:f16|:f32)?", self._device):
            raise ValueError(f"device = {device!r:.80}: use 'cpu', 'gpu' or 'gpu:f16'. Ray chooses among the GPUs")
        self._patience = seconds("patience", patience) or 0.0
        with ExitStack() as undo:
            self._join(address, undo)
            self._address: str = ray.get_runtime_context().gcs_address
            # Unless `max_calls` is given, Ray starts a new process for each task on a GPU.
            gpus = int(self._device != "cpu")
            self._task = ray.remote(num_gpus=gpus, max_calls=0, max_retries=_RETRIES)(_versioned_call())
            self._undo = undo.pop_all()
        self._is_open = True

    def _join(self, address: str | None, undo: ExitStack) -> None:
        if address is None:
            # Left to itself, Ray would quietly start a cluster on this machine alone.
            if not ray.is_initialized():
                raise ClusterError("Ray is not connected: give the head's address, or call ray.init first")
            return
        host, _ = _check_reachable(address)
        if ray.is_initialized():
            raise ClusterError("Ray is already connected: leave out the address, or close that connection first")
        if _is_loopback(host):
            undo.enter_context(stay_on_loopback())
        undo.callback(ray.shutdown)
        try:
            # One attempt: the port is open, so twenty would only delay the news that no head is behind it.
            with mock.patch("ray._private.ray_constants.NUM_REDIS_GET_RETRIES", 1):
                ray.init(address, configure_logging=False)
        except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
            problem = str(error.__cause__ or error).strip().splitlines()[-1]
            remedy = "Check that it is a head with the same Ray, Python and token, and that this machine is a node"
            raise ClusterError(f"cannot join the Ray cluster at {address} ({problem}). {remedy}") from error

    @property
    def address(self) -> str:
        """The head's "host:port"."""
        return self._address

    @property
    def cpus(self) -> int:
        """The CPUs of all live nodes."""
        if not self._is_open or not ray.is_initialized():
            raise ClusterError("the cluster has been closed: connect again")
        _check_reachable(self._address)
        return int(ray.cluster_resources().get("CPU", 0))

    @property
    def device(self) -> str:
        """Where its workers run the network."""
        return self._device

    def _workers(self) -> list[int]:
        """The CPUs of each task that can run at once."""
        cpus = self.cpus
        if self._device == "cpu":
            return [1] * cpus
        listed = ray.nodes()  # type: ignore[no-untyped-call]  # Ray declares no types here.
        nodes = [node["Resources"] for node in listed if node["Alive"] and node["Resources"].get("GPU", 0) >= 1]
        return [int(node.get("CPU", 0) // node["GPU"]) for node in nodes for _ in range(int(node["GPU"]))]

    def close(self) -> None:
        """Undoes whatever making this object did."""
        self._is_open = False
        self._undo.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Tasks(Generic[Key]):
    """Calls that are out on a cluster. Leaving the `with` block cancels those that are left."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._keys: dict[Any, Key] = {}
        self.workers = cluster._workers()
        self.cpus_each = 1
        self._checked = self._had_workers = time.monotonic()

    def __len__(self) -> int:
        return len(self._keys)

    def start(self, key: Key, function: Callable[..., object], *arguments: object) -> None:
        """`function` is one of damzero's, and the worker imports its own copy."""
        name = function.__module__, function.__name__
        if not self._keys:
            self.cpus_each = min(self.workers, default=1)
        task = self._cluster._task.options(num_cpus=self.cpus_each)
        self._keys[task.remote(_native.VERSION, name, *arguments)] = key

    def collect(self) -> dict[Key, Any]:
        """The results that have arrived, after a short wait for at least one."""
        self._check_health()
        arrived, _ = ray.wait(list(self._keys), timeout=_POLL_SECONDS)
        if arrived:
            arrived, _ = ray.wait(list(self._keys), num_returns=len(self._keys), timeout=0)
        try:
            return dict(zip(map(self._keys.pop, arrived), ray.get(arrived), strict=True))
        except ray.exceptions.RayError as error:
            # The others are likely to fail alike, and Ray can abort the process if a task is cancelled just as it ends.
            ray.wait(list(self._keys), num_returns=len(self._keys), timeout=_SETTLE_SECONDS)
            raise ClusterError(f"a worker failed: {getattr(error, 'cause', None) or error}. {_RESUME}") from error

    def _check_health(self) -> None:
        """Ray itself waits for ever for a worker, and ends the whole process once the head has been gone for a minute."""
        now = time.monotonic()
        if now - self._checked < _HEALTH_SECONDS:
            return
        try:
            self._checked, self.workers = now, self._cluster._workers()
        except ClusterError as error:
            raise ClusterError(f"{error}. {_RESUME}") from error
        if any(cpus >= self.cpus_each for cpus in self.workers):
            self._had_workers = now
        elif now - self._had_workers > self._cluster._patience:
            lack = f"no {'CPU' if self._cluster.device == 'cpu' else 'GPU'} for {self._cluster._patience:g} s"
            raise ClusterError(f"the cluster has had {lack}: add a worker. {_RESUME}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._keys and ray.is_initialized():
            ray.cancel(self._keys.popitem()[0])


def _versioned_call() -> Callable[..., Any]:
    """The one task. A nested function travels as code, so it also runs where damzero is another version or missing."""

    def call(version: str, name: tuple[str, str], *arguments: object) -> object:
        import importlib
        import platform
        import signal

        # Ray cancels a task by this handler, which Python leaves out if the node was started in the background.
        if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            found = f"damzero {importlib.import_module('damzero').__version__}"
        except (ImportError, AttributeError) as error:
            found = f"no working damzero ({error})"
        if found != f"damzero {version}":
            raise RuntimeError(f"{platform.node()} has {found}, but the run needs {version}: install that everywhere")
        return getattr(importlib.import_module(name[0]), name[1])(*arguments)

    return call


def _check_reachable(address: str) -> tuple[str, int]:
    """Ray would retry for minutes."""
    host, _, port = str(address).rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise ValueError(f"{address!r} is not the address of a Ray head: write it as host:port")
    place = host.strip("[]"), int(port)
    try:
        socket.create_connection(place, _CONNECT_SECONDS).close()
    except OSError as error:
        problem = error.strerror or error
        raise ClusterError(
            f"the Ray cluster at {address} is unreachable ({problem}): check that its head is up"
        ) from None
    return place


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def stay_on_loopback() -> Any:
    """Otherwise Ray swaps a loopback address for the one that it finds by a UDP connect to a public DNS server.

    Ray reads its own switch for this when it is imported, which is too early for us.
    """
    return mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
