"""Signatures of parts of paths. A result has a row for each window, before its last axis."""

import sys

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Paths, PerPoint, time_columns
from ._errors import InvalidInput
from ._signatures import _native


def prefix_signatures(x: Paths, depth: int, threads: int = 0) -> PerPoint:
    """For each point, the signature of the path up to it. The first row is zero."""
    return sliding_signatures(x, depth, sys.maxsize, threads)


def prefix_signatures_backward(
    x: Paths, depth: int, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * prefix_signatures(x, depth))`, shaped like `x`."""
    return sliding_signatures_backward(x, depth, sys.maxsize, cotangent, threads)


def sliding_signatures(x: Paths, depth: int, points: int, threads: int = 0) -> PerPoint:
    """For each point, the signature of the `points` points that end there, or of all so far."""
    return _native.sliding_signatures(x, depth, points, threads)


def sliding_signatures_backward(
    x: Paths, depth: int, points: int, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * sliding_signatures(x, depth, points))`, shaped like `x`."""
    return _native.sliding_signatures_backward(x, depth, points, cotangent, threads)


def timed_signatures(x: Paths, depth: int, times: Paths, duration: float) -> PerPoint:
    """For each point, the signature of the points within `duration` up to it.

    `times` is as in `add_time`. They choose the window, and are no channel of the signature.
    """
    paths, columns = time_columns(x, times)
    return _native.timed_signatures(paths, depth, columns, duration)


def strided_signatures(
    x: Paths, depth: int, points: int, stride: int, threads: int = 0
) -> PerPoint:
    """The signatures of the whole windows of `points` points that start at 0, `stride` and so on."""
    return _native.interval_signatures(x, depth, (points, stride), threads)


def strided_signatures_backward(
    x: Paths, depth: int, points: int, stride: int, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * strided_signatures(x, ...))`, shaped like `x`."""
    return _native.interval_signatures_backward(x, depth, (points, stride), cotangent, threads)


def _firsts_and_lasts(intervals: ArrayLike) -> list[list[int]]:
    pairs = np.asarray(intervals)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InvalidInput(
            f"intervals: expected integers of shape (count, 2), got {pairs.dtype} {pairs.shape}"
        )
    return pairs.T.tolist()


def interval_signatures(x: Paths, depth: int, intervals: ArrayLike, threads: int = 0) -> Array:
    """The signature of each path over each interval (first, last), which includes both points."""
    return _native.interval_signatures(x, depth, _firsts_and_lasts(intervals), threads)


def interval_signatures_backward(
    x: Paths, depth: int, intervals: ArrayLike, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * interval_signatures(x, ...))`, shaped like `x`."""
    rule = _firsts_and_lasts(intervals)
    return _native.interval_signatures_backward(x, depth, rule, cotangent, threads)


def dyadic_signatures(x: Paths, depth: int, levels: int, threads: int = 0) -> Array:
    """The signatures of each path, its halves, its quarters and so on: 2**levels - 1 rows."""
    return _native.dyadic_signatures(x, depth, levels, threads)


def dyadic_signatures_backward(
    x: Paths, depth: int, levels: int, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * dyadic_signatures(x, depth, levels))`, shaped like `x`."""
    return _native.interval_signatures_backward(x, depth, levels, cotangent, threads)
