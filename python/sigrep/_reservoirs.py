"""Randomized signatures and sketches: as many features as you choose, in any dimension."""

from typing import ClassVar, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._arrays import Array, Paths, PerPoint, as_rows, checked_seed
from ._errors import InvalidInput
from ._signatures import _native
from ._streams import Encoder

Activation: TypeAlias = Literal["tanh", "sigmoid", "identity"]
Method: TypeAlias = Literal["euler", "heun", "rk4"]


def fit_scales(x: Paths) -> Array:
    """A factor for each channel that brings paths in any units to the size that reservoirs want."""
    return _native.fit_scales(x)


def _is_float(dtype: DTypeLike) -> bool:
    if np.dtype(dtype) not in (np.float32, np.float64):
        raise InvalidInput(f"dtype: expected float32 or float64, got {np.dtype(dtype)}")
    return np.dtype(dtype) == np.float32


class Reservoir(Encoder):
    """An encoder with drawn matrices, which also runs batches. Results have its own dtype.

    It sees steps only, and wants paths of size about one: much larger steps saturate it without an
    error. So set `scales = fit_scales(x)`, and add a basepoint if a path's level matters.
    """

    @property
    def scales(self) -> Array:
        """The factor on each channel's steps. They start at one; setting them resets the stream."""
        scales = self._native.scales()
        scales.flags.writeable = False  # it is a copy
        return scales

    @scales.setter
    def scales(self, scales: ArrayLike) -> None:
        self._native.set_scales(as_rows(scales, "scales", np.float64).ravel())

    def final_states(self, x: Paths, threads: int = 0) -> Array:
        """The features of each whole path. The points that were pushed do not count."""
        return self._native.states(x, False, threads)

    def prefix_states(self, x: Paths, threads: int = 0) -> PerPoint:
        """The features at each point of each path."""
        return self._native.states(x, True, threads)

    def final_states_backward(self, x: Paths, cotangent: Paths, threads: int = 0) -> PerPoint:
        """The gradient of `sum(cotangent * final_states(x))`, shaped like `x`."""
        return self._native.gradient(x, cotangent, False, threads)

    def prefix_states_backward(self, x: Paths, cotangent: Paths, threads: int = 0) -> PerPoint:
        """The gradient of `sum(cotangent * prefix_states(x))`, shaped like `x`."""
        return self._native.gradient(x, cotangent, True, threads)


class RandomizedSignature(Reservoir):
    """The solution in R^size of dX = sum_i activation(A_i X + b_i) du^i, with dense random A_i.

    `seed` draws the A_i, the b_i and X_0, as in C++, and the three scales multiply them. The
    methods "heun" and "rk4" tend to the Stratonovich solution, and "euler" to Ito's. Raise
    `substeps` for long steps or very rough paths. A state beyond `limit` raises Divergence.
    """

    _maker: ClassVar[str] = "dense_reservoir"

    def __init__(
        self,
        channels: int,
        size: int,
        *,
        activation: Activation = "tanh",
        seed: int = 0,
        weight_scale: float = 1.0,
        bias_scale: float = 1.0,
        start_scale: float = 1.0,
        method: Method = "heun",
        substeps: int = 1,
        limit: float = 1e12,
        dtype: DTypeLike = np.float64,
    ) -> None:
        draw = activation, checked_seed(seed), weight_scale, bias_scale, start_scale
        solver = method, substeps, limit
        super().__init__(self._maker, channels, size, *draw, *solver, _is_float(dtype))


class ShiftReservoir(RandomizedSignature):
    """A RandomizedSignature with (A_i x)[a] = +-x[a - 1], whose cost is linear in its size."""

    _maker = "shift_reservoir"


class SignatureSketch(Reservoir):
    """A random linear map of the signature up to `depth`, which never forms that tensor.

    Inner products of its features are unbiased for those of signatures with their level 0. `size`
    is a multiple of 4.
    """

    def __init__(
        self, channels: int, size: int, depth: int, *, seed: int = 0, dtype: DTypeLike = np.float64
    ) -> None:
        super().__init__("sketch", channels, size, depth, checked_seed(seed), _is_float(dtype))
