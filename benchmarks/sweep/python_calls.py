"""Times the Python package on one thread, in nanoseconds, on the inputs of the C++ benchmarks."""

import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
from tabulate import print_table, shown

import sigrep

Cases = dict[str, tuple[int, Callable[[], object]]]  # steps or calls, and the operation
PATHS, STEPS = 96, 150


def walks(scalar: str, paths: int, steps: int, dim: int) -> Any:
    draws = np.random.default_rng(1).normal(0, (steps + 1) ** -0.5, (paths, steps + 1, dim))
    return draws.cumsum(axis=1).astype({"double": np.float64, "float": np.float32}[scalar])


def pushes(encoder: sigrep.Encoder, path: Any) -> Cases:
    def run(pieces: list[Any]) -> None:
        encoder.reset()
        for piece in pieces:
            encoder.push(piece)

    points = list(path)
    return {
        "stream": (len(path) - 1, lambda: run([path])),
        "stream, point by point": (len(path) - 1, lambda: run(points)),
    }


def signature_cases(scalar: str, dim: int, depth: int) -> Cases:
    s, steps = sigrep, PATHS * STEPS
    batch = walks(scalar, PATHS, STEPS, dim)
    path = batch.reshape(-1, dim)[: steps + 1]
    ragged = [path[i : i + 1 + i * 300 // (PATHS - 1)] for i in range(PATHS)]
    tiny, few = path[:13], path[: 16 * 61].reshape(16, 61, dim)
    short, long = path[: PATHS * 5].reshape(PATHS, 5, dim), path[:1001]
    sigs, logs, sig = (
        s.signature(batch, depth),
        s.log_signature(batch, depth),
        s.signature(tiny, depth),
    )
    prefixes = s.prefix_signatures(few, depth)
    words = s.anisotropic_words([1] * (dim - 1) + [2], depth)
    on_words = s.word_signature(batch, words)
    return {
        "batch": (steps, lambda: s.signature(batch, depth, 1)),
        "ragged": (steps, lambda: s.signature(ragged, depth, 1)),
        "short_paths": (PATHS * 4, lambda: s.signature(short, depth, 1)),
        "single_long": (steps, lambda: s.signature(path, depth, 1)),
        "single_150": (STEPS, lambda: s.signature(batch[0], depth, 1)),
        "single_12": (12, lambda: s.signature(tiny, depth, 1)),
        **pushes(s.SignatureStream(dim, depth), long),
        "sliding_stream": pushes(s.SlidingSignature(dim, depth, 50), long)["stream"],
        "log_batch": (steps, lambda: s.log_signature(batch, depth, threads=1)),
        "log_single_12": (12, lambda: s.log_signature(tiny, depth, threads=1)),
        "backward_batch": (steps, lambda: s.signature_backward(batch, depth, sigs, sigs, 1)),
        "backward_single_12": (12, lambda: s.signature_backward(tiny, depth, sig, sig, 1)),
        "log_backward_batch": (
            steps,
            lambda: s.log_signature_backward(batch, depth, logs, threads=1),
        ),
        "words": (steps, lambda: s.word_signature(batch, words, 1)),
        "words_backward": (steps, lambda: s.word_signature_backward(batch, words, on_words, 1)),
        "dyadic": (steps, lambda: s.dyadic_signatures(batch, depth, 3, 1)),
        "intervals": (PATHS * 11 * 49, lambda: s.strided_signatures(batch, depth, 50, 10, 1)),
        "prefixes": (1000, lambda: s.prefix_signatures(long, depth, 1)),
        "sliding": (1000, lambda: s.sliding_signatures(long, depth, 50, 1)),
        "prefixes_backward": (960, lambda: s.prefix_signatures_backward(few, depth, prefixes, 1)),
        "sliding_backward": (
            960,
            lambda: s.sliding_signatures_backward(few, depth, 20, prefixes, 1),
        ),
        "product": (1, lambda: s.combine_signatures(sig, sig, dim, depth, 1)),
        "products": (PATHS, lambda: s.combine_signatures(sigs, sigs, dim, depth, 1)),
        "to_log_signature": (1, lambda: s.to_log_signature(sig, dim, depth)),
        "add_time": (steps, lambda: s.add_time(batch)),
        "lead_lag": (steps, lambda: s.lead_lag(batch)),
    }


def encoder_cases(encoder: sigrep.Reservoir, batch: Any) -> Cases:
    states = encoder.final_states(batch)
    steps = batch.shape[0] * (batch.shape[1] - 1)
    return {
        "batch": (steps, lambda: encoder.final_states(batch, 1)),
        "prefixes": (steps, lambda: encoder.prefix_states(batch, 1)),
        **pushes(encoder, batch[0]),
        "backward": (steps, lambda: encoder.final_states_backward(batch, states, 1)),
    }


def reservoir_cases(scalar: str, dim: int) -> Cases:
    batch = walks(scalar, 48, 50, dim)
    encoders = {
        "dense": sigrep.RandomizedSignature(dim, 100, dtype=batch.dtype),
        "shift": sigrep.ShiftReservoir(dim, 100, dtype=batch.dtype),
        "sketch": sigrep.SignatureSketch(dim, 100, 4, dtype=batch.dtype),
    }
    return {
        f"{name} {way}": case
        for name, encoder in encoders.items()
        for way, case in encoder_cases(encoder, batch).items()
    }


def seconds(count: int, operation: Callable[[], object]) -> float:
    """The best of three runs of about 10 ms, over `count`."""
    calls = 1 + int(0.01 / min(timeit.repeat(operation, number=1, repeat=2)))
    return min(timeit.repeat(operation, number=calls, repeat=3)) / calls / count


def report(title: str, columns: dict[str, Cases]) -> None:
    cells = {
        (row, column): shown(seconds(*case))
        for column, cases in columns.items()
        for row, case in cases.items()
    }
    print_table(title, cells)


def main() -> None:
    shapes = [("double", 3, 3), ("double", 2, 7), ("float", 5, 4), ("double", 37, 2)]
    report(
        "Python, signatures",
        {", ".join(map(str, shape)): signature_cases(*shape) for shape in shapes},
    )
    dims = [("double", 1), ("double", 5), ("double", 37), ("float", 5)]
    report(
        "Python, reservoirs",
        {f"{scalar}, d = {dim}": reservoir_cases(scalar, dim) for scalar, dim in dims},
    )


if __name__ == "__main__":
    main()
