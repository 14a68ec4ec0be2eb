"""Times Gram matrices and their gradients in sigrep and pySigLib, at equal measured error.

For each error, each library gets its cheapest setting that reaches it: a tolerance for sigrep, and
a method with an order for pySigLib. Each cell of the table is pySigLib's time over sigrep's.
"""

import resource
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.metadata import version
from typing import Any, Literal

import numpy as np
import pysiglib
import pysiglib.torch_api
import torch
from compare import THREADS, Action, Array, arguments, seconds

import sigrep
import sigrep.torch

Setting = dict[str, Any]
Kernel = Literal["linear", "gaussian"]

# Paths in each of the two sets, points, channels.
SHAPES = (
    (1, 32, 3),
    (1, 128, 4),
    (1, 256, 50),
    (1, 1024, 2),
    (64, 16, 2),
    (24, 40, 16),
    (8, 128, 4),
    (8, 128, 50),
    (2, 512, 8),
)
ERRORS = (1e-3, 1e-6, 1e-10)
KERNELS: tuple[Kernel, ...] = ("linear", "gaussian")
COLUMNS = [(kernel, operation) for operation in ("Gram", "gradient") for kernel in KERNELS]

TOLERANCES = [{"tolerance": 10.0**-digits} for digits in range(1, 14)]
SERIES = [{"method": "polynomial", "order": order} for order in range(2, 17)]
# Each further refinement costs four times as much, and is slower than the series.
DIFFERENCES = [{"method": "finite_difference", "dyadic_order": order} for order in range(3)]


class Problem:
    """Two sets of random walks that end about one unit from their start."""

    def __init__(self, shape: tuple[int, int, int], kernel: Kernel, operation: str) -> None:
        count, points, dim = shape
        random = np.random.default_rng(shape)
        self.x, self.y = (
            random.standard_normal(shape).cumsum(axis=1) / np.sqrt(points * dim) for _ in range(2)
        )
        self.cotangents = torch.from_numpy(random.standard_normal((count, count)))
        self.kernel, self.gradient = kernel, operation == "gradient"
        self.exact = self.ours({"tolerance": 1e-14}, 1)()
        squares = (np.diag(sigrep.gram(z, static_kernel=kernel)) for z in (self.x, self.y))
        self.norms = np.sqrt(np.outer(*squares))

    def action(self, in_numpy: Callable[..., Any], in_torch: Callable[..., Any]) -> Action:
        """A gradient is a forward and a backward pass in torch, by both sets."""
        if not self.gradient:
            return partial(in_numpy, self.x, self.y)
        x, y = (torch.from_numpy(z).requires_grad_() for z in (self.x, self.y))
        return lambda: torch.autograd.grad(in_torch(x, y), (x, y), self.cotangents)

    def ours(self, setting: Setting, threads: int) -> Action:
        options = {**setting, "static_kernel": self.kernel, "threads": threads}
        return self.action(partial(sigrep.gram, **options), partial(sigrep.torch.gram, **options))

    def theirs(self, setting: Setting, threads: int) -> Action:
        kernel = pysiglib.RBFKernel(2.0) if self.kernel == "gaussian" else None
        options = {**setting, "static_kernel": kernel, "n_jobs": threads}
        return self.action(
            partial(pysiglib.sig_kernel_gram, **options),
            partial(pysiglib.torch_api.sig_kernel_gram, **options),
        )

    def error(self, action: Action) -> float:
        """The worst entry over sqrt(k(x, x) k(y, y)), or a gradient's relative error in norm."""
        gap: Array = np.asarray(action()) - np.asarray(self.exact)
        if self.gradient:
            return float(np.linalg.norm(gap) / np.linalg.norm(np.asarray(self.exact)))
        return float(np.max(np.abs(gap) / self.norms))

    def cheapest(
        self, library: Callable[[Setting, int], Action], settings: Iterable[Setting]
    ) -> dict[float, Setting]:
        """For each error, the first setting that reaches it."""
        found: dict[float, Setting] = {}
        for setting in settings:
            error = self.error(library(setting, 1))
            found = {target: setting for target in ERRORS if error <= target} | found
            if len(found) == len(ERRORS):
                break
        return found


def ratios(problem: Problem, budget: float) -> Iterator[float]:
    """For each error and each thread count. pySigLib may also use fewer threads."""
    torch.set_num_threads(1)
    ours = problem.cheapest(problem.ours, TOLERANCES)
    methods = [problem.cheapest(problem.theirs, settings) for settings in (SERIES, DIFFERENCES)]
    if len(methods[0]) < len(ERRORS):
        sys.exit("pySigLib's series does not converge to sigrep's values")
    for error in ERRORS:
        theirs, best = float("inf"), {}
        for threads in THREADS:
            torch.set_num_threads(threads)
            pause = 0.03 if threads > 1 else 0  # for the other library's idle threads to sleep
            own = float("inf")
            for _ in range(2):
                own = min(own, seconds(problem.ours(ours[error], threads), budget, pause))
                for setting in (method[error] for method in methods if error in method):
                    time = seconds(problem.theirs(setting, threads), budget, pause)
                    if time < theirs:
                        theirs, best = time, setting
            print(f"{own:.3g} s at {ours[error]} against {theirs:.3g} s at {best}", file=sys.stderr)
            yield theirs / own


def megabytes(action: Action) -> float:
    """How far a call raises the process's peak memory. Later calls can only seem smaller."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    action()
    return (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) * 1024 / 1e6


def report_memory() -> None:
    x, y = np.random.default_rng(0).standard_normal((2, 64, 128, 4)).cumsum(axis=2) / 23
    ours = megabytes(partial(sigrep.gram, x, y))
    theirs = megabytes(partial(pysiglib.sig_kernel_gram, x, y, method="polynomial", order=5))
    print(f"64 by 64 paths of 128 points: {ours:.1f} MB beyond the input; pySigLib {theirs:.0f} MB")


def main() -> None:
    args = arguments(__doc__)
    print(f"sigrep {sigrep.__version__} for {sigrep.instruction_set}", end=", ")
    print(f"pySigLib {version('pysiglib')}")
    report_memory()
    print("Cells: errors of 1e-3, 1e-6 and 1e-10 on one thread / on two threads.\n")
    print("| Paths, points, dim | " + " | ".join(f"{o}, {k}" for k, o in COLUMNS) + " |")
    print("|---|" + "--:|" * len(COLUMNS))
    columns: list[list[float]] = [[] for _ in COLUMNS]
    for shape in SHAPES:
        row = [", ".join(map(str, shape))]
        for column, (kernel, operation) in zip(columns, COLUMNS, strict=True):
            cells = list(ratios(Problem(shape, kernel, operation), args.budget))
            column += cells
            row.append(" / ".join(" ".join(f"{c:.1f}" for c in cells[t::2]) for t in range(2)))
        print("| " + " | ".join(row) + " |", flush=True)
    for label, summary in ("Geometric mean", statistics.geometric_mean), ("Worst cell", min):
        halves = (f"**{summary(c[::2]):.1f} / {summary(c[1::2]):.1f}**" for c in columns)
        print(f"| **{label}** | " + " | ".join(halves) + " |")


if __name__ == "__main__":
    main()
