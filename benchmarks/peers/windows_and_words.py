"""Times sigrep's prefixes, sliding windows and chosen words against the peers, on one thread.

Each cell is the time of the fastest peer setting over that of sigrep, in double / in float.
"""

import ctypes
import itertools
import sys
from collections.abc import Iterator
from functools import partial

import iisignature
import numpy as np
import pysiglib
import torch
from compare import SCALARS, Action, Array, Setting, Shape, arguments, require_agreement, seconds

Word = tuple[int, ...]

# (paths, points, dim, depth), and the points in a window.
WINDOWS = (
    ((1, 1001, 5, 4), 50),
    ((256, 100, 2, 3), 10),
    ((32, 200, 3, 4), 30),
    ((8, 256, 8, 3), 64),
    ((2, 2000, 4, 4), 200),
)


class Job(ctypes.Structure):
    """Mirrors windows_and_words.cpp."""

    _fields_ = [
        *((name, ctypes.c_int) for name in ("paths", "points", "dim", "depth", "window")),
        *((name, ctypes.c_int) for name in ("scalar_bytes", "threads")),
        *((name, ctypes.c_void_p) for name in ("words", "data", "out")),
    ]


def walks(shape: Shape, scalar: str) -> Array:
    steps = np.random.default_rng(1).standard_normal(shape[:3]) / np.sqrt(shape[1])
    paths: Array = steps.cumsum(axis=1).astype(scalar)
    return paths


def ours(
    library: ctypes.CDLL, paths: Array, depth: int, window: int, words: int, out: Array
) -> Action:
    """Fills `out`, and returns the same call for timing."""
    fields = (*paths.shape, depth, window, paths.itemsize, 1, words, paths.ctypes.data)
    library.sigrep_run_job(ctypes.byref(Job(*fields, out.ctypes.data)))
    return partial(library.sigrep_run_job, ctypes.byref(Job(*fields, None)))


def lead(action: Action, settings: list[Setting], budget: float) -> float:
    """The fastest setting races sigrep in turns."""
    timed = [
        (seconds(setting.action, budget / 4, 0) / setting.share, setting) for setting in settings
    ]
    theirs, fastest = min(timed, key=lambda entry: entry[0])
    best = float("inf")
    for _ in range(3):
        best = min(best, seconds(action, budget, 0))
        theirs = min(theirs, seconds(fastest.action, budget, 0) / fastest.share)
    print(f"{best:.3g} s against {theirs:.3g} s of {fastest.name}", file=sys.stderr)
    return theirs / best


def joined_prefixes(paths: Array, depth: int) -> Array:
    """pySigLib's cheapest way: one `sig_join` for each step of the whole batch."""
    steps = np.ascontiguousarray(np.diff(paths, axis=1).swapaxes(0, 1))
    rows = [pysiglib.sig(np.ascontiguousarray(paths[:, :2]), depth)]
    for step in steps[1:]:
        rows.append(pysiglib.sig_join(rows[-1], step.copy(), paths.shape[2], depth))
    return np.stack(rows, axis=1)


def prefix_settings(paths: Array, depth: int) -> Iterator[Setting]:
    yield Setting("iisignature", partial(iisignature.sig, paths, depth, 2))
    yield Setting("pySigLib sig_join", partial(joined_prefixes, paths, depth))


def streamed_windows(paths: Array, depth: int, window: int) -> Array:
    stream = pysiglib.SigWindowStream(paths.shape[2], depth, window)
    stream.push_batch(paths)
    return np.asarray(stream.sig()).swapaxes(0, 1)


def window_settings(paths: Array, depth: int, window: int) -> Iterator[Setting]:
    """The peers give only the full windows, and copying those out of the paths is not timed."""
    views = np.lib.stride_tricks.sliding_window_view(paths, window, axis=1)
    copies = views.swapaxes(2, 3).copy()
    yield Setting("pySigLib on copies", partial(pysiglib.sig, copies, depth))
    yield Setting("pySigLib SigWindowStream", partial(streamed_windows, paths, depth, window))
    yield Setting("iisignature", partial(iisignature.sig, copies[:1], depth), 1 / len(paths))


