"""The examples, and datasets, with the real PyTorch, Optuna and pandas."""

import os
import re
import tempfile
from pathlib import Path

from conftest import CHECKOUT, output

import damzero


def python(*arguments):
    """Runs the examples' own Python, which borrows only damzero from this one."""
    interpreter = Path(os.environ["DAMZERO_CLIENTS"], "examples/bin/python")
    with tempfile.TemporaryDirectory() as borrowed:
        Path(borrowed, "damzero").symlink_to(Path(damzero.__file__).parent)
        return output(interpreter, *arguments, env={**os.environ, "PYTHONPATH": borrowed, "OMP_NUM_THREADS": "1"})


def test_a_pytorch_model_learns_and_resumes_to_the_same_result():
    example = CHECKOUT / "python/examples/own_model.py"
    result = python(example, 12)
    lines = damzero.Run(Path("runs/mlp").rename("whole")).metrics()
    python(example, 11)
    assert python(example, 12) == result and damzero.Run("runs/mlp").metrics()[-1]["model"] == lines[-1]["model"]
    losses = [line["value_loss"] + line["model"]["length_loss"] for line in lines]
    assert min(losses[-4:]) < losses[0] - 0.1


def test_optuna_prunes_and_resumes():
    example = [CHECKOUT / "python/examples/tune_with_optuna.py", "--seconds", 1.5, "--trials"]
    python(*example, 3)
    pruned, trials, score = re.search(
        r"(\d+) of (\d+) trials.*scores ([\d.]+)%", python(*example, 9), re.DOTALL
    ).groups()
    assert 1 <= int(pruned) <= 7 and trials == "9" and float(score) > 0
    assert damzero.Run("study/trial-8").metrics()[0]["exam_error"] <= 1


def test_pandas_reads_a_dataset_and_writes_one_that_trains(run):
    count = run.save_dataset("rows.csv")
    script = """
import pandas
rows = pandas.read_csv("rows.csv")
print(len(rows), *(rows[name].dtype.kind for name in ["game", "ply", "search_value", "result"]))
rows["moves"] = rows.moves.str.split()
rows["policy"] = rows.policy.map(lambda text: [float(share) for share in text.split()])
rows[rows.ply > 4].sample(frac=1, random_state=1).to_csv("edited.csv")
"""
    assert python("-c", script).split() == [str(count), "i", "i", "f", "i"]
    last = damzero.train("smoke", variant="english", data="edited.csv", time="1h").metrics()[-1]
    assert last["is_lesson"] and last["held_out_value_loss"] < 1.09
