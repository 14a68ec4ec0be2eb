"""Signature kernels, and the statistics of two sets of paths that rest on them."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, Paths, PerPoint, as_floats, as_paths, checked_seed
from ._errors import InvalidInput
from ._signatures import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack

StaticKernel: TypeAlias = Literal["linear", "gaussian", "matern", "matern12", "matern52"]
_Batch: TypeAlias = Array | list[Array]


class KernelOptions(TypedDict, total=False):
    """The keywords that all kernel functions take.

    tolerance: bounds the error over sqrt(k(x, x) k(y, y)); by default 1e-6, or 1e-4 for float32.
    static_kernel: what compares two points: "linear" (the default), "gaussian", which is
        exp(-|a - b|^2 / 2), or "matern", "matern12" and "matern52", of smoothness 3/2, 1/2 and 5/2.
    scale: a factor on the paths, or one for each channel. By default kernels and Gram matrices take
        1, and the statistics take `fit_kernel_scale`.
    normalise: divides k(x, y) by sqrt(k(x, x) k(y, y)).
    depth: truncates the signatures at this level.
    threads: 0, the default, takes all cores.
    """

    tolerance: float | None
    static_kernel: StaticKernel
    scale: ArrayLike | None
    normalise: bool
    depth: int | None
    threads: int


class TwoSampleTest(NamedTuple):
    """The squared MMD, its p-value, its value under each relabelling, and the channels' factors."""

    statistic: float
    p_value: float
    permuted: Array
    scale: Array


def _kernel(
    tolerance: float | None = None,
    static_kernel: StaticKernel = "linear",
    scale: ArrayLike | None = None,
    normalise: bool = False,
    depth: int | None = None,
    threads: int = 0,
    **unknown: object,
) -> Any:
    if unknown:
        raise TypeError(
            f"expected options from {list(KernelOptions.__annotations__)}, got {list(unknown)}"
        )
    factors = [] if scale is None else as_floats(scale, "scale").ravel().tolist()
    if scale is not None and not factors:
        raise InvalidInput("scale: expected one factor, or one for each channel, got none")
    return _native.Kernel(tolerance, static_kernel, factors, bool(normalise), depth, threads)


def _pair(x: Paths, y: Paths | None) -> tuple[_Batch, _Batch]:
    """Both in one dtype. Without `y` they are the same."""
    first = as_paths(x)
    second = first if y is None else as_paths(y, "y")
    dtypes = {(one[0] if isinstance(one, list) else one).dtype for one in (first, second)}
    return (first, second) if len(dtypes) == 1 else (_widened(first), _widened(second))


def _sets(x: Paths, y: Paths) -> tuple[_Batch, _Batch]:
    xs, ys = _pair(x, y)
    if not _axes(xs):
        raise InvalidInput(
            f"x: expected at least two paths, got one of the shape {np.shape(xs)}; "
            "series of one channel are x[..., None]"
        )
    return xs, ys


def _widened(paths: _Batch) -> _Batch:
    if isinstance(paths, list):
        return [np.asarray(path, np.float64) for path in paths]
    return np.asarray(paths, np.float64)


def _axes(paths: _Batch) -> tuple[int, ...]:
    return (len(paths),) if isinstance(paths, list) else paths.shape[:-2]


def _matched(x: Paths, y: Paths) -> tuple[_Batch, _Batch]:
    xs, ys = _pair(x, y)
    if _axes(xs) != _axes(ys):
        raise InvalidInput(
            f"y: expected the leading axes {_axes(xs)} of x, got {_axes(ys)}; gram takes all pairs"
        )
    return xs, ys


def _matrix(cotangent: ArrayLike, rows: tuple[int, ...], columns: tuple[int, ...]) -> Array:
    weights = as_floats(cotangent, "cotangent")
    if weights.shape != rows + columns:
        raise InvalidInput(f"cotangent: expected the shape {rows + columns}, got {weights.shape}")
    return weights.reshape(math.prod(rows), math.prod(columns))


