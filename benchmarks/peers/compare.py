"""Times sigrep, pySigLib and iisignature side by side, after checking that they agree.

Each cell of the table is the time of the fastest peer setting over that of sigrep.
"""

import argparse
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
from pysiglib import torch_api

import sigrep

Array = np.ndarray[Any, Any]
Shape = tuple[int, int, int, int]
Action = Callable[[], Any]

OPERATIONS = ("signature", "log-signature", "backward", "torch")
SCALARS = ("float64", "float32")
THREADS = (1, 2)

# (paths, points, dim, depth)
SHAPES = (
    (256, 100, 2, 3),
    (256, 100, 2, 6),
    (256, 100, 3, 4),
    (128, 256, 4, 6),
    (32, 128, 8, 4),
    (32, 128, 4, 7),
    (16, 128, 16, 4),
    (1, 10000, 3, 5),
    (1, 20, 3, 3),
    (1000, 50, 5, 3),
    (64, 500, 6, 4),
    (200, 30, 12, 3),
    (8, 2000, 2, 8),
    (50, 200, 37, 2),
    (3, 777, 7, 5),
)


class IisignatureFunction(torch.autograd.Function):
    """iisignature has no autograd of its own."""

    @staticmethod
    def forward(ctx: Any, paths: torch.Tensor, depth: int) -> torch.Tensor:
        ctx.arguments = paths.detach().numpy(), depth
        return torch.from_numpy(iisignature.sig(*ctx.arguments))

    @staticmethod
    def backward(ctx: Any, cotangents: torch.Tensor) -> tuple[torch.Tensor, None]:
        return torch.from_numpy(iisignature.sigbackprop(cotangents.numpy(), *ctx.arguments)), None


@dataclass
class Setting:
    """One way to ask a peer for a result."""

    name: str
    action: Action
    share: float = 1.0  # of the batch
    same_basis: bool = True


class Problem:
    """Random walks of one shape and scalar, and each library's calls on them."""

    def __init__(self, shape: Shape, scalar: str) -> None:
        count, points, self.dim, self.depth = shape
        random = np.random.default_rng(SHAPES.index(shape))
        steps = random.standard_normal((count, points, self.dim)) / np.sqrt(points)
        self.paths = steps.cumsum(axis=1).astype(scalar)
        self.signatures = sigrep.signature(self.paths, self.depth)
        self.size = self.signatures.shape[1]
        self.cotangents = random.standard_normal(self.signatures.shape).astype(scalar)

    def both_passes(self, function: Callable[..., Any], count: int | None = None) -> Action:
        """A forward and a backward pass in torch, on the first `count` paths."""
        paths = torch.from_numpy(self.paths[:count]).requires_grad_()
        cotangents = torch.from_numpy(self.cotangents[:count])
        return lambda: torch.autograd.grad(function(paths, self.depth), paths, cotangents)[0]

    def ours(self, operation: str, threads: int) -> Action:
        arguments = self.paths, self.depth
        actions: dict[str, Action] = {
            "signature": partial(sigrep.signature, *arguments, threads),
            "log-signature": partial(sigrep.log_signature, *arguments, "lyndon_brackets", threads),
            "backward": partial(
                sigrep.signature_backward, *arguments, self.cotangents, self.signatures, threads
            ),
            "torch": self.both_passes(partial(sigrep.torch.signature, threads=threads)),
        }
        return actions[operation]

    def pysiglib_settings(self, operation: str, threads: int) -> Iterator[Setting]:
        if operation == "torch":
            for horner in True, False:
                action = self.both_passes(partial(torch_api.sig, horner=horner, n_jobs=threads))
                yield Setting(f"pySigLib n_jobs={threads} horner={horner}", action)
            return
        arrays = [self.paths, self.signatures, self.cotangents]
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
        elif operation == "torch":
            yield Setting("iisignature", self.both_passes(IisignatureFunction.apply, count), share)
        elif operation == "backward":
            action = partial(iisignature.sigbackprop, self.cotangents[:count], paths, self.depth)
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
    expected = np.asarray(problem.ours(operation, 1)())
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


def arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--budget", type=float, default=0.02, help="seconds for each turn of a race"
    )
    return parser.parse_args()


def main() -> None:
    args = arguments(__doc__)

    print(f"sigrep {sigrep.__version__} for {sigrep.instruction_set}", end=", ")
    print(f"pySigLib {version('pysiglib')}, iisignature {version('iisignature')}")
    print("Cells: double on 1 and 2 threads / float on 1 and 2 threads. Times: double, 1 thread.\n")
    print(
        "| Paths, points, dim, depth | "
        + " | ".join(f"{name} | µs per path" for name in OPERATIONS)
        + " |"
    )
    print("|---|" + "--:|--:|" * len(OPERATIONS))
    ratios: dict[str, list[float]] = {name: [] for name in OPERATIONS}
    for shape in SHAPES:
        problems = [Problem(shape, scalar) for scalar in SCALARS]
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
