"""Signatures of paths that arrive point by point. They work in float64."""

import os
from collections import deque
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import Array, as_floats
from ._signatures import Basis, WordSet, _native


class Encoder:
    """Reads a path point by point, and summarises it in a vector of features."""

    def __init__(self, maker: str, *arguments: object) -> None:
        self._recipe = maker, arguments
        plain = (one._native if isinstance(one, WordSet) else one for one in arguments)
        self._native = getattr(_native, maker)(*plain)

    def push(self, points: ArrayLike) -> None:
        """Appends a point, or each row of a matrix. A refused point changes nothing, and ends it."""
        self._native.push(points)

    def features(self) -> Array:
        """The features of the points so far."""
        return self._native.features()

    def reset(self) -> None:
        """Forgets the path. The next point starts a new one."""
        self._native.reset()

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the whole state to a safetensors file, which `sigrep::io::load` reads in C++."""
        self._native.save(file)

    def load(self, file: str | os.PathLike[str]) -> None:
        """Takes the state from a file that an encoder of this type and these sizes has saved."""
        self._native.load(file)

    def __copy__(self) -> "Encoder":
        """An independent encoder in the same state. It shares any matrices, which never change."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _native=self._native.copy())
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self._native.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Encoder.__init__(self, self._recipe[0], *self._recipe[1])
        self._native.from_bytes(state["_native"])


class SignatureStream(Encoder):
    """The signature of all points so far."""

    def __init__(self, channels: int, depth: int) -> None:
        super().__init__("signature_stream", channels, depth)


class LogSignatureStream(Encoder):
    """The log-signature of all points so far."""

    def __init__(self, channels: int, depth: int, basis: Basis = "lyndon_brackets") -> None:
        super().__init__("log_signature_stream", channels, depth, basis)


class WordStream(Encoder):
    """The coefficients of chosen words for all points so far."""

    def __init__(self, words: WordSet) -> None:
        super().__init__("word_stream", words)


class SlidingSignature(Encoder):
    """The signature of the latest `points` points. The cost of a push does not grow with them."""

    def __init__(self, channels: int, depth: int, points: int) -> None:
        super().__init__("sliding_signature", channels, depth, points)


class TimedSlidingSignature:
    """The signature of the points whose times lie within `duration` up to the latest."""

    def __init__(self, channels: int, depth: int, duration: float) -> None:
        self._arguments = channels, depth, duration
        self._native = _native.TimedSlidingSignature(*self._arguments)
        self._window: deque[tuple[float, Array]] = deque()  # a pickle pushes these again

    def push(self, time: float, point: ArrayLike) -> None:
        """Appends a point. Times must not decrease, and are no channel of the signature."""
        kept = as_floats(point, "point").copy()
        self._native.push(time, kept)
        self._window.append((time, kept))
        while len(self._window) > self._native.points():
            self._window.popleft()

    def features(self) -> Array:
        """The signature of the window."""
        return self._native.features()

    def reset(self) -> None:
        """Forgets the path."""
        self._native.reset()
        self._window.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments, list(self._window)

    def __setstate__(self, window: list[tuple[float, Array]]) -> None:
        for time, point in window:
            self.push(time, point)
