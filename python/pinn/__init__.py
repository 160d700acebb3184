"""Train and evaluate solutions of the pinn PDE solver with NumPy arrays.

    run = pinn.train("family.toml", {"train.tolerance": 1e-4})   # or pinn.load("runs/family")
    run(x=numpy.linspace(0, 1, 101), a=0.03, v=0.5, t=1)

The work is done by the pinn program on the path, or the one that the environment variable PINN names.
"""

from pinn._errors import AccuracyWarning, Error, InputError
from pinn._run import Run, load
from pinn._train import train

__all__ = ["AccuracyWarning", "Error", "InputError", "Run", "load", "train"]
