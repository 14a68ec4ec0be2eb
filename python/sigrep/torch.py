"""The functions of `sigrep` on CPU tensors, with autograd.

Each takes the arguments of its namesake. Paths are a tensor of shape (..., points, channels), or a
list of tensors. There are first derivatives only.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.autograd.function import once_differentiable

import sigrep

from ._arrays import Array
from ._kernels import KernelOptions
from ._signatures import Basis, WordSet, _native

if TYPE_CHECKING:
    from typing_extensions import Unpack

Paths: TypeAlias = Tensor | Sequence[Tensor]
PerPoint: TypeAlias = Any
"""A tensor if the paths were one, and else a list."""


def _array(tensor: Tensor) -> Array:
    if tensor.dtype in (torch.float16, torch.bfloat16):
        tensor = tensor.float()
    return tensor.numpy()  # autograd is off in both passes


def _flat(groups: Sequence[Any]) -> list[Any]:
    return [one for group in groups for one in (group if isinstance(group, list) else [group])]


def _grouped(tensors: Sequence[Tensor], like: Sequence[int | None]) -> Iterable[Any]:
    """Undoes `_flat`, into arrays. `like` has the length of each list, and None for a tensor."""
    arrays = map(_array, tensors)
    if like.count(None) == len(like):
        return arrays
    return [next(arrays) if size is None else list(islice(arrays, size)) for size in like]


def _size(group: object) -> int | None:
    return len(group) if isinstance(group, list) else None


def _pull_back(ctx: Any, *cotangents: Tensor) -> tuple[Tensor | None, ...]:
    gradients = ctx.pull_back(*_grouped((*ctx.saved_tensors, *cotangents), ctx.sizes))
    several = gradients if isinstance(gradients, tuple) else [gradients]
    return None, *map(torch.from_numpy, _flat(several))


class _Call(torch.autograd.Function):
    """`forward(*inputs)` and `backward(*inputs, result, cotangent)` take arrays, or their lists."""

    @staticmethod
    def forward(ctx: Any, plan: tuple[Any, ...], *tensors: Tensor) -> Tensor | tuple[Tensor, ...]:
        forward, ctx.pull_back, sizes = plan
        result = forward(*_grouped(tensors, sizes))
        size = _size(result)
        ctx.sizes = [*sizes, size, size]
        outputs = tuple(map(torch.from_numpy, [result] if size is None else result))
        ctx.save_for_backward(*tensors, *outputs)
        return outputs[0] if size is None else outputs

    @staticmethod
    def backward(ctx: Any, *cotangents: Tensor) -> tuple[Tensor | None, ...]:
        # The guard costs as much as a short path, and matters only with create_graph=True.
        guarded = once_differentiable(_pull_back) if torch.is_grad_enabled() else _pull_back
        return guarded(ctx, *cotangents)


def _group(paths: Paths) -> Tensor | list[Tensor]:
    if isinstance(paths, Tensor):
        return paths
    if isinstance(paths, list | tuple) and all(isinstance(path, Tensor) for path in paths):
        return list(paths)
    raise TypeError(f"expected a tensor or a list of tensors, got {type(paths).__name__}")


def _call(forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Paths) -> Any:
    groups = list(map(_group, inputs))
    result = _Call.apply((forward, backward, list(map(_size, groups))), *_flat(groups))
    return list(result) if isinstance(result, tuple) else result


def _with_backward(
    name: str, x: Paths, *arguments: object, owner: Any = sigrep, **options: Any
) -> Any:
    """Joins `name(x, *arguments)` and `name_backward(x, *arguments, cotangent)`."""
    forward, backward = getattr(owner, name), getattr(owner, name + "_backward")
    return _call(
        lambda x: forward(x, *arguments, **options),
        lambda x, _, cotangent: backward(x, *arguments, cotangent, **options),
        x,
    )


def signature(x: Paths, depth: int, threads: int = 0) -> Tensor:
    """`sigrep.signature` with autograd."""
    return _call(
        lambda x: sigrep.signature(x, depth, threads),
        lambda x, result, cotangent: sigrep.signature_backward(
            x, depth, cotangent, result, threads
        ),
        x,
    )


def log_signature(
    x: Paths, depth: int, basis: Basis = "lyndon_brackets", threads: int = 0
) -> Tensor:
    """`sigrep.log_signature` with autograd."""
    return _with_backward("log_signature", x, depth, basis=basis, threads=threads)


def word_signature(x: Paths, words: WordSet, threads: int = 0) -> Tensor:
    """`sigrep.word_signature` with autograd."""
    return _with_backward("word_signature", x, words, threads=threads)


def combine_signatures(a: Tensor, b: Tensor, channels: int, depth: int, threads: int = 0) -> Tensor:
    """`sigrep.combine_signatures` with autograd."""
    return _call(
        lambda a, b: sigrep.combine_signatures(a, b, channels, depth, threads),
        lambda a, b, _, cotangent: sigrep.combine_signatures_backward(
            a, b, channels, depth, cotangent, threads
        ),
        a,
        b,
    ).to(torch.result_type(a, b))


def prefix_signatures(x: Paths, depth: int, threads: int = 0) -> PerPoint:
    """`sigrep.prefix_signatures` with autograd."""
    return _with_backward("prefix_signatures", x, depth, threads=threads)


def sliding_signatures(x: Paths, depth: int, points: int, threads: int = 0) -> PerPoint:
    """`sigrep.sliding_signatures` with autograd."""
    return _with_backward("sliding_signatures", x, depth, points, threads=threads)


def strided_signatures(
    x: Paths, depth: int, points: int, stride: int, threads: int = 0
) -> PerPoint:
    """`sigrep.strided_signatures` with autograd."""
    return _with_backward("strided_signatures", x, depth, points, stride, threads=threads)


def interval_signatures(x: Paths, depth: int, intervals: ArrayLike, threads: int = 0) -> Tensor:
    """`sigrep.interval_signatures` with autograd."""
    return _with_backward("interval_signatures", x, depth, intervals, threads=threads)


def dyadic_signatures(x: Paths, depth: int, levels: int, threads: int = 0) -> Tensor:
    """`sigrep.dyadic_signatures` with autograd."""
    return _with_backward("dyadic_signatures", x, depth, levels, threads=threads)


def _refuse_gradient(value: Any, name: str, advice: str) -> None:
    parts = value if isinstance(value, list | tuple) else [value]
    if any(getattr(part, "requires_grad", False) for part in parts):
        raise sigrep.InvalidInput(f"{name}: there is no gradient by it; detach it, or {advice}")


def _require_constant_times(times: Any) -> None:
    _refuse_gradient(times, "times", "add the channel with torch.cat")


def _require_constant_scale(options: KernelOptions) -> None:
    _refuse_gradient(options.get("scale"), "scale", "multiply the paths by it and pass scale=1")


def add_time(x: Paths, times: Any = None) -> PerPoint:
    """`sigrep.add_time` with autograd for `x`."""
    _require_constant_times(times)
    return _call(
        partial(sigrep.add_time, times=times),
        lambda x, _, cotangent: _native.add_time_backward(x, cotangent),
        x,
    )


def interpolate_observations(x: Paths, times: Any) -> PerPoint:
    """`sigrep.interpolate_observations` with autograd for `x`."""
    _require_constant_times(times)
    return _call(
        partial(sigrep.interpolate_observations, times=times),
        lambda x, _, cotangent: _native.interpolate_observations_backward(x, cotangent),
        x,
    )


def add_basepoint(x: Paths) -> PerPoint:
    """`sigrep.add_basepoint` with autograd."""
    return _with_backward("add_basepoint", x, owner=_native)


def lead_lag(x: Paths) -> PerPoint:
    """`sigrep.lead_lag` with autograd."""
    return _with_backward("lead_lag", x, owner=_native)


def invisibility_reset(x: Paths) -> PerPoint:
    """`sigrep.invisibility_reset` with autograd."""
    return _with_backward("invisibility_reset", x, owner=_native)


def final_states(reservoir: sigrep.Reservoir, x: Paths, threads: int = 0) -> Tensor:
    """`reservoir.final_states` with autograd for `x`. The result has the reservoir's dtype."""
    return _with_backward("final_states", x, owner=copy(reservoir), threads=threads)


