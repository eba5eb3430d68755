"""A ResNet on Mesa's software driver. `python/test --gpu` builds the wheel for that, and finds the driver."""

import os

import pytest

import damzero
from damzero.ray import Cluster, ClusterError, LocalCluster

pytestmark = pytest.mark.skipif(not os.environ.get("DAMZERO_WHEEL_FEATURES"), reason="needs `python/test --gpu`")

DEVICE = "software:f32"
SETTINGS = {"network": {"width": 4, "blocks": 1, "hidden": [16]}, "selfplay": {"games": 18, "simulations": 2}}
RUN = {"config": "resnet", "variant": "junior", "settings": SETTINGS, "generations": 1}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return damzero.train(**RUN, out=tmp_path_factory.mktemp("gpu") / "run", device=DEVICE)


def test_a_match_takes_a_device(local):
    terms = {"games": 4, "simulations": 2}
    assert damzero.evaluate(local, "random", **terms, device=DEVICE) == damzero.evaluate(local, "random", **terms)
    with pytest.raises(ValueError, match="sparse networks play on the CPU"):
        damzero.evaluate("builtin", "random", device=DEVICE)
    with pytest.raises(ValueError, match="not a device"):
        damzero.train(device="tpu")
    with pytest.raises(TypeError, match="device = 0"):
        damzero.train(device=0)


def test_workers_play_on_their_gpus(local):
    with pytest.raises(ValueError, match="Ray chooses"):
        Cluster(device="gpu:1")
    with LocalCluster(nodes=1, cpus=2, device=DEVICE) as cluster:
        assert cluster._workers() == [2]
        spread = damzero.train(**RUN, out="spread", device=DEVICE, cluster=cluster)
        assert spread.metrics()[0]["games"] == local.metrics()[0]["games"]
        with Cluster(device="gpu") as real, pytest.raises(ClusterError, match="gpu:0: wgpu finds no such adapter"):
            damzero.train(**RUN, out="real", cluster=real)
        with pytest.raises(ValueError, match="trains on CPUs"):
            damzero.experiment("any.toml", cluster=cluster)
        cluster._nodes[1].kill_all_processes(check_alive=False, allow_graceful=True)
        with Cluster(patience=0.1, device=DEVICE) as impatient, pytest.raises(ClusterError, match="no GPU"):
            damzero.train(**RUN, out="none", cluster=impatient)
