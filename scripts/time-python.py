#!/usr/bin/env python3
"""Time calls from Python, and large ones beside `pinn eval` on the same grid. Leave the machine idle.

    scripts/time-python.py [EXAMPLE...]

It needs the package of python/ installed, and pinn on the path or in PINN.
"""

import functools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import pinn

CONFIGS = Path(__file__).resolve().parents[1] / "configs"
EXAMPLES = ["heat2d", "burgers", "black-scholes", "family", "heat10d"]
SMALL = [1, 10, 100, 1000]
LARGE = [1_000_000, 10_000_000]


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """Time the work, after once that is not counted."""
    seconds = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def along_first_input(run: pinn.Run, points: int) -> Callable[[], object]:
    """Return a call that varies the first input, with the others at the middle of their ranges."""
    first = next(iter(run.inputs))
    inputs = {name: (low + high) / 2 for name, (low, high) in run.inputs.items()}
    return functools.partial(run, {**inputs, first: np.linspace(*run.inputs[first], points)})


def by_eval(run: pinn.Run, points: int, out: Path) -> Callable[[], object]:
    """Return the command that writes the same values."""
    held = [f"--at={name}={(low + high) / 2}" for name, (low, high) in list(run.inputs.items())[1:]]
    command = [os.environ.get("PINN", "pinn"), "eval", f"--checkpoint={run.path}", f"--grid={points}", f"--out={out}"]
    return functools.partial(subprocess.run, command + held, check=True)


def row(example: str, folder: Path) -> list[str]:
    run = pinn.train(CONFIGS / f"{example}.toml", out=folder)
    cells = [example, f"{1e3 * median_seconds(lambda: pinn.load(folder), 5):.1f}"]
    cells += [f"{1e3 * median_seconds(along_first_input(run, n), 2000):.3f}" for n in SMALL]
    for n in LARGE:
        calls = along_first_input(run, n), by_eval(run, n, folder / "grid.npz")
        cells.append(" / ".join(f"{1e3 * median_seconds(call, 3):.0f}" for call in calls))
    return cells


def main() -> None:
    headings = ["milliseconds", "load", *[f"call of {n:,}" for n in SMALL], *[f"{n:,}: Python / eval" for n in LARGE]]
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for example in sys.argv[1:] or EXAMPLES:
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join(row(example, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main()
