"""Operations on arrays of signatures, of shape (..., coefficients). Results are in float64."""

from numpy.typing import ArrayLike

from ._arrays import Array
from ._signatures import Basis, _native


def combine_signatures(
    a: ArrayLike, b: ArrayLike, channels: int, depth: int, threads: int = 0
) -> Array:
    """The signature of a path that runs like that of `a` and then like that of `b`."""
    return _native.combine_signatures(a, b, channels, depth, threads)


def combine_signatures_backward(
    a: ArrayLike, b: ArrayLike, channels: int, depth: int, cotangent: ArrayLike, threads: int = 0
) -> tuple[Array, Array]:
    """The gradients of `sum(cotangent * combine_signatures(a, b, ...))` by `a` and by `b`."""
    return _native.combine_signatures_backward(a, b, channels, depth, cotangent, threads)


def to_log_signature(
    signature: ArrayLike, channels: int, depth: int, basis: Basis = "lyndon_brackets"
) -> Array:
    """The log-signature that belongs to each signature."""
    return _native.to_log_signature(signature, channels, depth, basis)


def to_signature(
    log_signature: ArrayLike, channels: int, depth: int, basis: Basis = "lyndon_brackets"
) -> Array:
    """The signature that belongs to each log-signature."""
    return _native.to_signature(log_signature, channels, depth, basis)


def invert_signature(signature: ArrayLike, channels: int, depth: int) -> Array:
    """A path of `depth` steps from the origin for each signature, by insertion.

    A line is exact, and other paths come closer as the depth grows.
    """
    return _native.invert_signature(signature, channels, depth)
