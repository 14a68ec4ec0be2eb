"""Signatures, randomized signatures, signature kernels and the PD-NJ-ODE forecaster.

Paths are an array of shape (..., points, channels), or a list of paths of any lengths.
`sigrep.torch`, `sigrep.sklearn` and `sigrep.Forecaster` import their libraries on first use.
"""

import importlib
from typing import TYPE_CHECKING

from ._algebra import (
    combine_signatures,
    combine_signatures_backward,
    invert_signature,
    to_log_signature,
    to_signature,
)
from ._errors import Divergence, Error, InvalidInput
from ._kernels import (
    KernelOptions,
    TwoSampleTest,
    fit_kernel_scale,
    gram,
    gram_backward,
    kernel_score,
    kernel_score_with_gradient,
    mmd,
    mmd_with_gradient,
    signature_kernel,
    signature_kernel_backward,
    two_sample_test,
)
from ._loader import instruction_set
from ._platform import version as __version__
from ._reservoirs import RandomizedSignature, Reservoir, ShiftReservoir, SignatureSketch, fit_scales
from ._signatures import (
    WordSet,
    anisotropic_words,
    log_signature,
    log_signature_backward,
    log_signature_names,
    log_signature_size,
    signature,
    signature_backward,
    signature_names,
    signature_size,
    word_signature,
    word_signature_backward,
)
from ._streams import (
    Encoder,
    LogSignatureStream,
    SignatureStream,
    SlidingSignature,
    TimedSlidingSignature,
    WordStream,
)
from ._transforms import (
    add_basepoint,
    add_time,
    interpolate_observations,
    invisibility_reset,
    lead_lag,
)
from ._windows import (
    dyadic_signatures,
    dyadic_signatures_backward,
    interval_signatures,
    interval_signatures_backward,
    prefix_signatures,
    prefix_signatures_backward,
    sliding_signatures,
    sliding_signatures_backward,
    strided_signatures,
    strided_signatures_backward,
    timed_signatures,
)

__all__ = [
    "Divergence",
    "Encoder",
    "Error",
    "InvalidInput",
    "KernelOptions",
    "LogSignatureStream",
    "RandomizedSignature",
    "Reservoir",
    "ShiftReservoir",
    "SignatureSketch",
    "SignatureStream",
    "SlidingSignature",
    "TimedSlidingSignature",
    "TwoSampleTest",
    "WordSet",
    "WordStream",
    "__version__",
    "add_basepoint",
    "add_time",
    "anisotropic_words",
    "combine_signatures",
    "combine_signatures_backward",
    "dyadic_signatures",
    "dyadic_signatures_backward",
    "fit_kernel_scale",
    "fit_scales",
    "gram",
    "gram_backward",
    "instruction_set",
    "interpolate_observations",
    "interval_signatures",
    "interval_signatures_backward",
    "invert_signature",
    "invisibility_reset",
    "kernel_score",
    "kernel_score_with_gradient",
    "lead_lag",
    "log_signature",
    "log_signature_backward",
    "log_signature_names",
    "log_signature_size",
    "mmd",
    "mmd_with_gradient",
    "prefix_signatures",
    "prefix_signatures_backward",
    "signature",
    "signature_backward",
    "signature_kernel",
    "signature_kernel_backward",
    "signature_names",
    "signature_size",
    "sliding_signatures",
    "sliding_signatures_backward",
    "strided_signatures",
    "strided_signatures_backward",
    "timed_signatures",
    "to_log_signature",
    "to_signature",
    "two_sample_test",
    "word_signature",
    "word_signature_backward",
]

if TYPE_CHECKING:
    from . import sklearn as sklearn
    from . import torch as torch
    from .forecaster import Forecaster as Forecaster
else:

    def __getattr__(name: str) -> object:
        """Imports on first use what needs more than NumPy."""
        if name in ("sklearn", "torch"):
            return importlib.import_module(f"sigrep.{name}")
        if name == "Forecaster":
            return importlib.import_module("sigrep.forecaster").Forecaster
        raise AttributeError(f"module 'sigrep' has no attribute {name!r}")
