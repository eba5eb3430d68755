#!/usr/bin/env python3
"""Measures the GPU path, as docs/gpu.md describes. It needs an NVIDIA GPU, PyTorch, and a build with `--features gpu`.

    benches/gpu.py rates --precision f16 --compile
    benches/gpu.py choice --out runs/choice

`rates` measures the `gpu` preset beside the same network in PyTorch. `choice` trains that preset and the default one
for five minutes each, and plays them against each other.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

BLOCKS, WIDTH, HIDDEN, SIZE = 6, 64, 64, 10
# The first is damzero's own.
BATCHES = (1024, 4096)


def damzero(options: argparse.Namespace, *arguments: object) -> str:
    return subprocess.run([options.damzero, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


class Peer:
    """The network alone, on inputs that are already on the GPU. Half precision trains with weights in full."""

    def __init__(self, precision: str) -> None:
        import torch  # type: ignore[import-not-found, unused-ignore]

        self.torch: Any = torch
        self.type = torch.float16 if precision == "f16" else torch.float32
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = False

    def layers(self) -> Any:
        nn = self.torch.nn
        tower = [nn.Conv2d(WIDTH if layer else 5, WIDTH, 3, padding=1) for layer in range(1 + 2 * BLOCKS)]
        value = [nn.Conv2d(WIDTH, 8, 1), nn.Linear(8 * SIZE * SIZE, HIDDEN), nn.Linear(HIDDEN, 3)]
        layers = nn.ModuleList([*tower, nn.Conv2d(WIDTH, 10, 1), *value])
        return layers.cuda().to(memory_format=self.torch.channels_last)

    @staticmethod
    def forward(layers: list[Any], images: Any) -> tuple[Any, Any]:
        trunk = layers[0](images).relu()
        for block in range(BLOCKS):
            trunk = (layers[2 + 2 * block](layers[1 + 2 * block](trunk).relu()) + trunk).relu()
        policy, planes, hidden, value = layers[-4:]
        return policy(trunk).flatten(1), value(hidden(planes(trunk).relu().flatten(1)).relu())

    def images(self, batch: int) -> Any:
        pieces = self.torch.rand(batch, 5, SIZE, SIZE, device="cuda") < 0.2
        return pieces.to(self.type).contiguous(memory_format=self.torch.channels_last)

    def evaluation(self, batch: int, wrap: Callable[[Any], Any]) -> Callable[[], object]:
        layers = self.layers().to(self.type).requires_grad_(False)
        return partial(wrap(self.forward), list(layers), self.images(batch))

    def step(self, batch: int, wrap: Callable[[Any], Any]) -> Callable[[], object]:
        torch, layers, images, forward = self.torch, self.layers(), self.images(batch), wrap(self.forward)
        optimiser = torch.optim.AdamW(layers.parameters(), 1e-4, fused=True, capturable=True)
        targets = [torch.rand(batch, count, device="cuda").softmax(1) for count in (10 * SIZE * SIZE, 3)]

        def step() -> None:
            optimiser.zero_grad()
            with torch.autocast("cuda", enabled=self.type == torch.float16, cache_enabled=False):
                policy, value = map(torch.nn.functional.cross_entropy, forward(list(layers), images), targets)
            (policy + value).backward()
            optimiser.step()

        return step

    def calls_per_second(self, call: Callable[[], object]) -> float:
        """As a CUDA graph, so that Python's own time does not count."""
        cuda = self.torch.cuda
        cuda.synchronize()
        with cuda.stream(cuda.Stream()):
            for _ in range(3):
                call()
        cuda.synchronize()
        graph = cuda.CUDAGraph()
        with cuda.graph(graph):
            call()
        rounds = []
        for _ in range(5):
            started = time.perf_counter()
            for _ in range(10):
                graph.replay()
            cuda.synchronize()
            rounds.append(10 / (time.perf_counter() - started))
        return statistics.median(rounds)


def rates(options: argparse.Namespace) -> None:
    settings = [f"--set={setting}" for setting in options.set]
    device = ["--device", f"gpu:{options.precision}", "--threads", len(os.sched_getaffinity(0))]
    ours = json.loads(damzero(options, "bench", "gpu", *device, *settings, "--json"))
    print(json.dumps(ours), flush=True)
    peer = Peer(options.precision)
    ways = {"as written": lambda forward: forward}
    if options.compile:
        ways["compiled"] = partial(peer.torch.compile, dynamic=False)
    for key, work in [("evaluations", peer.evaluation), ("train_samples", peer.step)]:
        for way, wrap in ways.items():
            for batch in BATCHES:
                theirs = batch * peer.calls_per_second(work(batch, wrap))
                figures = f"{ours[key]:,.0f} | {theirs:,.0f} | {ours[key] / theirs:.2f}"
                print(f"| {key}, PyTorch {way} in batches of {batch} | {figures} |", flush=True)


def train(options: argparse.Namespace, out: Path, *arguments: str) -> None:
    """A run that was interrupted must not pass for a whole one."""
    unfinished = out.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    damzero(options, "train", *arguments, "--out", unfinished)
    unfinished.rename(out)


def choice(options: argparse.Namespace) -> None:
    """Finished runs are reused."""
    tower, sparse, device = options.out / "gpu", options.out / "sparse", ["--device", f"gpu:{options.precision}"]
    if not tower.exists():
        query = ["nvidia-smi", "--id=0", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "-lms", "200"]
        with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as watcher:
            try:
                train(options, tower, "gpu", *device)
            finally:
                watcher.terminate()
            busy = statistics.mean(map(int, watcher.communicate()[0].split()))
        print(f"| The GPU's busy share | {busy:.0f}% |", flush=True)
    if not sparse.exists():
        train(options, sparse)
    for limit in [("--sims", "24"), ("--move-time", "0.02s"), ("--sims", "200")]:
        result = json.loads(damzero(options, "eval", tower, sparse, *device, *limit, "--json"))
        figures = [result[key] for key in ("score", "wins", "draws", "losses", "elo", "elo_low", "elo_high")]
        print("|", " ".join(limit), *(f"| {figure}" for figure in figures), "|", flush=True)


def main() -> None:
    tables = {"rates": rates, "choice": choice}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--damzero", default="target/release/damzero")
    parser.add_argument("--precision", choices=["f16", "f32"], default="f16")
    parser.add_argument("--compile", action="store_true", help="also measure torch.compile, which takes a minute")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting of `rates`")
    parser.add_argument("--out", type=Path, default=Path("runs/choice"))
    options = parser.parse_args()
    tables[options.table](options)


if __name__ == "__main__":
    main()
