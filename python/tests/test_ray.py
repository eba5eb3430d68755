"""One real cluster serves all tests, so those that take nodes away come last."""

import importlib
import ipaddress
import os
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest
import ray  # It also brings psutil.
from conftest import EXPERIMENT, ctrl_c_soon, output

import damzero
from damzero.ray import Cluster, ClusterError, LocalCluster, _runs, _selfplay

psutil = importlib.import_module("psutil")
RUN = {"config": "smoke", "variant": "english", "settings": {"selfplay.games": 200, "selfplay.simulations": 32}}


def test_an_unreachable_cluster_is_refused_before_any_work():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ClusterError, match=f"{address} is unreachable"):
            Cluster(address)
    with pytest.raises(ValueError, match="host:port"):
        Cluster("127.0.0.1")
    with pytest.raises(ClusterError, match="not connected"):
        Cluster()
    with pytest.raises(TypeError, match="not a damzero.ray.Cluster"):
        damzero.train(**RUN, cluster=address)
    assert not ray.is_initialized() and not list(Path().iterdir())


@pytest.fixture(scope="module")
def cluster():
    # As a script's `ray start &` leaves it.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    with LocalCluster(nodes=2) as cluster:
        signal.signal(signal.SIGINT, before)
        yield cluster


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return damzero.train(**RUN, out=tmp_path_factory.mktemp("local") / "run", generations=4)


def results(run):
    files = [path for folder in ("checkpoints", "replay", "games") for path in Path(run, folder).iterdir()]
    return {path.relative_to(run): path.read_bytes() for path in files}


def processes_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [raylet, *raylet.children(recursive=True)]


def kill(node):
    for process in processes_of(node):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_in_task(process):
    """Ray names a process after its task."""
    with suppress(psutil.NoSuchProcess):
        return process.cmdline()[:1] == ["ray::call"]


def test_a_resnet_is_spread_in_whole_groups(cluster, monkeypatch):
    settings = {"network.width": 4, "network.blocks": 1, "selfplay.games": 35, "selfplay.simulations": 2}
    run = {"config": "resnet", "variant": "english", "settings": settings, "generations": 1}
    ranges, start = [], _selfplay.SelfPlay.start
    monkeypatch.setattr(_selfplay.SelfPlay, "start", lambda *given: (ranges.append(given[-2:]), start(*given)))
    assert results(damzero.train(**run, out="spread", cluster=cluster)) == results(damzero.train(**run, out="local"))
    assert ranges[:3] == [(0, 16), (16, 32), (32, 35)]


def test_the_cluster_stays_on_loopback(cluster):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [connection for process in processes for connection in process.net_connections()]
    addresses = [ipaddress.ip_address(end.ip) for held in sockets for end in (held.laddr, held.raddr) if end]
    assert len(addresses) > 10 and all((getattr(ip, "ipv4_mapped", None) or ip).is_loopback for ip in addresses)
    assert all("dashboard" not in node.all_processes for node in cluster._nodes)
    assert (len(ray.nodes()), cluster.cpus) == (3, 2)


def test_an_experiment_in_many_spells_has_the_local_results(cluster, monkeypatch):
    Path("target.toml").write_text(EXPERIMENT)
    stored, store = [], _runs._store
    monkeypatch.setattr(_runs, "_SPELL_SECONDS", 0)
    monkeypatch.setattr(_runs, "_store", lambda run, *files: (stored.append(run), store(run, *files)))
    with Cluster() as joined:
        remote = damzero.experiment("target.toml", out="remote", cluster=joined)
    local = damzero.experiment("target.toml", out="local")
    assert len(stored) > len(set(stored)) == 4
    assert [arm["elo"] for arm in remote["arms"]] == [arm["elo"] for arm in local["arms"]]
    for run in [run["path"] for arm in local["arms"] for run in arm["runs"]]:
        assert results(Path("remote", run)) == results(Path("local", run))
    with pytest.raises(ClusterError, match="closed"):
        damzero.train(**RUN, cluster=joined)


@pytest.mark.filterwarnings("ignore:.*(damaged or missing|lacks)")
def test_a_run_resumes_wherever_storing_a_spell_is_cut_short(run, monkeypatch):
    # A state after generation 1, and a spell that reaches generation 4.
    start = damzero.train("smoke", variant="english", out="start", generations=1)
    changed = {name: content for name, content in _runs._read(run.path).items() if "/" in name or "metrics" in name}
    for cut in range(len(changed)):
        copy, written = shutil.copytree(start, Path(f"cut-{cut}")), iter(range(cut))
        monkeypatch.setattr(os, "fsync", lambda _, written=written: next(written))
        with pytest.raises(StopIteration):
            _runs._store(copy, changed, [])
        assert damzero.train(out=copy, generations=4).bot().id == run.bot().id


def test_ctrl_c_frees_the_workers(cluster, local):
    with ctrl_c_soon():
        damzero.train("smoke", settings={"selfplay.games": 100_000, "selfplay.simulations": 1000}, cluster=cluster)
    assert damzero.train(**RUN, out="next", generations=1, cluster=cluster).bot().id == local.bot(1).id


def test_a_worker_killed_in_mid_generation_changes_no_byte(cluster, local):
    victim, caught = cluster._nodes[2], []

    def kill_while_playing():
        while not caught:
            time.sleep(0.005)
            for process in filter(is_in_task, processes_of(victim)):
                # Halted, it cannot finish its task before the kill.
                process.suspend()
                if is_in_task(process):
                    caught.append(process)
                else:
                    process.resume()
        kill(victim)

    killer = threading.Thread(target=kill_while_playing, daemon=True)

    def after(metrics):
        if metrics["generation"] == 1:
            killer.start()

    remote = damzero.train(**RUN, out="remote", generations=4, threads=1, cluster=cluster, on_generation=after)
    assert caught and not killer.is_alive()
    assert results(remote.path) == results(local.path)


def test_no_worker_and_then_one_of_another_version_leave_the_run_resumable(cluster, local, monkeypatch):
    damzero.train(**RUN, out="run", generations=2, cluster=cluster)
    for node in cluster._nodes[1:]:
        node.kill_all_processes(check_alive=False, allow_graceful=True)
    with Cluster(patience=0.1) as impatient, pytest.raises(ClusterError, match="no CPU"):
        damzero.train(out="run", generations=4, cluster=impatient)

    other = shutil.copytree(Path(damzero.__file__).parent, Path("other/damzero").absolute())
    (other / "__init__.py").write_text((other / "__init__.py").read_text() + "__version__ = '0.0.1'\n")
    monkeypatch.setenv("PYTHONPATH", str(other.parent))
    cluster._start_node(cpus=1)
    with pytest.raises(ClusterError, match=f"has damzero 0.0.1, but the run needs {damzero.__version__}"):
        damzero.train(out="run", generations=4, cluster=cluster)
    assert results(damzero.train(out="run", generations=4).path) == results(local.path)


LOSE_THE_HEAD = """
import damzero.ray

with damzero.ray.LocalCluster(nodes=1) as cluster:
    kill = lambda metrics: metrics["generation"] == 1 and cluster._nodes[0].kill_gcs_server()
    try:
        damzero.train("smoke", variant="english", out="run", time="9h", cluster=cluster, on_generation=kill)
    except damzero.ray.ClusterError as error:
        print(error)
"""


def test_losing_the_head_is_a_clear_error():
    said = output(sys.executable, "-c", LOSE_THE_HEAD)
    assert "unreachable" in said and "resumes" in said
    reached = damzero.Run("run").generations()[-1]
    assert damzero.train(out="run", generations=reached + 1).generations()[-1] == reached + 1
