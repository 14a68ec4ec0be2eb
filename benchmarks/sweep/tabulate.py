"""Prints one table from two builds of a program: `first (second)`, in nanoseconds."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

Cells = dict[tuple[str, str], float]
ROUNDS, ROWS_PER_SERIES = 2, 50


def time_benchmark(program: Path) -> Cells:
    """The seconds in each cell that support/sweep.hpp has registered."""
    command = [str(program), "--benchmark_filter=^sweep/", "--benchmark_format=json"]
    cells = {}
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        _, row, column, *_ = run["name"].split("/")
        cells[row, column] = run["each"]
    return cells


def write_walks(file: Path, series: int, channels: int) -> None:
    draw = random.Random(1)
    with file.open("w") as out:
        print("id,t", *(f"x{channel}" for channel in range(channels)), sep=",", file=out)
        for number in range(series):
            values = [0.0] * channels
            for row in range(ROWS_PER_SERIES):
                values = [value + draw.gauss(0, 1) for value in values]
                print(number, row, *(f"{value:.4f}" for value in values), sep=",", file=out)


def time_tool(program: Path) -> Cells:
    """The seconds per row of whole commands, with their reading and writing."""
    commands = {
        "fit --epochs 2": "fit data.csv --time t --id id --epochs 2 -o model --threads 1",
        "predict --before": "predict model data.csv --at data.csv --before --threads 1",
    }
    cells = {}
    with tempfile.TemporaryDirectory() as folder:
        for channels in (1, 5, 37):
            for series in (200, 2000):
                rows = series * ROWS_PER_SERIES
                write_walks(Path(folder, "data.csv"), series, channels)
                for name, arguments in commands.items():
                    command = [str(program), *arguments.split()]
                    began = time.perf_counter()
                    subprocess.run(command, cwd=folder, capture_output=True, check=True)
                    cells[name, f"{rows} x {channels}"] = (time.perf_counter() - began) / rows
    return cells


def shown(seconds: float) -> str:
    nanoseconds = seconds * 1e9
    return f"{nanoseconds:#.2g}" if nanoseconds < 9.95 else f"{float(f'{nanoseconds:.3g}'):,.0f}"


def print_table(title: str, cells: dict[tuple[str, str], str]) -> None:
    """Prints the cells by row and column, in the order of their first appearance."""
    columns = dict.fromkeys(column for _, column in cells)
    print(f"| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in dict.fromkeys(row for row, _ in cells):
        print(f"| {row} | {' | '.join(cells.get((row, column), '') for column in columns)} |")
    print(flush=True)


def main() -> None:
    programs = [Path(argument) for argument in sys.argv[1:]]
    measure = time_tool if programs[0].name == "forecast" else time_benchmark
    rounds = [[measure(program) for program in programs] for _ in range(ROUNDS)]

    def cell(place: tuple[str, str]) -> str:
        first, second = (min(each[build][place] for each in rounds) for build in (0, 1))
        return f"{shown(first)} ({shown(second)})"

    print_table(programs[0].name, {place: cell(place) for place in rounds[0][0]})


if __name__ == "__main__":
    main()