def window_lead(
    library: ctypes.CDLL, shape: Shape, window: int, scalar: str, budget: float
) -> float:
    """A window of 0 stands for the prefixes."""
    paths, depth = walks(shape, scalar), shape[3]
    rows = np.empty((*shape[:2], iisignature.siglength(shape[2], depth) + 1), scalar)
    action = ours(library, paths, depth, window, 0, rows)
    settings = list(
        window_settings(paths, depth, window) if window else prefix_settings(paths, depth)
    )
    for setting in settings:
        require_agreement(setting, rows[:, max(window - 1, 1) :, 1:])
    return lead(action, settings, budget)


def anisotropic(weights: Word, bound: int) -> list[Word]:
    return [
        (letter, *rest)
        for letter, weight in enumerate(weights)
        if weight <= bound
        for rest in [(), *anisotropic(weights, bound - weight)]
    ]


def word_sets() -> Iterator[tuple[str, tuple[int, int, int], list[Word]]]:
    """The kernels were tuned on the first only."""
    yield "Weights 2, 1, 1, 1 up to 6", (64, 200, 4), anisotropic((2, 1, 1, 1), 6)
    yield "Weights 1, 1, 2, 2, 3 up to 6", (100, 150, 5), anisotropic((1, 1, 2, 2, 3), 6)
    random = np.random.default_rng(2)
    scattered = [
        tuple(map(int, random.integers(8, size=random.integers(1, 6)))) for _ in range(300)
    ]
    yield "Random, up to length 5", (48, 300, 8), scattered
    one_price = [
        word
        for length in range(1, 6)
        for word in itertools.product(range(6), repeat=length)
        if sum(letter > 0 for letter in word) <= 2
    ]
    yield "At most two letters that are not time, up to length 5", (3, 3000, 6), one_price


def word_lead(
    library: ctypes.CDLL, size: tuple[int, int, int], words: list[Word], scalar: str, budget: float
) -> float:
    depth = max(map(len, words))
    paths = walks((*size, depth), scalar)
    spelling = np.array([number for word in words for number in (len(word), *word)], np.intc)
    library.sigrep_words.restype = ctypes.c_void_p
    handle = library.sigrep_words(size[2], len(words), ctypes.c_void_p(spelling.ctypes.data))
    rows = np.empty((len(paths), len(words)), scalar)
    action = ours(library, paths, depth, 0, handle, rows)
    settings = [Setting("pySigLib sig_coef", partial(pysiglib.sig_coef, paths, words))]
    require_agreement(settings[0], rows)
    for kind, horner in itertools.product((paths, torch.from_numpy(paths)), (True, False)):
        settings.append(Setting("pySigLib sig", partial(pysiglib.sig, kind, depth, horner=horner)))
    return lead(action, settings, budget)


def main() -> None:
    args = arguments(__doc__)
    library = ctypes.CDLL(args.library)
    torch.set_num_threads(1)
    print(
        "\n| Paths, points, dim, depth | Window | Prefixes | Sliding windows |\n|---|--:|--:|--:|"
    )
    for shape, window in WINDOWS:
        cells = (
            " / ".join(
                f"{window_lead(library, shape, points, scalar, args.budget):.1f}"
                for scalar in SCALARS
            )
            for points in (0, window)
        )
        print(f"| {', '.join(map(str, shape))} | {window} | {' | '.join(cells)} |", flush=True)
    print("\n| Set | Words | Paths, points, dim | Lead |\n|---|--:|---|--:|")
    for name, size, words in word_sets():
        cell = " / ".join(
            f"{word_lead(library, size, words, scalar, args.budget):.1f}" for scalar in SCALARS
        )
        print(f"| {name} | {len(words)} | {', '.join(map(str, size))} | {cell} |", flush=True)


if __name__ == "__main__":
    main()
