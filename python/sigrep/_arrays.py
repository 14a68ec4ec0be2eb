"""Types of arguments, and their conversion to the arrays that python/src/arrays.cpp reads."""

from collections.abc import Sequence, Sized
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import InvalidInput

Array: TypeAlias = NDArray[Any]
"""An array of float32 or float64."""

Paths: TypeAlias = ArrayLike | Sequence[ArrayLike]
"""An array of shape (..., points, channels), or a list of paths of any lengths."""

PerPoint: TypeAlias = Any
"""An array of shape (..., points, columns) if the paths were an array, and else a list."""


def as_floats(value: object, name: str, dtype: DTypeLike | None = None) -> Array:
    """An array in C order. By default float32 stays, and all else becomes float64."""
    if type(value) is not np.ndarray and hasattr(value, "filled") and hasattr(value, "mask"):
        value = np.ma.filled(np.ma.asarray(value, np.float64), np.nan)
    try:
        array = np.asarray(value)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got {array.dtype}")
        if dtype is None:
            dtype = np.float32 if array.dtype.type is np.float32 else np.float64
        array = np.asarray(array, dtype, order="C")
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"{name}: expected an array of real numbers: {error}") from error
    return array if array.flags.aligned else array.copy()


def as_rows(value: object, name: str, dtype: DTypeLike) -> Array:
    """The same with at least one axis."""
    return np.atleast_1d(as_floats(value, name, dtype))


def is_path_list(value: Any) -> bool:
    """Whether this is a list, a tuple or a one-dimensional array whose items are matrices."""
    objects = getattr(value, "ndim", 0) == 1 and getattr(value, "dtype", None) == np.dtype(object)
    first = next(iter(value), None) if objects or isinstance(value, list | tuple) else None
    return first is not None and as_floats(first, "path 0").ndim == 2


def as_paths(value: Any, name: str = "x") -> Array | list[Array]:
    """An array with at least two axes, or a new list of matrices of one dtype and width."""
    if not is_path_list(value):
        if (
            isinstance(value, list | tuple)
            and len({len(row) for row in value if isinstance(row, Sized)}) > 1
        ):
            raise InvalidInput(
                f"{name}: its rows differ in length; paths of one channel are path[:, None] each"
            )
        array = as_floats(value, name)
        if array.ndim < 2:
            raise InvalidInput(
                f"{name}: expected the shape (..., points, channels) or a list of paths, got the "
                f"shape {array.shape}; a path of one channel is {name}[:, None]"
            )
        return array
    paths = [as_floats(path, f"{name}, path {index}") for index, path in enumerate(value)]
    for index, path in enumerate(paths):
        if path.ndim != 2 or path.shape[1] != paths[0].shape[1]:
            raise InvalidInput(
                f"{name}, path {index}: expected the shape (points, {paths[0].shape[1]}), "
                f"got {path.shape}"
            )
    if any(path.dtype != paths[0].dtype for path in paths):
        return [np.asarray(path, np.float64) for path in paths]
    return paths


def checked_seed(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or not 0 <= int(seed) < 2**64:
        raise InvalidInput(f"seed: expected an integer from 0 to 2**64 - 1, got {seed!r}")
    return int(seed)


def split(rows: Array, counts: list[int]) -> list[Array]:
    """Views of consecutive rows."""
    return np.split(rows, np.cumsum(counts[:-1], dtype=np.intp))


def joined(parts: Any, name: str, counts: list[int]) -> Array:
    """The way back."""
    matrices = [np.atleast_2d(as_floats(part, name)) for part in parts]
    if [len(matrix) for matrix in matrices] != counts:
        raise InvalidInput(f"{name}: expected one array for each path, of the lengths {counts}")
    return np.concatenate(matrices)


def time_columns(x: Paths, times: Any) -> tuple[Array | list[Array], Array | list[Array]]:
    """The paths, and their times laid out like paths of one channel."""
    paths = as_paths(x)
    if isinstance(paths, list):
        return paths, [as_floats(own, "times", np.float64)[..., None] for own in times]
    columns = as_floats(times, "times", np.float64)[..., None]
    if columns.ndim == 2:
        columns = np.broadcast_to(columns, (*paths.shape[:-2], *columns.shape))
    return paths, columns
