"""Times sigrep, pySigLib and iisignature side by side, after checking that they agree.

Each cell of the table is the time of the fastest peer setting over that of sigrep.
"""

import argparse
import ctypes
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import iisignature
import numpy as np
import pysiglib
import torch

Array = np.ndarray[Any, Any]
Shape = tuple[int, int, int, int]
Action = Callable[[], Any]

OPERATIONS = ("signature", "log-signature", "backward")
SCALARS = ("float64", "float32")
THREADS = (1, 2)


class Call(ctypes.Structure):
    """Mirrors kernels.cpp."""

    _fields_ = [
        *((name, ctypes.c_int) for name in ("shape", "scalar_bytes", "operation", "threads")),
        *((name, ctypes.c_void_p) for name in ("paths", "signatures", "cotangents", "out")),
        ("run_time", ctypes.c_bool),
    ]


@dataclass
class Setting:
    """One way to ask a peer for a result."""

    name: str
    action: Action
    share: float = 1.0  # of the batch
    same_basis: bool = True


class Problem:
    """Random walks of one shape and scalar, and each library's calls on them."""

    def __init__(self, library: ctypes.CDLL, number: int, shape: Shape, scalar: str) -> None:
        self.library, self.number = library, number
        count, points, self.dim, self.depth = shape
        random = np.random.default_rng(number)
        steps = random.standard_normal((count, points, self.dim)) / np.sqrt(points)
        self.paths = steps.cumsum(axis=1).astype(scalar)
        self.size = iisignature.siglength(self.dim, self.depth) + 1
        self.cotangents = random.standard_normal((count, self.size)).astype(scalar)
        self.signatures = np.empty_like(self.cotangents)
        self.ours("signature", 1, self.signatures)()

    def ours(
        self, operation: str, threads: int, out: Array | None = None, run_time: bool = False
    ) -> Action:
        arrays = (self.paths, self.signatures, self.cotangents, out)
        addresses = (None if array is None else array.ctypes.data for array in arrays)
        call = Call(
            self.number,
            self.paths.itemsize,
            OPERATIONS.index(operation),
            threads,
            *addresses,
            run_time,
        )
        return partial(self.library.sigrep_run, ctypes.byref(call))

    def our_result(self, operation: str) -> Array:
        if operation == "signature":
            return self.signatures[:, 1:]
        width = iisignature.logsiglength(self.dim, self.depth)
        shape = self.paths.shape if operation == "backward" else (len(self.paths), width)
        out = np.empty(shape, self.paths.dtype)
        self.ours(operation, 1, out)()
        return out

    def pysiglib_settings(self, operation: str, threads: int) -> Iterator[Setting]:
        arrays = [
            np.ascontiguousarray(a)
            for a in (self.paths, self.signatures[:, 1:], self.cotangents[:, 1:])
        ]
        for kind, (paths, *rows) in (
            ("numpy", arrays),
            ("torch", [torch.from_numpy(a) for a in arrays]),
        ):
            name = f"pySigLib {kind} n_jobs={threads}"
            if operation == "signature":
                for horner in True, False:
                    action = partial(pysiglib.sig, paths, self.depth, horner=horner, n_jobs=threads)
                    yield Setting(f"{name} horner={horner}", action)
            elif operation == "backward":
                yield Setting(
                    name, partial(pysiglib.sig_backprop, paths, *rows, self.depth, n_jobs=threads)
                )
            else:
                # Method 1 gives Lyndon words, which is less work than we are timed on.
                for method in (1, 2, 3) if self.size < 1000 else (1, 2):
                    pysiglib.prepare_log_sig(self.dim, self.depth, method, device="cpu")
                    action = partial(
                        pysiglib.log_sig, paths, self.depth, method=method, n_jobs=threads
                    )
                    yield Setting(f"{name} method={method}", action, same_basis=method != 1)

    def iisignature_settings(self, operation: str) -> Iterator[Setting]:
        """It takes one path after another on one thread, so a part of a large batch suffices."""
        count = min(len(self.paths), 1 + 4_000_000 // (self.paths.shape[1] * self.size))
        paths, share = self.paths[:count], count / len(self.paths)
        if operation == "signature":
            yield Setting("iisignature", partial(iisignature.sig, paths, self.depth), share)
        elif operation == "backward":
            action = partial(
                iisignature.sigbackprop, self.cotangents[:count, 1:], paths, self.depth
            )
            yield Setting("iisignature", action, share)
        else:
            for method in "SC" if self.size < 1000 else "S":  # compiled BCH only pays when small
                prepared = iisignature.prepare(self.dim, self.depth, method)
                yield Setting(
                    f"iisignature {method}",
                    partial(iisignature.logsig, paths, prepared, method),
                    share,
                )


def seconds(action: Action, budget: float, pause: float) -> float:
    """The best time of as many calls as fit in the budget, and of one at least."""
    time.sleep(pause)
    best, deadline = float("inf"), time.perf_counter() + budget
    while True:
        start = time.perf_counter()
        action()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline:
            return best


def require_agreement(setting: Setting, expected: Array) -> None:
    """iisignature rounds some inputs and results to float, so it is held to float's tolerance."""
    found = np.asarray(setting.action())
    if not setting.same_basis:
        return
    in_double = expected.dtype == np.float64 and setting.name.startswith("pySigLib")
    expected = expected[: len(found)]
    error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    if not error < (1e-10 if in_double else 1e-3):
        sys.exit(f"{setting.name} differs from sigrep by {error:.1e}")


def compare(problem: Problem, operation: str, budget: float) -> Iterator[tuple[float, float, str]]:
    """For each thread count: our time, and the time and name of the fastest peer setting."""
    expected = problem.our_result(operation)
    settings = list(problem.iisignature_settings(operation))
    contenders: list[tuple[float, Setting]] = []
    for threads in THREADS:
        torch.set_num_threads(threads)
        # Idle threads spin for a while, and would take the second core from the next library.
        pause = 0.03 if threads > 1 else 0
        for setting in [*settings, *problem.pysiglib_settings(operation, threads)]:
            require_agreement(setting, expected)
            contenders.append((seconds(setting.action, budget / 4, pause) / setting.share, setting))
        settings = []
        # The fastest settings race sigrep in turns. One that uses fewer threads may enter too.
        contenders = sorted(contenders, key=lambda entry: entry[0])[:2]
        ours = float("inf")
        for _ in range(3):
            ours = min(ours, seconds(problem.ours(operation, threads), budget, pause))
            contenders = [
                (min(best, seconds(s.action, budget, pause) / s.share), s) for best, s in contenders
            ]
        theirs, fastest = min(contenders, key=lambda entry: entry[0])
        yield ours, theirs, fastest.name


def shapes(library: ctypes.CDLL) -> Iterator[tuple[int, Shape]]:
    library.sigrep_shape.restype = ctypes.POINTER(ctypes.c_int)
    for number in itertools.count():
        shape = library.sigrep_shape(ctypes.c_size_t(number))
        if not shape:
            return
        yield number, (shape[0], shape[1], shape[2], shape[3])


def arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("library", help="kernels.cpp, built")
    parser.add_argument(
        "--budget", type=float, default=0.02, help="seconds for each turn of a race"
    )
    return parser.parse_args()


def main() -> None:
    args = arguments(__doc__)
    library = ctypes.CDLL(args.library)

    print(f"pySigLib {version('pysiglib')}, iisignature {version('iisignature')}")
    print("Cells: double on 1 and 2 threads / float on 1 and 2 threads. Times: double, 1 thread.\n")
    print(
        "| Paths, points, dim, depth | "
        + " | ".join(f"{name} | µs per path" for name in OPERATIONS)
        + " |"
    )
    print("|---|" + "--:|--:|" * len(OPERATIONS))
    ratios: dict[str, list[float]] = {name: [] for name in OPERATIONS}
    for number, shape in shapes(library):
        problems = [Problem(library, number, shape, scalar) for scalar in SCALARS]
        row = [", ".join(map(str, shape))]
        for operation in OPERATIONS:
            cells = [
                cell for problem in problems for cell in compare(problem, operation, args.budget)
            ]
            for ours, theirs, name in cells:
                print(
                    shape,
                    operation,
                    f"{ours:.3g} s against {theirs:.3g} s of {name}",
                    file=sys.stderr,
                )
            found = [theirs / ours for ours, theirs, _ in cells]
            ratios[operation] += found
            row += [
                "{:.1f} {:.1f} / {:.1f} {:.1f}".format(*found),
                f"{cells[0][0] / shape[0] * 1e6:.3g}",
            ]
        print("| " + " | ".join(row) + " |", flush=True)
    summaries = (
        ("Geometric mean, one thread", statistics.geometric_mean, 2),
        ("Geometric mean", statistics.geometric_mean, 1),
        ("Worst cell", min, 1),
    )
    for label, summary, stride in summaries:
        print(
            f"| **{label}** | "
            + " | ".join(f"**{summary(ratios[name][::stride]):.1f}** |" for name in OPERATIONS)
            + " |"
        )


if __name__ == "__main__":
    main()
