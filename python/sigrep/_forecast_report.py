"""A forecaster's scores and charts."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ._forecast_frames import Columns, to_frame
from ._forecast_times import written_like

_RIVALS = ["model", "baseline alone", "last value", "seasonal naive"]


@dataclass(frozen=True)
class Chart:
    """A plot, which a notebook shows."""

    svg: str = field(repr=False)

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the SVG file."""
        Path(file).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """Forecasts of readings that the model was not fitted on. It prints as the tool's tables."""

    text: str
    scores: pd.DataFrame
    """By channel, lead and rival: the mean absolute error, pinball loss and 80% coverage."""
    chart: Chart
    forecasts: pd.DataFrame | None = None
    """Of a backtest: a row for each forecast."""

    def __repr__(self) -> str:
        return self.text


def _scores(report: Any, channels: list[str]) -> pd.DataFrame:
    rows = report.scores()
    channel, lead, rival, count = rows[:, :4].astype(np.int64).T
    keys = {
        "channel": pd.Index(channels).take(channel),
        "lead": lead,
        "rival": pd.Index(_RIVALS).take(rival),
        "forecasts": count,
    }
    return to_frame(list(keys.items()), rows[:, 4:], ["error", "pinball", "coverage"])


def past_forecasts(report: Any, table: Any, data: Columns, layout: Any) -> pd.DataFrame:
    """A row for each forecast of a backtest, with the ids and times as `data` has them."""
    rows = report.forecasts()
    series, channel, lead = rows[:, [0, 1, 4]].astype(np.int64).T
    ids = data.ids_like(layout.id, table.ids) if layout.id else pd.Index(table.ids)
    keys = {
        "id": ids.take(series),
        "channel": pd.Index(table.channels).take(channel),
        "origin": written_like(rows[:, 2], data.get(layout.time), table),
        "time": written_like(rows[:, 3], data.get(layout.time), table),
        "lead": lead,
    }
    return to_frame(list(keys.items()), rows[:, 5:], ["value", "mean", "sd", "q0.1", "q0.9"])


def to_report(report: Any, table: Any, forecasts: pd.DataFrame | None = None) -> Report:
    """The library's report on the series in `table`."""
    return Report(report.text, _scores(report, table.channels), Chart(report.chart), forecasts)
