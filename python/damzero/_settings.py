"""Settings as `--set` takes them."""

import json
import os
from collections.abc import Iterator, Mapping

import numpy as np


def overrides(settings: Mapping[str, object], table: str = "") -> Iterator[str]:
    """Each setting as `--set` takes it. JSON writes numbers, text and lists as TOML does."""
    if not isinstance(settings, Mapping):
        raise TypeError(f"settings = {settings!r:.80} is not a dictionary such as {{'network.width': 256}}")
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from overrides(value, f"{table}{key}.")
        else:
            yield f"{table}{key}={json.dumps(value, default=_plain, ensure_ascii=False)}"


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{value!r:.80} cannot be a setting: use a number, text, a boolean or a list")
