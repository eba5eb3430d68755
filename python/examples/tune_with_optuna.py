"""Tunes two training settings with Optuna, and prunes trials that fall behind.

    pip install optuna
    python tune_with_optuna.py --variant english --trials 20 --seconds 20

The same command resumes the study. Each trial is an ordinary run in the study's directory.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import TrialState

import damzero


def objective(trial: optuna.Trial, variant: str, seconds: float, out: Path) -> float:
    settings = {
        "learner.learning_rate": trial.suggest_float("learning_rate", 1e-4, 1e-1, log=True),
        "learner.reuse": trial.suggest_float("reuse", 0.5, 16, log=True),
        # CPU time charges a trial for what its settings cost.
        "budget.cpu_time": seconds,
        "rating.share": 0,
        "rating.exam": True,
    }
    reported = 0

    def report(metrics: dict[str, Any]) -> None:
        """Trials are compared after each tenth of their time."""
        nonlocal reported
        step = int(10 * metrics["cpu_s"] / seconds)
        if step > reported:
            reported = step
            trial.report(-metrics["exam_error"], step)
            if trial.should_prune():
                raise optuna.TrialPruned

    try:
        with warnings.catch_warnings(action="error", category=damzero.TrainingWarning):
            run = damzero.train(
                variant=variant, out=out / f"trial-{trial.number}", settings=settings, on_generation=report
            )
    except damzero.TrainingWarning as warning:
        raise optuna.TrialPruned(str(warning)) from None
    # The exam only prunes. Games decide among the trials that are left.
    return damzero.evaluate(run, "alphabeta:4", games=400, simulations=16).score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--variant", default="english")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=20, help="of CPU time for each trial")
    parser.add_argument("--out", type=Path, default=Path("study"))
    arguments = parser.parse_args()

    arguments.out.mkdir(parents=True, exist_ok=True)
    study = optuna.create_study(
        study_name=arguments.variant,
        storage=f"sqlite:///{arguments.out / 'optuna.db'}",
        load_if_exists=True,
        direction="maximize",
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
    )
    # A resumed study must not draw its first trials again.
    study.sampler = optuna.samplers.TPESampler(seed=len(study.trials))
    finished = study.get_trials(states=[TrialState.COMPLETE, TrialState.PRUNED])
    study.optimize(
        lambda trial: objective(trial, arguments.variant, arguments.seconds, arguments.out),
        n_trials=max(0, arguments.trials - len(finished)),
    )
    pruned = study.get_trials(states=[TrialState.PRUNED])
    print(f"{len(pruned)} of {len(study.trials)} trials were pruned")
    if study.get_trials(states=[TrialState.COMPLETE]):
        print(f"the best is trial {study.best_trial.number}, which scores {study.best_value:.1%}: {study.best_params}")


if __name__ == "__main__":
    main()
