#!/usr/bin/env python3
"""Repeats the tables of docs/performance.md, beside engines that you supply. Prints one Markdown row for each figure.

    benches/strength.py speed --scan FOLDER --perft 'COMMAND'
    benches/strength.py curve timed --scan FOLDER
    benches/strength.py search play

Run it on a quiet machine. The run is kept in --out and resumed.
"""

import argparse
import csv
import itertools
import json
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PLAY_CHANGES = ["tree.play_out_shots=false", "tree.minimax=0", "tree.softness=1", "tree.exploration_growth=0"]
CURVE_MINUTES = [0.5, 2, 10]
ELO_KEYS = ["elo", "elo_low", "elo_high"]
START = "w" + "b" * 20 + "e" * 10 + "w" * 20


class Match(dict[str, Any]):
    def __str__(self) -> str:
        tally = f"+{self['wins']} ={self['draws']} -{self['losses']}"
        elo, low, high = ("?" if self[key] is None else f"{self[key]:+.0f}" for key in ELO_KEYS)
        forfeits = f", {self['forfeits']} FORFEITS" if self["forfeits"] else ""
        return f"{self['score']:.1%} ({tally}){forfeits} | {elo} ({low} to {high})"


@dataclass
class Bench:
    damzero: str
    out: Path
    games: int
    scan: str | None
    perft: str | None

    def json(self, *arguments: object) -> Any:
        return json.loads(run([self.damzero, *map(str, arguments), "--json"]))

    def match(self, first: str, second: str, *flags: str) -> Match:
        return Match(self.json("eval", first, second, "--games", self.games, *flags))

    def against_scan(self, player: str) -> Match:
        # Scan 2.0 ignores its clock up to depth 12, which can take seconds in an ending of kings.
        options = "param.book=false,param.bb-size=0,param.tt-size=20,timeout=60s"
        scan = f"hub:./scan hub,dir={needed(self.scan, '--scan')},{options}"
        return self.match(f"{player},endgames=0", scan, "--move-time", "0.1", "--openings", "ballots")


def run(command: list[str]) -> str:
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    return done.stdout


def scan_search(folder: str) -> str:
    """Scan's output for depth 19 from the start. Its input stays open, as `quit` would end the search."""
    pipe = subprocess.PIPE
    with subprocess.Popen(["./scan", "hub"], cwd=folder, stdin=pipe, stdout=pipe, text=True) as engine:
        assert engine.stdin and engine.stdout
        print(f"set book false\nset bb-size 0\ninit\npos {START}\ndepth 19\ngo", file=engine.stdin, flush=True)
        output = "".join(itertools.takewhile(lambda line: not line.startswith("move"), engine.stdout))
        engine.communicate("quit\n")
    return output


def needed(value: str | None, flag: str) -> str:
    if value is None:
        raise SystemExit(f"this table needs {flag}")
    return value


def last_match(pattern: str, text: str) -> Any:
    found = re.findall(pattern, text)
    if not found:
        raise SystemExit(f"expected /{pattern}/ in the engine's output:\n{text}")
    return found[-1]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def speed(bench: Bench) -> None:
    """Each rate is the best of five, with the programs taking turns."""
    scan, perft = needed(bench.scan, "--scan"), shlex.split(needed(bench.perft, "--perft"))
    rounds = []
    for _ in range(5):
        nodes, seconds = last_match(r"info \S+ \S+ \S+ (\d+) ([\d.]+)", scan_search(scan))
        leaves = 1000 * int(last_match(r"(\d+) kN/s", run(perft)))
        rounds.append({"peer_leaves": leaves, "peer_nodes": int(nodes) / float(seconds), **bench.json("bench")})
    best = {key: max(rates[key] for rates in rounds) for key in rounds[0]}
    for ours, theirs in [("perft_leaves", "peer_leaves"), ("evaluations", "peer_nodes")]:
        row(ours, f"{best[ours]:,.0f}", f"{best[theirs]:,.0f}", f"{best[ours] / best[theirs]:.2f}")
    for key in ["simulations", "selfplay_positions", "train_samples", "selfplay_cores_per_learner"]:
        row(key, f"{best[key]:,.1f}", "", "")


def curve(bench: Bench) -> None:
    """The README's chart: checkpoints of one run against Scan. `lab/examples/strength.rs` draws its curve.csv."""
    settings = ["budget.time=0s", f"budget.cpu_time={CURVE_MINUTES[-1]}m", "storage.curve_checkpoints=true"]
    directory = bench.out / "default"
    run([bench.damzero, "train", "default", f"--out={directory}", *(f"--set={setting}" for setting in settings)])
    kept = bench.json("info", directory)["run"]["checkpoints"]
    metrics = map(json.loads, (directory / "metrics.jsonl").read_text().splitlines())
    generations = {line["cpu_s"] / 60: line["generation"] for line in metrics if line["generation"] in kept}
    with (bench.out / "curve.csv").open("w", newline="") as file:
        points = csv.writer(file)
        points.writerow(["minutes", *ELO_KEYS])
        for wanted in CURVE_MINUTES:
            _, minutes = min((abs(minutes - wanted), minutes) for minutes in generations)
            match = bench.against_scan(f"{directory}@{generations[minutes]}")
            points.writerow([minutes, *(match[key] for key in ELO_KEYS)])
            row(f"{minutes:.2g}", match, *(f"{1000 * mean:.0f} ms" for mean in match["seconds_per_move"]))


def timed(bench: Bench) -> None:
    row("builtin", bench.against_scan("builtin"))


def search(bench: Bench) -> None:
    """MCTS against alpha-beta over the same network, and two threads against one with more time."""
    rivals = [(limit, f"{limit},search=alphabeta") for limit in ["nodes=20000", "move-time=0.1", "move-time=1"]]
    for first, second in [*rivals, ("move-time=0.02,threads=2", "move-time=0.032")]:
        row(first, second, bench.match(f"builtin,{first}", f"builtin,{second}", "--openings", "ballots"))


def play(bench: Bench) -> None:
    """What each part of the playing search is worth."""
    for change in PLAY_CHANGES:
        row(f"`{change}`", bench.match(f"builtin,{change}", "builtin", "--move-time", "0.01"))


TABLES = {table.__name__: table for table in [speed, curve, timed, search, play]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", choices=[*TABLES, "all"])
    parser.add_argument("--damzero", default="target/release/damzero", help="the binary")
    parser.add_argument("--out", type=Path, default=Path("runs/strength"), help="where to train")
    parser.add_argument("--games", type=int, default=200, help="games in each match")
    parser.add_argument("--scan", help="the folder of Scan 2.0, with its program `scan` and its `data`")
    parser.add_argument("--perft", help="a command that runs perft 10 and prints its rate in kN/s")
    arguments = vars(parser.parse_args())
    tables = arguments.pop("tables")
    for name in TABLES if "all" in tables else tables:
        TABLES[name](Bench(**arguments))


if __name__ == "__main__":
    main()
