#!/usr/bin/env python3
"""Measures how soon `damzero hub` is ready, and whether it loses international games against itself on time.

Prints JSON. Exits with 1 if a game is lost on time or the median launch takes over 100 ms.
It needs only Python's standard library. Each game keeps one core busy, so keep --jobs within the cores that are free.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

START = "W:W31-50:B1-20"


@contextmanager
def program(*command):
    """Yields a function that sends lines and returns the first answer that starts with a word."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(lines, answer):
            print(lines, file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith("error"):
                    raise RuntimeError(line)
                if line.startswith(answer):
                    return line
            raise RuntimeError(f"{command} ended before {answer}")

        yield ask


@contextmanager
def engine(options, seed=0):
    with program(options.damzero, "hub", "--bot", options.bot) as ask:
        ask("hub", "wait")
        parameters = {"seed": seed, "variety": 0.5} if seed else {}
        ask("".join(f"set-param name={name} value={value}\n" for name, value in parameters.items()) + "init", "ready")
        yield ask


def launch_ms(options):
    start = time.perf_counter()
    with engine(options):
        return 1000 * (time.perf_counter() - start)


def play(options, number):
    """The time that was left after each move of one game, before its increment."""
    with ExitStack() as stack:
        engines = [stack.enter_context(engine(options, seed=1 + 2 * number + side)) for side in range(2)]
        referee = stack.enter_context(program(options.damzero, "moves"))
        clocks, moves, left = [options.time] * 2, [], []
        while not json.loads(referee(" ".join([START, *moves]), "{"))["result"]:
            side = len(moves) % 2
            level = f"level time={clocks[side] - options.inc:.4f} inc={options.inc}"
            start = time.perf_counter()
            done = engines[side](f'pos moves="{" ".join(moves)}"\n{level}\ngo think', "done")
            left.append(clocks[side] - (time.perf_counter() - start))
            if left[-1] < 0:
                break
            clocks[side] = left[-1] + options.inc
            moves.append(done.split()[1].removeprefix("move="))
    print(f"game {number + 1}: {len(moves)} plies, least time left {min(left):.3f} s", file=sys.stderr)
    return left


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--damzero", default="target/release/damzero", help="the binary")
    parser.add_argument("--bot", default="builtin", help="a player of international draughts")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1, help="games at once")
    parser.add_argument("--time", type=float, default=5.0, help="seconds on each clock")
    parser.add_argument("--inc", type=float, default=0.05, help="seconds added after each move")
    parser.add_argument("--launches", type=int, default=50)
    options = parser.parse_args()

    launches = [launch_ms(options) for _ in range(options.launches)]
    with ThreadPoolExecutor(options.jobs) as pool:
        games = list(pool.map(lambda number: play(options, number), range(options.games)))
    report = {
        "ready_ms_median": round(statistics.median(launches), 1),
        "ready_ms_max": round(max(launches), 1),
        "games": len(games),
        "moves": sum(map(len, games)),
        "lost_on_time": sum(left[-1] < 0 for left in games),
        "least_time_left_s": min((round(min(left), 3) for left in games), default=None),
    }
    print(json.dumps(report))
    sys.exit(report["lost_on_time"] > 0 or report["ready_ms_median"] > 100)


if __name__ == "__main__":
    main()
