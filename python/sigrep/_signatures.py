"""Signatures, log-signatures and chosen words, with their gradients."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

from ._arrays import Array, Paths, PerPoint
from ._loader import load

_native = load("paths")

Basis: TypeAlias = Literal["lyndon_brackets", "lyndon_words"]
"""Coordinates in the Lyndon brackets, as in iisignature, or at the Lyndon words, as in Signatory."""


def signature(x: Paths, depth: int, threads: int = 0) -> Array:
    """The signature of each path, from level 1 to `depth`.

    `x` has the shape (..., points, channels), or is a list of paths of any lengths. The result has
    the shape (..., signature_size(channels, depth)): levels ascend, and the last letter varies
    fastest. float32 gives float32, and all else float64. `threads=0` takes all cores; the result
    does not depend on it. A NaN or an infinity raises InvalidInput, and an overflow Divergence.
    """
    return _native.signature(x, depth, threads)


def signature_backward(
    x: Paths, depth: int, cotangent: Paths, signature: Paths | None = None, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * signature(x, depth))`, shaped like `x`.

    Pass the `signature` if you have it, and it is not computed again.
    """
    if signature is None:
        signature = _native.signature(x, depth, threads)
    return _native.signature_backward(x, depth, signature, cotangent, threads)


def log_signature(
    x: Paths, depth: int, basis: Basis = "lyndon_brackets", threads: int = 0
) -> Array:
    """The log-signature of each path, with a coordinate for each Lyndon word; see `signature`."""
    return _native.log_signature(x, depth, basis, threads)


def log_signature_backward(
    x: Paths, depth: int, cotangent: Paths, basis: Basis = "lyndon_brackets", threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * log_signature(x, depth, basis))`, shaped like `x`."""
    return _native.log_signature_backward(x, depth, basis, cotangent, threads)


def signature_size(channels: int, depth: int) -> int:
    """The number of coefficients of a signature, without level 0."""
    return int(_native.signature_size(channels, depth))


def log_signature_size(channels: int, depth: int) -> int:
    """The number of coordinates of a log-signature."""
    return int(_native.log_signature_size(channels, depth))


def _letters(channels: int | Iterable[str]) -> list[str]:
    return list(map(str, channels if isinstance(channels, Iterable) else range(channels)))


def signature_names(channels: int | Iterable[str], depth: int) -> list[str]:
    """A name for each coefficient, such as "(0,1)". `channels` is their number or their names."""
    return list(_native.signature_names(_letters(channels), depth))


def log_signature_names(
    channels: int | Iterable[str], depth: int, basis: Basis = "lyndon_brackets"
) -> list[str]:
    """A name for each coordinate, such as "[0,[0,1]]"; see `signature_names`."""
    return list(_native.log_signature_names(_letters(channels), depth, basis))


class WordSet:
    """Words whose coefficients are wanted, as sequences of letters that count from 0.

    It works out once how to compute them, so keep it between calls.
    """

    def __init__(self, channels: int, words: Iterable[Sequence[int]]) -> None:
        self.channels = channels
        self.words = tuple(map(tuple, words))
        self._native = _native.WordSet(channels, self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.channels, self.words)

    def names(self, channels: Iterable[str] = ()) -> list[str]:
        """A name for each word, with the channels' names if they are given."""
        return list(self._native.names(_letters(channels)))


def anisotropic_words(weights: Sequence[float], bound: float) -> WordSet:
    """The words whose letters' weights sum to at most `bound`. Each channel has a weight."""
    return WordSet(len(weights), _native.anisotropic_words(weights, bound))


def word_signature(x: Paths, words: WordSet, threads: int = 0) -> Array:
    """The coefficients of the chosen words, in their order; see `signature`.

    The cost is that of the words and their prefixes, however large a full signature would be.
    """
    return _native.word_signature(x, words._native, threads)


def word_signature_backward(
    x: Paths, words: WordSet, cotangent: Paths, threads: int = 0
) -> PerPoint:
    """The gradient of `sum(cotangent * word_signature(x, words))`, shaped like `x`."""
    return _native.word_signature_backward(x, words._native, cotangent, threads)
