"""Transformers for scikit-learn.

`X` has the shape (samples, points, channels), or is a list of paths of any lengths. A table of
shape (samples, points) holds series of one channel; give those `transforms=["add_time"]`, since
the signature of one channel knows only its increment.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

import sigrep

from ._arrays import Array, Paths, as_paths, is_path_list
from ._errors import InvalidInput
from ._reservoirs import Activation, Method
from ._signatures import Basis

if TYPE_CHECKING:
    from typing_extensions import Self

Transform: TypeAlias = Literal["add_time", "add_basepoint", "lead_lag", "invisibility_reset"]

# What each transform makes of the channels' names.
_RENAMED: dict[str, Callable[[Sequence[str]], Sequence[str]]] = {
    "add_time": lambda names: ["time", *names],
    "add_basepoint": lambda names: names,
    "lead_lag": lambda names: [f"{name}_{side}" for side in ("lead", "lag") for name in names],
    "invisibility_reset": lambda names: ["visible", *names],
}


def _holds_paths(X: Any) -> bool:
    """Tables go through scikit-learn's own validation."""
    return is_path_list(X) or getattr(X, "ndim", 2) > 2


class _PathTransformer(TransformerMixin, BaseEstimator):
    """For paths, `n_features_in_` counts their channels, and `feature_names_in_` names them."""

    transforms: Sequence[Transform]

    def fit(self, X: Paths, y: object = None) -> "Self":
        """Notes the channels and draws what is random. `y` is ignored."""
        if isinstance(self.transforms, str) or not set(self.transforms) <= set(_RENAMED):
            raise InvalidInput(
                f"transforms: expected a list from {list(_RENAMED)}, got {self.transforms!r}"
            )
        self.tabular_ = not _holds_paths(X)
        self._fit(self._paths(X, reset=True))
        return self

    def transform(self, X: Paths) -> Array:
        """A row of features for each path."""
        check_is_fitted(self)
        return self._encode(self._paths(X, reset=False))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> Array:
        """The columns' names. For paths, `input_features` names the channels."""
        check_is_fitted(self)
        names = getattr(self, "feature_names_in_", None)
        if input_features is not None:
            if names is not None and not np.array_equal(names, input_features):
                raise InvalidInput("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise InvalidInput(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
            names = input_features
        if self.tabular_:
            names = ["x"]
        elif names is None:
            names = [f"x{channel}" for channel in range(self.n_features_in_)]
        for transform in self.transforms:
            names = _RENAMED[transform](names)
        return np.asarray(self._names(list(names)), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _paths(self, X: Any, reset: bool) -> Array | list[Array]:
        if _holds_paths(X) == self.tabular_:
            expected = (
                "a table" if self.tabular_ else "(samples, points, channels) or a list of paths"
            )
            raise InvalidInput(f"X: expected {expected}, as in fit")
        if self.tabular_:
            paths = validate_data(self, X, reset=reset, dtype=[np.float64, np.float32])[..., None]
        else:
            paths = as_paths(X, "X")
            if len(paths) == 0 or paths[0].ndim != 2:
                raise InvalidInput(f"X: expected (samples, points, channels), got {np.shape(X)}")
            frames = [path for path in X if hasattr(path, "columns")] if is_path_list(X) else []
            if any(not frame.columns.equals(frames[0].columns) for frame in frames):
                raise InvalidInput("X: expected the same columns in each frame, in the same order")
            first = frames[0] if frames else paths[0]
            validate_data(self, first, reset=reset, skip_check_array=True)
        for transform in self.transforms:
            paths = getattr(sigrep, transform)(paths)
        return paths

    def _fit(self, paths: Array | list[Array]) -> None:
        raise NotImplementedError

    def _encode(self, paths: Array | list[Array]) -> Array:
        raise NotImplementedError

    def _names(self, channels: list[str]) -> list[str]:
        raise NotImplementedError


class SignatureTransformer(_PathTransformer):
    """The signature of each path up to `depth`, or with `log=True` its log-signature in `basis`.

    `transforms` names functions of `sigrep` to apply first, in order. `threads=0` takes all cores.
    """

    def __init__(
        self,
        depth: int = 3,
        *,
        log: bool = False,
        basis: Basis = "lyndon_brackets",
        transforms: Sequence[Transform] = (),
        threads: int = 0,
    ) -> None:
        self.depth = depth
        self.log = log
        self.basis = basis
        self.transforms = transforms
        self.threads = threads

    def _fit(self, paths: Array | list[Array]) -> None:
        self._encode(paths[:1])  # refuses bad options now

    def _encode(self, paths: Array | list[Array]) -> Array:
        if self.log:
            return sigrep.log_signature(paths, self.depth, self.basis, self.threads)
        return sigrep.signature(paths, self.depth, self.threads)

    def _names(self, channels: list[str]) -> list[str]:
        if self.log:
            return sigrep.log_signature_names(channels, self.depth, self.basis)
        return sigrep.signature_names(channels, self.depth)


class ReservoirTransformer(_PathTransformer):
    """The final state of a reservoir of `size` units, which `fit` draws and keeps as `reservoir_`.

    `kind` picks a RandomizedSignature ("dense"), a ShiftReservoir ("shift"), or a SignatureSketch
    ("sketch") of the signature up to `depth`. Their scales are `scale` times those of `fit_scales`,
    so the data may have any units; `scale` is the first setting to search. An integer
    `random_state` is the reservoir's seed. The rest is as in SignatureTransformer.
    """

    def __init__(
        self,
        size: int = 128,
        *,
        kind: Literal["dense", "shift", "sketch"] = "dense",
        scale: float = 1.0,
        activation: Activation = "tanh",
        method: Method = "heun",
        substeps: int = 1,
        depth: int = 4,
        transforms: Sequence[Transform] = (),
        random_state: int | np.random.RandomState | None = 0,
        threads: int = 0,
    ) -> None:
        self.size = size
        self.kind = kind
        self.scale = scale
        self.activation = activation
        self.method = method
        self.substeps = substeps
        self.depth = depth
        self.transforms = transforms
        self.random_state = random_state
        self.threads = threads

    def _fit(self, paths: Array | list[Array]) -> None:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        sizes = paths[0].shape[1], self.size
        options: dict[str, Any] = {"seed": seed, "dtype": paths[0].dtype}
        self.reservoir_: sigrep.Reservoir
        if self.kind == "sketch":
            self.reservoir_ = sigrep.SignatureSketch(*sizes, self.depth, **options)
        elif self.kind in ("dense", "shift"):
            options.update(activation=self.activation, method=self.method, substeps=self.substeps)
            draw = sigrep.RandomizedSignature if self.kind == "dense" else sigrep.ShiftReservoir
            self.reservoir_ = draw(*sizes, **options)
        else:
            raise InvalidInput(f"kind: expected 'dense', 'shift' or 'sketch', got {self.kind!r}")
        self.reservoir_.scales = self.scale * sigrep.fit_scales(paths)

    def _encode(self, paths: Array | list[Array]) -> Array:
        return self.reservoir_.final_states(paths, self.threads)

    def _names(self, channels: list[str]) -> list[str]:
        return [f"reservoir{unit}" for unit in range(len(self.reservoir_.features()))]
