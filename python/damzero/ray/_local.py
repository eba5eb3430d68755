"""A real Ray cluster inside this machine, which contacts nothing outside it.

Ray's own ways to start one always run its API server. Even with the dashboard and usage reports off, that asks three
clouds' metadata addresses where it is, and may report that reports are off. So the nodes are started here without it.
"""

import os
import secrets
import tempfile
from contextlib import ExitStack
from typing import Any
from unittest import mock

import ray
from ray._private.accelerators import get_all_accelerator_resource_names
from ray._private.authentication_test_utils import reset_auth_token_state
from ray._private.node import Node
from ray._private.parameter import RayParams

from .._checks import MAX_THREADS, integer
from ._cluster import Cluster, ClusterError, stay_on_loopback

_LOOPBACK = "127.0.0.1"
_OBJECT_STORE_BYTES = 1 << 30


class _QuietNode(Node):
    def start_api_server(self, *_: Any, **__: Any) -> None:
        pass


class LocalCluster(Cluster):
    """A head and `nodes` worker nodes of `cpus` CPUs each, for trying things out. Closing it stops them.

    It listens on loopback only, behind a random token, with no dashboard, usage reports, or probing of outside
    addresses. For speed on one machine, `damzero.train` without a cluster is better. With a `device`, each
    node counts this machine's first GPU as its own.
    """

    def __init__(self, nodes: int = 2, *, cpus: int = 1, patience: float = 300, device: str = "cpu") -> None:
        self._node_count, self._node_cpus = integer("nodes", nodes, 1, 64), integer("cpus", cpus, 1, MAX_THREADS)
        self._nodes: list[Node] = []
        super().__init__(patience=patience, device=device)

    def _join(self, address: str | None, undo: ExitStack) -> None:
        if ray.is_initialized():
            raise ClusterError("Ray is already connected: use Cluster(), or close that connection first")
        if not hasattr(Node, "start_api_server"):
            raise ClusterError(f"LocalCluster cannot keep Ray {ray.__version__} offline: install Ray 2.61")
        switches = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this is `stay_on_loopback` for the children.
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
        }
        undo.callback(reset_auth_token_state)
        undo.enter_context(mock.patch.dict(os.environ, switches))
        os.environ.pop("RAY_REDIS_ADDRESS", None)
        reset_auth_token_state()
        undo.enter_context(stay_on_loopback())
        self._folder = undo.enter_context(tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True))
        undo.callback(self._stop_nodes)
        self._start_node(cpus=0)
        for _ in range(self._node_count):
            self._start_node(self._node_cpus)
        super()._join(self._nodes[0].gcs_address, undo)

    def _start_node(self, cpus: int) -> Node:
        """The first is the head."""
        # A given count switches off the search for that accelerator, which for TPUs asks a metadata address.
        accelerators = dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0.0)
        settings = RayParams(
            node_ip_address=_LOOPBACK,
            gcs_address=self._nodes[0].gcs_address if self._nodes else None,
            num_cpus=cpus,
            num_gpus=int(cpus > 0 and self.device != "cpu"),
            resources=accelerators,
            object_store_memory=_OBJECT_STORE_BYTES,
            temp_dir=self._folder,
            include_dashboard=False,
            include_log_monitor=False,  # type: ignore[arg-type]  # Ray declares text.
            no_monitor=True,
            dashboard_agent_listen_port=0,
        )
        self._nodes.append(_QuietNode(settings, head=not self._nodes, shutdown_at_exit=False))
        return self._nodes[-1]

    def _stop_nodes(self) -> None:
        while self._nodes:
            self._nodes.pop().kill_all_processes(check_alive=False, allow_graceful=False, wait=True)
