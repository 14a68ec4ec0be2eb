"""Signatures, randomized signatures, signature kernels and the PD-NJ-ODE forecaster."""

import importlib
from typing import TYPE_CHECKING

from ._errors import Divergence, Error, InvalidInput
from ._loader import instruction_set
from ._platform import version as __version__

__all__ = ["Divergence", "Error", "InvalidInput", "__version__", "instruction_set"]

if TYPE_CHECKING:
    from .forecaster import Forecaster as Forecaster
else:

    def __getattr__(name: str) -> object:
        """Imports on first use what needs more than NumPy."""
        if name == "Forecaster":
            return importlib.import_module("sigrep.forecaster").Forecaster
        raise AttributeError(f"module 'sigrep' has no attribute {name!r}")
