"""Training on many machines, through Ray. It needs the extra `ray`.

Pass a `Cluster` to `damzero.train`, which then plays its self-play games there, or to `damzero.experiment`, which
trains its runs there. Ray does the scheduling, the transport and the retries. No disk is shared.
"""

import importlib.util

if importlib.util.find_spec("ray") is None:
    raise ModuleNotFoundError("No module named 'ray': install damzero with its extra, as damzero[ray]")

from ._cluster import Cluster, ClusterError
from ._local import LocalCluster

__all__ = ["Cluster", "ClusterError", "LocalCluster"]
