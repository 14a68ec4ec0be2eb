"""Times the dense reservoir's Euler step in NumPy beside sigrep's reservoirs, on one thread.

The shapes are d = 3, tanh, double, and 256 paths of 100 steps. The argument is bench_reservoir.
"""

import json
import subprocess
import sys
import time

import numpy as np

CHANNELS, PATHS, STEPS, REPEATS = 3, 256, 100, 5


def numpy_seconds(size: int, block: int, by_exp: bool) -> float:
    """The best time per path and step, with `block` paths at a time and no temporaries.

    On some processors NumPy's tanh is slower than 1 - 2 / (exp(2 z) + 1), which `by_exp` takes.
    """
    random = np.random.default_rng(1)
    matrices = random.normal(0, size**-0.5, (CHANNELS, size, size))
    biases = random.normal(0, 1, (CHANNELS, size))
    start = random.normal(0, 1, size)
    steps = random.normal(0, (STEPS * CHANNELS) ** -0.5, (STEPS, PATHS, 1, CHANNELS))

    factor = 2 if by_exp else 1
    stacked = np.ascontiguousarray(factor * matrices.reshape(-1, size).T)
    fields, change = np.empty((block, CHANNELS * size)), np.empty((block, 1, size))
    by_channel, flat_biases = fields.reshape(block, CHANNELS, size), factor * biases.ravel()
    best = float("inf")
    for _ in range(REPEATS):
        began = time.process_time()
        states = np.tile(start, (PATHS, 1))
        for first in range(0, PATHS, block):
            part = states[first : first + block]
            for step in steps[:, first : first + block]:
                np.matmul(part, stacked, out=fields)
                fields += flat_biases
                if by_exp:
                    np.exp(fields, out=fields)
                    fields += 1
                    np.divide(-2, fields, out=fields)
                    fields += 1
                else:
                    np.tanh(fields, out=fields)
                np.matmul(step, by_channel, out=change)
                part += change[:, 0]
        best = min(best, time.process_time() - began)

    plain = start
    for step in steps[:, 0, 0]:
        plain = plain + step @ np.tanh(matrices @ plain + biases)
    np.testing.assert_allclose(states[0], plain, atol=1e-10)
    return best / (PATHS * STEPS)


def main() -> None:
    command = [
        sys.argv[1],
        "--benchmark_filter=<double, 3, (128|256)>",
        "--benchmark_format=json",
        f"--benchmark_repetitions={REPEATS}",
        "--benchmark_min_time=0.1",
    ]
    runs = json.loads(subprocess.check_output(command))["benchmarks"]
    ways = [(block, by_exp) for block in (64, 256) for by_exp in (False, True)]
    peer = {k: min(numpy_seconds(k, *way) for way in ways) for k in (128, 256)}
    print(f"Microseconds per path and step; NumPy {np.__version__} runs the dense step.")
    print("| Reservoir | k | sigrep | NumPy | Speed-up | Of the FMA peak |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind, k in (("dense", 128), ("dense", 256), ("shift", 256)):
        name = f"{kind}<double, 3, {k}>"
        best = min((run for run in runs if run["name"] == name), key=lambda run: run["each"])
        ours = best["each"]
        peak = f"{best['of_peak']:.0%}" if kind == "dense" else ""
        times = f"{1e6 * ours:.2f} | {1e6 * peer[k]:.2f}"
        print(f"| {kind} | {k} | {times} | {peer[k] / ours:.2f} | {peak} |")


if __name__ == "__main__":
    main()
