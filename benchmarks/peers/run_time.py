"""Times sigrep with its shape given at run time against the same shape fixed at compile time."""

import ctypes
import statistics

from compare import OPERATIONS, SCALARS, Problem, arguments, seconds, shapes


def slowdown(problem: Problem, operation: str, budget: float) -> float:
    fixed = run_time = float("inf")
    for _ in range(3):
        fixed = min(fixed, seconds(problem.ours(operation, 1), budget, 0))
        run_time = min(run_time, seconds(problem.ours(operation, 1, run_time=True), budget, 0))
    return run_time / fixed


def main() -> None:
    args = arguments(__doc__)
    library = ctypes.CDLL(args.library)
    print("\nRun-time shape over fixed shape, one thread: double / float.\n")
    print("| Paths, points, dim, depth | " + " | ".join(OPERATIONS) + " |")
    print("|---|" + "--:|" * len(OPERATIONS))
    ratios: dict[str, list[float]] = {name: [] for name in OPERATIONS}
    for number, shape in shapes(library):
        problems = [Problem(library, number, shape, scalar) for scalar in SCALARS]
        row = [", ".join(map(str, shape))]
        for operation in OPERATIONS:
            found = [slowdown(problem, operation, args.budget) for problem in problems]
            ratios[operation] += found
            row.append("{:.2f} / {:.2f}".format(*found))
        print("| " + " | ".join(row) + " |", flush=True)
    means = (f"**{statistics.geometric_mean(ratios[name]):.2f}**" for name in OPERATIONS)
    print("| **Geometric mean** | " + " | ".join(means) + " |")


if __name__ == "__main__":
    main()