def signature_kernel(x: Paths, y: Paths, **options: Unpack[KernelOptions]) -> Any:
    """The inner product of the whole signatures of each path of `x` and its partner in `y`.

    The result has their leading axes, so it is a number for two single paths. See KernelOptions.
    """
    xs, ys = _matched(x, y)
    return _kernel(**options).values(xs, ys, True).reshape(_axes(xs))[()]


def signature_kernel_backward(
    x: Paths, y: Paths, cotangent: ArrayLike, **options: Unpack[KernelOptions]
) -> tuple[PerPoint, PerPoint]:
    """The gradients of `sum(cotangent * signature_kernel(x, y))`, shaped like `x` and `y`."""
    xs, ys = _matched(x, y)
    return _kernel(**options).gradients(xs, ys, True, _matrix(cotangent, _axes(xs), ()))


def gram(x: Paths, y: Paths | None = None, **options: Unpack[KernelOptions]) -> Array:
    """The signature kernel of each path of `x` with each of `y`; see KernelOptions.

    The result has the leading axes of `x` and then those of `y`. Without `y` it is that of `x` with
    itself, which is exactly symmetric and costs half.
    """
    xs, ys = _pair(x, y)
    return _kernel(**options).values(xs, ys, False).reshape(_axes(xs) + _axes(ys))


def gram_backward(
    x: Paths, y: Paths | None, cotangent: ArrayLike, **options: Unpack[KernelOptions]
) -> Any:
    """The gradients of `sum(cotangent * gram(x, y))` by `x` and `y`; if that is None, by `x` alone."""
    xs, ys = _pair(x, y)
    weights = _matrix(cotangent, _axes(xs), _axes(ys))
    if y is None:
        return _kernel(**options).symmetric_gradient(xs, weights)
    return _kernel(**options).gradients(xs, ys, False, weights)


def fit_kernel_scale(
    x: Paths,
    *,
    mean_square: float = 1000,
    static_kernel: StaticKernel = "linear",
    depth: int | None = None,
    threads: int = 0,
) -> Array:
    """A factor for each channel, for the option `scale`, that makes results independent of units.

    It keeps the mean of k(x, x) within `mean_square`. The default suits the statistics, and 8 suits
    ridge regression.
    """
    kernel = _kernel(static_kernel=static_kernel, depth=depth, threads=threads)
    return kernel.fitted_scale(x, mean_square)


def mmd(x: Paths, y: Paths, **options: Unpack[KernelOptions]) -> float:
    """The unbiased squared maximum mean discrepancy of two sets of paths. It can be negative.

    Unless a `scale` is given it is fitted to `y`, which should be the data. See KernelOptions.
    """
    return _kernel(**options).statistic(*_sets(x, y), True)


def mmd_with_gradient(
    x: Paths, y: Paths, **options: Unpack[KernelOptions]
) -> tuple[float, PerPoint, PerPoint]:
    """`mmd`, and its gradients by `x` and `y`. A fitted scale counts as a constant."""
    return _kernel(**options).statistic_with_gradient(*_sets(x, y), True)


def kernel_score(sample: Paths, observed: Paths, **options: Unpack[KernelOptions]) -> float:
    """`mmd` without the term within `observed`, and so a cheaper loss; lower is better."""
    return _kernel(**options).statistic(*_sets(sample, observed), False)


def kernel_score_with_gradient(
    sample: Paths, observed: Paths, **options: Unpack[KernelOptions]
) -> tuple[float, PerPoint, PerPoint]:
    """`kernel_score`, and its gradients by both sets. A fitted scale counts as a constant."""
    return _kernel(**options).statistic_with_gradient(*_sets(sample, observed), False)


def two_sample_test(
    x: Paths, y: Paths, *, permutations: int = 999, seed: int = 0, **options: Unpack[KernelOptions]
) -> TwoSampleTest:
    """Tests whether two sets of independent paths come from one law, by permuting their labels.

    Unless a `scale` is given it is fitted to both sets together. See KernelOptions.
    """
    return TwoSampleTest(*_kernel(**options).test(*_sets(x, y), permutations, checked_seed(seed)))
