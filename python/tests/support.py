"""Random paths, and a plain signature to test against."""

import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def walks(*shape, seed=0, dtype=np.float64):
    steps = np.random.default_rng(seed).standard_normal(shape) / np.sqrt(max(shape[-2], 1))
    return steps.cumsum(axis=-2).astype(dtype)


def ragged(lengths, channels=2):
    return [walks(length, channels, seed=seed) for seed, length in enumerate(lengths)]


def chen(path, depth):
    """The product of the steps' exponentials, without level 0."""
    levels = [np.ones(1)] + [np.zeros(path.shape[1] ** m) for m in range(1, depth + 1)]
    for step in np.diff(path, axis=0):
        powers = [np.ones(1)]
        for m in range(1, depth + 1):
            powers.append(np.kron(powers[-1], step) / m)
        levels = [
            sum(np.kron(levels[k], powers[m - k]) for k in range(m + 1)) for m in range(depth + 1)
        ]
    return np.concatenate(levels[1:])


def assert_close(found, expected, tolerance=1e-11):
    assert np.shape(found) == np.shape(expected)
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def run_python(code, prefix=(), **options):
    """What a new interpreter prints."""
    done = subprocess.run(
        [*prefix, sys.executable, "-c", code],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