def prefix_states(reservoir: sigrep.Reservoir, x: Paths, threads: int = 0) -> PerPoint:
    """`reservoir.prefix_states` with autograd for `x`. The result has the reservoir's dtype."""
    return _with_backward("prefix_states", x, owner=copy(reservoir), threads=threads)


def signature_kernel(x: Paths, y: Paths, **options: "Unpack[KernelOptions]") -> Tensor:
    """`sigrep.signature_kernel` with autograd."""
    _require_constant_scale(options)
    return _call(
        lambda x, y: np.asarray(sigrep.signature_kernel(x, y, **options)),
        lambda x, y, _, cotangent: sigrep.signature_kernel_backward(x, y, cotangent, **options),
        x,
        y,
    )


def gram(x: Paths, y: Paths | None = None, **options: "Unpack[KernelOptions]") -> Tensor:
    """`sigrep.gram` with autograd."""
    _require_constant_scale(options)
    forward, backward = partial(sigrep.gram, **options), partial(sigrep.gram_backward, **options)
    if y is None or y is x:
        return _call(forward, lambda x, _, cotangent: backward(x, None, cotangent), x)
    return _call(forward, lambda x, y, _, cotangent: backward(x, y, cotangent), x, y)


def _statistic(name: str, x: Paths, y: Paths, options: KernelOptions) -> Tensor:
    """The value and the gradients come from the same sweeps, so the forward pass keeps both."""
    _require_constant_scale(options)
    tensors = _flat([_group(x), _group(y)])
    differentiated = torch.is_grad_enabled() and any(one.requires_grad for one in tensors)
    gradients: list[Any] = []

    def forward(x: Any, y: Any) -> Array:
        if differentiated:
            value, *gradients[:] = getattr(sigrep, name + "_with_gradient")(x, y, **options)
        else:
            value = getattr(sigrep, name)(x, y, **options)
        return np.asarray(
            value, np.float64 if np.float64 in (x[0].dtype, y[0].dtype) else np.float32
        )

    def backward(x: Any, y: Any, value: Array, cotangent: Array) -> tuple[Array, ...]:
        return tuple(cotangent * gradient for gradient in _flat(gradients))

    return _call(forward, backward, x, y)


def mmd(x: Paths, y: Paths, **options: "Unpack[KernelOptions]") -> Tensor:
    """`sigrep.mmd` with autograd. A scale that is fitted to `y` counts as a constant."""
    return _statistic("mmd", x, y, options)


def kernel_score(sample: Paths, observed: Paths, **options: "Unpack[KernelOptions]") -> Tensor:
    """`sigrep.kernel_score` with autograd. A scale that is fitted counts as a constant."""
    return _statistic("kernel_score", sample, observed, options)
