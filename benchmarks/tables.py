"""Times the forecaster through the `forecast` tool and through Python, on made-up tables.

Usage: python benchmarks/tables.py build/default/bin/forecast

It prints CPU seconds on one thread. The tool's `fit` includes the second fit for its report.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import sigrep

# Series, rows, channels, the step and the season in steps.
TABLES = [
    (1, 120, 1, "MS", 12),
    (2000, 50, 1, "D", 7),
    (1, 100_000, 1, "h", 24),
    (1, 1000, 50, "D", 7),
]


def make_table(series: int, rows: int, channels: int, step: str, season: int) -> Any:
    """Random walks with a season and noise."""
    walk, noise = np.random.default_rng(7).normal(size=(2, series, rows, channels))
    wave = np.sin(2 * np.pi * np.arange(rows) / season)[:, None]
    values = 50 + 0.3 * walk.cumsum(axis=1) + 3 * wave + noise
    frame = pd.DataFrame(values.reshape(-1, channels).round(3)).add_prefix("c")
    dates = pd.date_range("2015-01-01", periods=rows, freq=step)
    return frame.assign(
        id=np.repeat(np.arange(series), rows).astype(str), date=np.tile(dates, series)
    )


def python_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def tool_seconds(*arguments: str | Path) -> float:
    command = [sys.argv[1], *arguments, "--threads", "1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime


def measure(frame: Any, folder: Path) -> list[float]:
    data, file = folder / "data.csv", folder / "model"
    frame.to_csv(data, index=False)
    model = sigrep.Forecaster(threads=1)
    return [
        tool_seconds("fit", data, "--time", "date", "--id", "id", "-o", file),
        python_seconds(lambda: model.fit(frame, "date", "id")),
        tool_seconds("predict", file, data, "--next", "12"),
        python_seconds(lambda: model.predict(frame, next=12)),
        python_seconds(lambda: model.predict(frame, frame[:0])),
    ]


def main() -> None:
    print(
        "| Series x rows x channels | Fit, tool | Python | Next 12, tool | Python | Of that, reading |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for table in TABLES:
        with tempfile.TemporaryDirectory() as folder:
            seconds = measure(make_table(*table), Path(folder))
        size = " x ".join(f"{count:,}" for count in table[:3])
        print(f"| {size} | {' | '.join(f'{one:.3g}' for one in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
