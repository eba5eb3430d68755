"""A run's event files, read by the real TensorBoard."""

import json
import random
import shutil
import subprocess
import time

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

TINY = ["train", "smoke", "--out", "run", "--set", "selfplay.games=4"]


def accumulator(run):
    # Purging would hide a doubled step.
    return EventAccumulator(str(run / "tensorboard"), size_guidance={"scalars": 0}, purge_orphaned_data=False)


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def assert_matches_metrics(run, generations, events=None):
    events, lines = (events or accumulator(run)).Reload(), metrics(run)
    assert [line["generation"] for line in lines] == list(range(1, generations + 1))
    assert [path.name for path in (run / "tensorboard").iterdir()] == ["events.out.tfevents.damzero"]
    tags = [tag for tag in events.Tags()["scalars"] if not tag.startswith("strength/")]
    assert {"learner/policy_loss", "learner/value_loss", "selfplay/draw_rate", "speed/evaluations_per_s"} <= set(tags)
    for tag in tags:
        # A generation without a whole game has no figures for those.
        key = tag.split("/")[1]
        scalars, having = events.Scalars(tag), [line for line in lines if key in line]
        assert [scalar.step for scalar in scalars] == [line["generation"] for line in having], tag
        assert [scalar.value for scalar in scalars] == pytest.approx([line[key] for line in having]), tag
    assert len(events.Scalars("learner/policy_loss")) == generations
    return events


def test_events_hold_the_metrics_and_the_ratings(damzero, tmp_path):
    damzero("train", "smoke", "--out", "run", "--generations", 6)
    events, lines = assert_matches_metrics(tmp_path / "run", 6), metrics(tmp_path / "run")
    assert events.file_version == 2

    rated = [line for line in lines if "elo" in line]
    assert rated
    for tag, key in [("strength/elo", "value"), ("strength/elo_low", "low"), ("strength/elo_high", "high")]:
        scalars = events.Scalars(tag) if tag in events.Tags()["scalars"] else []
        known = {line["generation"]: line["elo"][key] for line in rated if line["elo"][key] is not None}
        assert {scalar.step: scalar.value for scalar in scalars} == pytest.approx(known)

    start = events.FirstEventTimestamp()
    times = [scalar.wall_time - start for scalar in events.Scalars("learner/value_loss")]
    assert times == pytest.approx([line["elapsed_s"] for line in lines], abs=1e-3)


def test_kills_lose_and_double_no_step_even_for_a_reader_that_keeps_watching(binary, damzero, tmp_path):
    run, dice = tmp_path / "run", random.Random(1)
    damzero(*TINY, "--generations", 1)
    watcher = accumulator(run).Reload()
    for _ in range(12):
        with subprocess.Popen([binary, *TINY, "--time", "5m"], cwd=tmp_path, stderr=subprocess.PIPE) as child:
            assert any(b"evals/s" in line for line in child.stderr)
            time.sleep(dice.uniform(0, 0.1))
            child.kill()
        watcher.Reload()
    total = (run / "metrics.jsonl").read_text().count("\n") + 2
    damzero(*TINY, "--generations", total)
    assert_matches_metrics(run, total)
    assert_matches_metrics(run, total, watcher)


@pytest.mark.parametrize("damage", ["cut short", "changed", "deleted", "ahead of the run"])
def test_resuming_mends_the_file(damage, damzero, tmp_path):
    run = tmp_path / "run"
    damzero(*TINY, "--generations", 3)
    file = run / "tensorboard" / "events.out.tfevents.damzero"
    if damage == "cut short":
        file.write_bytes(file.read_bytes()[:-1000])
    elif damage == "changed":
        file.write_bytes(file.read_bytes().replace(b"draw_rate", b"DRAW_RATE", 1))
    elif damage == "deleted":
        shutil.rmtree(file.parent)
    else:
        max((run / "state").iterdir()).write_bytes(b"")
    damzero(*TINY, "--generations", 5)
    assert_matches_metrics(run, 5)
