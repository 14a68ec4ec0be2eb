"""What a fitted model is asked: a frame of queries, a list of times, or the next steps."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ._errors import InvalidInput
from ._forecast_frames import Columns, to_frame
from ._forecast_times import (
    keeps_wall_clock,
    localize,
    to_seconds,
    typed_like,
    typed_times,
    written_like,
    zone_of,
)
from ._loader import load

_native = load("forecaster")


class Asked(NamedTuple):
    """Queries that are ready to be answered."""

    questions: Any
    keys: list[tuple[Hashable, Any]]
    """The id and time columns that the answers start with."""
    index: Any
    """That of the answers, or None."""


class History:
    """A frame of observations, read for a model."""

    def __init__(
        self, model: Any, frame: Any, date_format: str, notify: Callable[[str], None]
    ) -> None:
        self.columns = Columns(frame, "frame")
        self._model = model
        self._layout = model.layout
        self._date_format = date_format
        self._notify = notify
        self._table = self._read(notify)
        self._time = self.columns.get(self._layout.time)
        self._times: Any = None if self._time is None else typed_times(self._time)

    def _read(self, notify: Callable[[str], None]) -> Any:
        frame = self.columns.to_native(self._layout, self._layout.channels)
        return self._model.read_history(frame, self._date_format, notify)

    def _with_ids(self, series: Any, times: Any) -> list[tuple[Hashable, Any]]:
        keys = [(self.columns.label(self._layout.time), times)]
        if self._layout.id:
            ids = self.columns.ids_like(self._layout.id, self._table.ids).take(series)
            keys.insert(0, (self.columns.label(self._layout.id), ids))
        return keys

    def ask_next(self, count: int) -> Asked:
        """The next steps of each series."""
        zone = zone_of(self._times)
        if zone is not None and keeps_wall_clock(self._times):
            local = self._times.tz_localize(None)
            self.columns.replace(self._layout.time, local)
            series, seconds = self._model.next_times(self._read(lambda _: None), count).T
            seconds = to_seconds(localize(typed_like(seconds, local), zone))
        else:
            series, seconds = self._model.next_times(self._table, count).T
        times = written_like(seconds, self._time, self._table)
        if self._times is not None and len(times) > 0:  # as they were rounded
            seconds = to_seconds(typed_times(times))
        questions = _native.Questions(self._model, self._table, series, seconds, self._notify)
        return Asked(questions, self._with_ids(series.astype(np.intp), times), None)

    def _for_each_series(self, times: Any) -> Any:
        """A frame that asks each series at these times."""
        if pd.api.types.is_number(times):
            raise InvalidInput(f"queries: expected a frame or times; did you mean next={times}?")
        times = pd.Index(times if pd.api.types.is_list_like(times) else [times])
        count = len(self._table.ids) if self._layout.id else 1
        series, places = np.indices((count, len(times))).reshape(2, -1)
        keys = self._with_ids(series, times.take(places))
        return to_frame(keys)

    def ask(self, queries: Any) -> Asked:
        """The rows of a frame, or each series at each of the times in a list."""
        if not isinstance(queries, pd.DataFrame):
            queries = self._for_each_series(queries)
        columns = Columns(queries, "queries")
        layout = _native.Layout()
        layout.time, layout.id = self._layout.time, self._layout.id
        names = [*([layout.id] if layout.id else []), *columns.time_parts(layout.time)]
        keys = [(columns.label(name), columns.get(name)) for name in names]
        time = columns.get(layout.time)
        if zone_of(self._times) is not None and time is not None:
            columns.replace(layout.time, _in_zone(time, self._times.tz))
        frame = columns.to_native(layout, self._model.known)
        questions = _native.Questions(
            self._model, self._table, frame, self._date_format, self._notify
        )
        return Asked(questions, keys, None if columns.uses_index else columns.index)


def _in_zone(values: Any, zone: Any) -> Any:
    """Dates that state no zone are in this one."""
    times = typed_times(values)
    if times is None and values.dtype.kind in "iuf":
        return values  # epoch times, or stamps such as 20240131
    if times is None:
        try:
            times = pd.DatetimeIndex(pd.to_datetime(values, format="ISO8601"))
        except ValueError:
            raise InvalidInput(
                "queries: the frame's times have a zone, so these must be datetimes, "
                "or text in ISO 8601 with one offset or none"
            ) from None
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    naive = isinstance(times, pd.DatetimeIndex) and times.tz is None
    return localize(times, zone) if naive else times
