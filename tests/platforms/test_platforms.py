"""The real program under Wine and qemu, beside the one for this machine. `run` builds them."""

import json
import os
import re
import shlex
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

TARGET = Path(os.environ["CARGO_TARGET_DIR"]).absolute()
LINUX = [os.path.abspath(os.environ["DAMZERO"])]
WINDOWS = ["wine", str(TARGET / "x86_64-pc-windows-gnu/release/damzero.exe")]
ARM = ["qemu-aarch64", str(TARGET / "aarch64-unknown-linux-gnu/release/damzero")]
on_both = pytest.mark.parametrize("system", [WINDOWS, ARM], ids=["windows", "arm"])


@pytest.fixture(autouse=True)
def scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DAMZERO_CACHE", "cache")


def run(system: list[str], line: str, *more: str, typed: str = "", status: int = 0) -> str:
    command = [*system, *shlex.split(line), *more]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


@contextmanager
def started(system: list[str], line: str) -> Iterator[subprocess.Popen[str]]:
    """The program, until it is killed at the end of the block."""
    with subprocess.Popen([*system, *shlex.split(line)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def games(system: list[str], line: str, *more: str) -> list[str]:
    """The words of a match's PDN with its scores, but without its tags and times."""
    result = json.loads(run(system, f"eval --games 2 --pdn games.pdn --force --json {line}", *more))
    assert result["games"] == 2 and "forfeit" not in Path("games.pdn").read_text()
    return re.sub(r"\[.*\]|[\d.]+s}", "", Path("games.pdn").read_text()).split()


@on_both
def test_the_tutorial(system: list[str]) -> None:
    run(system, "train --variant english --generations 3")
    assert "<svg" in Path("runs/english/report.html").read_text()
    assert "best" in run(system, "rate runs/english --games 4")
    games(system, "runs/english@best alphabeta:4 --sims 20")
    assert "White plays" in run(system, "play --bot runs/english@best --level 3", typed="11-15\nhint\nquit\n")
    run(system, "export runs/english@best --out english.safetensors")
    games(system, "english.safetensors builtin --sims 20")
    assert "to generation 4" in run(system, "train --out runs/english --generations 4")


@on_both
def test_a_killed_run_ends_as_an_unbroken_one(system: list[str]) -> None:
    metrics = Path("killed/metrics.jsonl")
    with started(system, "train smoke --out killed --generations 100000") as trainer:
        while not metrics.exists() or metrics.read_text().count("\n") < 2:
            assert trainer.poll() is None
            time.sleep(0.01)
        assert "in use" in run(system, "train --out killed", status=2)
    goal = metrics.read_text().count("\n") + 2
    for name in "killed", "whole":
        run(system, f"train smoke --out {name} --generations {goal}")
        run(system, f"export {name} --out {name}.bot")
    assert Path("killed.bot").read_bytes() == Path("whole.bot").read_bytes()


@on_both
def test_an_exported_engine_in_a_folder_with_spaces_and_backslashes(system: list[str]) -> None:
    Path("my engines").mkdir()
    run(system, r"export builtin --format engine --out 'my engines\new one'")
    command = r"'my engines\new one\engine'" if system is WINDOWS else r"qemu-aarch64 'my engines\new one/engine'"
    assert len(games(system, "random --threads 1", f"hub:{command} hub,nodes=20")) > 50


@on_both
def test_dxp_in_both_roles(system: list[str]) -> None:
    for follower, initiator in (system, LINUX), (LINUX, system):
        with started(follower, "dxp --listen 0 --sims 20") as server:
            assert server.stdout
            assert len(games(initiator, f"builtin dxp:{server.stdout.readline().strip()} --sims 20")) > 50


@on_both
def test_serve(system: list[str]) -> None:
    with started(system, "serve builtin,endgames=0 --port 0 --no-open") as server:
        assert server.stdout
        url = server.stdout.readline().strip()
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        assert b"<html" in fetch(url).read()
        request = {"line": {"variant": 0, "start": "W:W28:B23", "moves": []}, "bot": {"index": 0}, "level": 10}
        assert json.load(fetch(f"{url}api/move", json.dumps(request).encode())) == {"move": "28x19x23"}


@pytest.mark.parametrize(
    "match",
    [
        "builtin builtin,search=alphabeta --sims 400",
        "builtin,variety=0.5 builtin,level=4 --variant english --sims 200",
        "builtin alphabeta:3 --variant frisian --sims 200",
    ],
)
def test_a_bot_plays_the_same_moves_everywhere(match: str) -> None:
    expected = games(LINUX, match)
    assert len(expected) > 50 and games(WINDOWS, match) == expected and games(ARM, match) == expected


def test_a_run_goes_from_each_system_to_the_others() -> None:
    for generation, system in enumerate([LINUX, WINDOWS, ARM, WINDOWS, LINUX, ARM, LINUX], 1):
        assert f"to generation {generation} " in run(system, f"train smoke --out run --generations {generation}")
    assert not Path("run/damaged").exists()
    run(LINUX, "verify run")


def test_an_experiment_from_windows_is_reported_here() -> None:
    terms = "seeds = [1]\nbudget.evaluations = 1\nrating = { games = 2, simulations = 2 }"
    Path("study.toml").write_text(f"preset = 'smoke'\n{terms}\ngrid.learner.reuse = [1, 2]")
    run(WINDOWS, "experiment study.toml")
    run(LINUX, "report runs/study")


def test_the_kernel_and_the_learner_run_on_neon() -> None:
    """qemu logs the instructions that it runs, under the name of their function."""
    tracing = [ARM[0], "-d", "in_asm", "-D", "trace", ARM[1]]
    run(tracing, "train --generations 1 --threads 1 --set selfplay.games=2 --set learner.batch_size=32")
    blocks = [block.partition("\n") for block in Path("trace").read_text().split("IN: ")]

    def is_neon(function: str, *vector_forms: str) -> bool:
        code = "".join(block[2] for block in blocks if re.search(function, block[0]))
        # The kernel's last softmax has three numbers, so only its 16-bit arithmetic must be free of scalars.
        scalar = r"\bldrsh\b" if "kernel" in function else r"\b(fmul|fmadd) +s\d"
        return all(re.search(form, code) for form in vector_forms) and not re.search(scalar, code)

    assert is_neon("kernel.*Evaluator8evaluate", r"\bmla +v\d+\.8h", r"\bsmax +v\d+\.8h", r"\bsmull2 +v\d+\.4s")
    for operation, instruction in ("3Bag", "fadd"), ("10PatternBag", "fmla"), ("5Terms", "fmla"):
        for function in f"{operation}.*5apply", f"OpsStep.*{operation}":
            assert is_neon(function, rf"\b{instruction} +v\d+\.4s"), function
    # This function mixes vectors with scalars, and shows that the check can fail.
    assert not is_neon("quantised.*4Head3new", r"\bfmul +v\d+\.4s")
