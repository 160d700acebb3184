"""Write Python values as those of a problem file."""

import json
import os
from collections.abc import Iterator, Mapping

import numpy as np

from pinn._errors import InputError


def flags(settings: Mapping[str, object]) -> Iterator[str]:
    """Yield a --set flag for each setting."""
    for key, value in settings.items():
        yield f"--set={key}={_toml(key, value)}"


def _toml(key: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)  # TOML shares JSON's escapes, except for surrogate pairs
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(_toml(key, item) for item in value) + "]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key, name)} = {_toml(key, item)}" for name, item in value.items()) + "}"
    raise InputError(f"{key}: a problem file cannot hold {value!r}; give a number, a string, a list or a dict")
