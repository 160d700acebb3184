"""Turn a call's arguments into batches of points."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pinn._errors import InputError

Array = NDArray[np.float64]
Shape = tuple[int, ...]
Index = tuple[int | slice, ...]

FLOAT = np.dtype("<f8")  # as the protocol has them


def numbers(name: str, value: ArrayLike) -> Array:
    """Return an argument as float64."""
    try:
        array = np.asarray(value)
        # NumPy would also convert text, dates and None, and drop an imaginary part.
        if array.dtype.kind in "fiubO" and value is not None:
            return array.astype(FLOAT, copy=False)
        cause = f"it holds {'None' if value is None else array.dtype.name}"
    except (TypeError, ValueError, OverflowError) as error:
        cause = str(error).rstrip(".")
    raise InputError(f"{name}: {cause}; give a real number, or an array of them")


def common_shape(arrays: Mapping[str, Array]) -> Shape:
    """Return the shape that the arrays broadcast to."""
    shapes = {array.shape for array in arrays.values() if array.ndim}
    if len(shapes) <= 1:
        return shapes.pop() if shapes else ()
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        given = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise InputError(
            f"the shapes of {given} do not broadcast together; for a grid, give each its own axis, as in [:, None]"
        ) from None


def spread(array: Array, shape: Shape) -> Array:
    """Return a view of the array with that shape, unless it is one value that every point shares."""
    return array if array.size == 1 or array.shape == shape else np.broadcast_to(array, shape)


def batches(shape: Shape, most: int) -> Iterator[Index]:
    """Cut a shape of one axis or more, in C order, into contiguous parts of no more than `most` points."""
    row = math.prod(shape[1:])
    if row > most:
        for i in range(shape[0]):
            for rest in batches(shape[1:], most):
                yield (i, *rest)
    else:
        rows = most // row
        for i in range(0, shape[0], rows):
            yield (slice(i, i + rows),)
