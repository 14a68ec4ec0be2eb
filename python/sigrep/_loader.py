"""Picks the widest build of the compiled parts that this processor can run."""

import importlib
import os
from typing import Any

from . import _platform


def _choose() -> str:
    usable = [name for name in _platform.supported_sets if name in _platform.built_sets]
    if not usable:
        raise ImportError(f"sigrep was built for {_platform.built_sets}, which this CPU lacks")
    chosen = os.environ.get("SIGREP_INSTRUCTION_SET") or usable[-1]
    if chosen not in usable:
        raise ImportError(f"SIGREP_INSTRUCTION_SET: expected one of {usable}, got {chosen!r}")
    return chosen


instruction_set = _choose()


def load(part: str) -> Any:
    """The module that python/src/PART compiles to."""
    return importlib.import_module(f"sigrep._{instruction_set}.{part}")
