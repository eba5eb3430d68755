"""A model of your own, for the trainer."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO, SupportsFloat

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Floats, chances, floats
from ._native import Rules
from ._rows import Batch

# A run's files may have up to 2**30 bytes.
_MAX_STATE_BYTES = 10**9
_PROBE_ROWS = 16
# Weights that were saved in half precision may change an answer by this much.
_ROUNDING = 0.05
_CLASSES: dict[str, type["Model"]] = {}


class Model(ABC):
    """Subclass this, and `train(model=Mine)` or the setting `network.kind = "python:Mine"` trains it as one of ours.

    Checkpoints hold the class's name and what `save` writes, and play in any program that has defined the class. Stored
    games count for that name, so give changed code a new one. damzero makes an instance for the learner and one for each
    checkpoint, and calls them all on the thread that called it. Whatever they raise is passed on.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _CLASSES[cls.__name__] = cls

    def __init__(self, rules: Rules, config: dict[str, Any]) -> None:
        """`config` has the run's "seed", and its tables "network", "selfplay", "learner" and "play"."""
        self.rules, self.config = rules, config

    @abstractmethod
    def evaluate(self, observations: Floats) -> tuple[ArrayLike, ArrayLike]:
        """The chances of a win, a draw and a loss, (batch, 3), and the logits, (batch, actions), as for an `Agent`."""

    @abstractmethod
    def learn(self, batch: Batch, learning_rate: float) -> Mapping[str, SupportsFloat] | None:
        """Takes one step. It may return metrics of its own, whose means the run keeps under "model"."""

    @abstractmethod
    def save(self, file: BinaryIO) -> None:
        """Writes all that it needs to play and to go on learning, such as its weights and its optimiser's moments."""

    @abstractmethod
    def load(self, file: BinaryIO) -> None:
        """Reads what `save` wrote."""


class CheckedFunction:
    """What the native module calls in place of the user's function."""

    def __init__(self, function: Callable[[Floats], tuple[ArrayLike, ArrayLike]], rules: Rules) -> None:
        self._function, self.rules = function, rules

    def evaluate(self, observations: Floats) -> tuple[Floats, Floats, Floats]:
        """The values, the chances of a draw and the logits."""
        batch, outputs = len(observations), self._function(observations)
        if not isinstance(outputs, tuple | list) or len(outputs) != 2:
            raise TypeError(f"the model must return a pair (values, logits), not {outputs!r:.80}")
        values = np.asarray(outputs[0])
        logits = floats("the model's logits", outputs[1], (batch, self.rules.num_actions))
        if values.shape == (batch, 3):
            wdl = chances("the model's chances", values, batch)
            return wdl[:, 0] - wdl[:, 2], wdl[:, 1], logits
        values = values[:, 0] if values.shape == (batch, 1) else values
        return floats("the model's values", values, (batch,)), np.zeros(batch, np.float32), logits


class CheckedModel(CheckedFunction):
    """Likewise for a `Model`."""

    def __init__(self, name: str, rules: Rules, config: str, state: bytes | None) -> None:
        if name not in _CLASSES:
            raise ValueError(f"python:{name} is not defined: define or import `class {name}(damzero.Model)` first")
        self._name, self._config = name, config
        self._model = _CLASSES[name](rules, json.loads(config))
        super().__init__(self._model.evaluate, rules)
        self._probe: tuple[Floats, Floats] | None = None
        self._saves = 0
        if state is not None:
            self._load(state)

    def _load(self, state: bytes) -> None:
        try:
            self._model.load(io.BytesIO(state))
        except Exception as error:
            error.add_note(f"{self._name} cannot load the state that it saved. If its code has changed, undo that.")
            raise

    def _answers(self, observations: Floats) -> Floats:
        return np.column_stack(self.evaluate(observations.copy()))

    def learn(self, rows: _native.Replay, learning_rate: float) -> dict[str, float]:
        if self._probe is None:
            observations = Batch(rows).observations[:_PROBE_ROWS]
            self._probe = observations, self._answers(observations)
        metrics = self._model.learn(Batch(rows), learning_rate)
        try:
            return {} if metrics is None else {str(name): float(value) for name, value in metrics.items()}
        except (AttributeError, TypeError, ValueError):
            raise TypeError(f"learn must return None or numbers, as in {{'loss': 0.5}}, not {metrics!r:.80}") from None

    def save(self) -> bytes:
        self._model.save(file := _StateFile())
        if not 0 < len(state := file.getvalue()) <= _MAX_STATE_BYTES:
            raise ValueError(f"save wrote {len(state)} bytes to its file: write 1 to {_MAX_STATE_BYTES}")
        self._saves += 1
        # Only the first, second, fourth save and so on pay for another instance.
        if self._probe is not None and self._saves.bit_count() == 1:
            self._check_checkpoint(state, *self._probe)
        return state

    def _check_checkpoint(self, state: bytes, observations: Floats, first: Floats) -> None:
        """Otherwise a run would go on without a word, although its games were not those of what it has learned."""
        own = self._answers(observations)
        if np.array_equal(own, first) or not np.allclose(own, self._answers(observations), atol=_ROUNDING / 10):
            return  # It has not changed, or it answers by chance.
        twin = CheckedModel(self._name, self.rules, self._config, None)
        if np.array_equal(twin._answers(observations), self._answers(observations)):
            raise ValueError(f"the instances of {self._name} share their weights: make them in its __init__")
        twin._load(state)
        if not np.allclose(twin._answers(observations), own, _ROUNDING, _ROUNDING):
            raise ValueError(f"{self._name} answers differently after load: save and load all that evaluate uses")


class _StateFile(io.BytesIO):
    def close(self) -> None:
        """A wrapper for text or compression closes the file that it was given."""


def setting(model: type[Model]) -> str:
    """The setting that names this class, which wins over any other of its name."""
    if not isinstance(model, type) or not issubclass(model, Model):
        raise TypeError(f"model = {model!r:.80}: give a subclass of damzero.Model, and not an instance")
    _CLASSES[model.__name__] = model
    return f'network.kind="python:{model.__name__}"'
