"""Times sigrep's prefixes, sliding windows and chosen words against the peers, on one thread.

Each cell is the time of the fastest peer setting over that of sigrep, in double / in float.
"""

import itertools
import sys
from collections.abc import Iterator
from functools import partial

import iisignature
import numpy as np
import pysiglib
import torch
from compare import SCALARS, Action, Array, Setting, Shape, arguments, require_agreement, seconds

import sigrep

Word = tuple[int, ...]

# (paths, points, dim, depth), and the points in a window.
WINDOWS = (
    ((1, 1001, 5, 4), 50),
    ((256, 100, 2, 3), 10),
    ((32, 200, 3, 4), 30),
    ((8, 256, 8, 3), 64),
    ((2, 2000, 4, 4), 200),
)


def walks(shape: Shape, scalar: str) -> Array:
    steps = np.random.default_rng(1).standard_normal(shape[:3]) / np.sqrt(shape[1])
    paths: Array = steps.cumsum(axis=1).astype(scalar)
    return paths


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


def window_lead(shape: Shape, window: int, scalar: str, budget: float) -> float:
    """A window of 0 stands for the prefixes."""
    paths, depth = walks(shape, scalar), shape[3]
    action: Action = partial(sigrep.prefix_signatures, paths, depth, threads=1)
    if window:
        action = partial(sigrep.sliding_signatures, paths, depth, window, threads=1)
    settings = list(
        window_settings(paths, depth, window) if window else prefix_settings(paths, depth)
    )
    for setting in settings:
        require_agreement(setting, action()[:, max(window - 1, 1) :])
    return lead(action, settings, budget)


def anisotropic(weights: Word, bound: int) -> list[Word]:
    return list(sigrep.anisotropic_words(weights, bound).words)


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


def word_lead(size: tuple[int, int, int], words: list[Word], scalar: str, budget: float) -> float:
    depth = max(map(len, words))
    paths = walks((*size, depth), scalar)
    action = partial(sigrep.word_signature, paths, sigrep.WordSet(size[2], words), threads=1)
    settings = [Setting("pySigLib sig_coef", partial(pysiglib.sig_coef, paths, words))]
    require_agreement(settings[0], action())
    for kind, horner in itertools.product((paths, torch.from_numpy(paths)), (True, False)):
        settings.append(Setting("pySigLib sig", partial(pysiglib.sig, kind, depth, horner=horner)))
    return lead(action, settings, budget)


def main() -> None:
    args = arguments(__doc__)
    torch.set_num_threads(1)
    print(
        "\n| Paths, points, dim, depth | Window | Prefixes | Sliding windows |\n|---|--:|--:|--:|"
    )
    for shape, window in WINDOWS:
        cells = (
            " / ".join(
                f"{window_lead(shape, points, scalar, args.budget):.1f}" for scalar in SCALARS
            )
            for points in (0, window)
        )
        print(f"| {', '.join(map(str, shape))} | {window} | {' | '.join(cells)} |", flush=True)
    print("\n| Set | Words | Paths, points, dim | Lead |\n|---|--:|---|--:|")
    for name, size, words in word_sets():
        cell = " / ".join(
            f"{word_lead(size, words, scalar, args.budget):.1f}" for scalar in SCALARS
        )
        print(f"| {name} | {len(words)} | {', '.join(map(str, size))} | {cell} |", flush=True)


if __name__ == "__main__":
    main()
