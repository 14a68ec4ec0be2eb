"""The forecaster on pandas frames. Its models are those of the `forecast` tool and of C++."""

import operator
import os
import sys
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ._errors import InvalidInput
from ._forecast_frames import Columns, as_text, as_texts, to_frame
from ._forecast_queries import Asked, History
from ._forecast_report import Chart, Report, past_forecasts, to_report
from ._loader import load

__all__ = ["Chart", "DataWarning", "Epoch", "Forecaster", "Report"]

_native = load("forecaster")

Frame: TypeAlias = pd.DataFrame | pd.Series
Labels = Hashable | Sequence[Hashable]
Period = str | float | timedelta


class DataWarning(UserWarning):
    """Something about the data that is no error, such as a column that was left out."""


class Epoch(NamedTuple):
    """What `progress` hears after each pass over the data."""

    epoch: int
    epochs: int
    train_loss: float
    validation_loss: float
    best_epoch: int


@contextmanager
def _notes() -> Iterator[Callable[[str], None]]:
    """Collects the library's notes, and then warns of them at the caller of a public method."""
    notes: list[str] = []
    yield notes.append
    for note in notes:
        warnings.warn(note, DataWarning, stacklevel=4)


def _whole(name: str, value: Any, least: int = 0, most: int = 2**31 - 1) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name}: expected a whole number, got {value!r}") from None
    if not least <= number <= most:
        raise InvalidInput(f"{name}: expected a whole number from {least} to {most}, got {number}")
    return number


def _period_texts(period: Any) -> list[str]:
    if period is None:
        return []
    periods = period if pd.api.types.is_list_like(period) else [period]
    return [
        f"{pd.Timedelta(one).total_seconds():f}s"
        if isinstance(one, timedelta | np.timedelta64)
        else as_text(one)
        for one in periods
    ] or ["none"]


class Forecaster:
    """Forecasts irregular, partly observed series, with uncertainty.

    Kalman filters follow each series, and a PD-NJ-ODE that is learnt across them corrects their
    means and spreads.

    Args:
        seed: Fixes the splits and the training.
        horizon: The steps ahead that matter; 0 chooses. A step is the usual gap between readings.
        period: The seasons, or "none"; by default they are found. With dates each is a number of
            steps, a timedelta, or text such as "1d", "1w" or "1y". Otherwise it is in the unit of
            the times.
        allow_negative: Lets a channel that was never negative be forecast below 0.
        epochs: Passes over the data; 0 chooses by its size.
        threads: 0 takes all. The result does not depend on it.
        progress: True writes the losses and the time left to standard error. A function gets each
            `Epoch`, and may return False to stop.
    """

    def __init__(
        self,
        *,
        seed: int = 1,
        horizon: int = 0,
        period: Period | Sequence[Period] | None = None,
        allow_negative: bool = False,
        epochs: int = 0,
        threads: int = 0,
        progress: bool | Callable[[Epoch], bool | None] = False,
    ) -> None:
        self.seed = seed
        self.horizon = horizon
        self.period = period
        self.allow_negative = allow_negative
        self.epochs = epochs
        self.threads = threads
        self.progress = progress
        self._model: Any = None

    def fit(
        self,
        frame: Frame,
        time: Labels = None,
        id: Hashable = None,
        *,
        columns: Labels = None,
        long: tuple[Hashable, Hashable] | None = None,
        static: Labels = None,
        known: Labels = None,
        inputs: Labels = None,
        date_format: str = "",
    ) -> "Forecaster":
        """Learns from all of `frame`, and returns this forecaster.

        Ctrl-C raises KeyboardInterrupt, and leaves it with the best model so far, if there is one.

        Args:
            frame: Observations, in any order. Levels of its index can be named like columns.
            time: The column of times, or several such as year and month. By default it is the
                index, or else the one column of datetimes.
            id: The column that tells series apart; without it the frame is one series.
            columns: The channels to forecast; by default all other columns of numbers.
            long: For one reading per row, the columns with the channel's name and the value.
            static: Columns that are constant in each series: numbers or words.
            known: Channels that are known ahead, and come with the queries.
            inputs: Channels that are read but not forecast.
            date_format: For dates in text that are ambiguous or unusual, such as "%d/%m/%Y".
        """
        with _notes() as notify:
            task, _, watch = self._task(
                Columns(frame, "frame"),
                notify,
                time,
                id,
                columns,
                long,
                static,
                known,
                inputs,
                date_format,
            )
        self._model = task.fit(watch)
        watch.raise_error()
        return self

    def predict(
        self,
        frame: Frame,
        queries: Any = None,
        *,
        next: int | None = None,
        quantiles: float | str | Sequence[float | str] = (),
        before: bool = False,
        date_format: str = "",
    ) -> pd.DataFrame:
        """Forecasts: the id and the time, then "A" and "A_sd" for each channel "A".

        A query without an earlier observation gets NaN.

        Args:
            frame: The observations, with the columns of `fit`. They may be of new series.
            queries: A frame with the id and time columns and those known ahead, whose order the
                answers keep. Or times, at which every series is asked.
            next: In place of `queries`, so many usual steps after each series' last reading.
            quantiles: Levels of further columns, such as "A_q0.9".
            before: A forecast knows only observations before its time, not also those at it.
            date_format: As in `fit`, whose format is preferred anyway.
        """
        with _notes() as notify:
            asked, label = self._ask(frame, queries, next, date_format, notify)
            names, values = asked.questions.forecasts(
                as_texts(quantiles), bool(before), _whole("threads", self.threads)
            )
        targets = set(self._model.targets)
        answers = to_frame(asked.keys, values, [label(n) if n in targets else n for n in names])
        return answers if asked.index is None else answers.set_axis(asked.index)

    def sample(
        self,
        frame: Frame,
        queries: Any = None,
        *,
        next: int | None = None,
        samples: int = 100,
        seed: int = 1,
        before: bool = False,
        date_format: str = "",
    ) -> pd.DataFrame:
        """Whole paths of each series: the id, the time, "sample" from 1, and the channels.

        They start from the rows up to the series' first query. The other arguments are as in
        `predict`.
        """
        with _notes() as notify:
            asked, label = self._ask(frame, queries, next, date_format, notify)
            targets = self._model.targets
            rows = asked.questions.sample(
                len(targets),
                _whole("samples", samples, 1),
                _whole("seed", seed, 0, 2**64 - 1),
                bool(before),
                _whole("threads", self.threads),
            )
        query, path = rows[:, :2].astype(np.int64).T
        keys = [*((name, column.take(query)) for name, column in asked.keys), ("sample", path)]
        return to_frame(keys, rows[:, 2:], map(label, targets))

    def plot(
        self,
        frame: Frame,
        queries: Any = None,
        *,
        next: int | None = None,
        before: bool = False,
        date_format: str = "",
    ) -> Chart:
        """A fan chart of the first six series and channels. The arguments are as in `predict`."""
        with _notes() as notify:
            asked, _ = self._ask(frame, queries, next, date_format, notify)
        return Chart(asked.questions.chart(bool(before), _whole("threads", self.threads)))

    def backtest(
        self,
        frame: Frame,
        time: Labels = None,
        id: Hashable = None,
        *,
        origins: int = 5,
        **columns: Any,
    ) -> Report:
        """Fits another model up to the first of some rolling origins, and scores it from each.

        The other arguments are as in `fit`. Without any, a fitted forecaster takes its own.
        """
        data = Columns(frame, "frame")
        with _notes() as notify:
            task, layout, watch = self._task(
                data, notify, **self._or_own(time=time, id=id, **columns)
            )
        report = task.backtest(_whole("origins", origins, 1), watch)
        watch.raise_error()
        return to_report(report, task.table, past_forecasts(report, task.table, data, layout))

    def report(
        self, frame: Frame, time: Labels = None, id: Hashable = None, **columns: Any
    ) -> Report:
        """Fits another model without a tenth of the data, and scores it on that tenth.

        The other arguments are as in `backtest`.
        """
        with _notes() as notify:
            task, _, watch = self._task(
                Columns(frame, "frame"), notify, **self._or_own(time=time, id=id, **columns)
            )
        report = task.hold_out(watch)
        watch.raise_error()
        if report is None:
            raise InvalidInput("frame: it is too short to hold any out, so there is no report")
        return to_report(report, task.table)

    def describe(self) -> str:
        """For each channel, what the filters found and what the network adds, in words."""
        return str(self._fitted().description())

    def info(self) -> str:
        """That with the channels' numbers, the columns, the network's size and its training."""
        return str(self._fitted().info())

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes the model file, atomically."""
        self._fitted().save(os.fspath(file))

    @classmethod
    def load(cls, file: str | os.PathLike[str], *, threads: int = 0) -> "Forecaster":
        """The forecaster in a file from `save`, the `forecast` tool or C++."""
        forecaster = cls(threads=threads)
        forecaster._model = _native.Model.load(os.fspath(file))
        return forecaster

    def __getstate__(self) -> dict[str, Any]:
        """The model travels as the bytes of its file. A function for `progress` stays behind."""
        model = None if self._model is None else self._model.to_bytes()
        return {**vars(self), "_model": model, "progress": self.progress is True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._model is not None:
            self._model = _native.Model.from_bytes(self._model)

    def __repr__(self) -> str:
        state = "not fitted" if self._model is None else f"of {self._model.targets[:10]}"
        return f"<Forecaster {state}>"

    def _fitted(self) -> Any:
        if self._model is None:
            raise InvalidInput("the forecaster is not fitted; call fit or load first")
        return self._model

    def _watch(self) -> Any:
        progress = self.progress
        if not callable(progress):
            return _native.Watch(sys.stderr.write if progress else None, None)

        def on_epoch(*figures: Any) -> bool:
            answer = progress(Epoch(*figures))
            return answer is None or bool(answer)

        return _native.Watch(None, on_epoch)

    def _or_own(self, **columns: Any) -> dict[str, Any]:
        """The arguments of `fit` that were given, or if there are none those of the model."""
        if self._model is None or any(value is not None for value in columns.values()):
            return columns
        layout = self._model.layout
        return {
            "time": layout.time,
            "id": layout.id,
            "columns": layout.channels,
            "long": (layout.name, layout.value) if layout.name else None,
            "static": layout.statics,
            "known": self._model.known,
            "inputs": self._model.inputs,
            "date_format": layout.date_format,
        }

    def _task(
        self,
        data: Columns,
        notify: Callable[[str], None],
        time: Any = None,
        id: Hashable = None,
        columns: Any = None,
        long: Any = None,
        static: Any = None,
        known: Any = None,
        inputs: Any = None,
        date_format: str = "",
    ) -> tuple[Any, Any, Any]:
        """The data as the library has read it, its layout, and the watch over its fits."""
        layout = _native.Layout()
        layout.time, layout.id = (
            data.default_keys() if time is None else (",".join(as_texts(time)), "")
        )
        if id is not None:
            layout.id = as_text(id)
        layout.channels, layout.statics = as_texts(columns), as_texts(static)
        if long is not None:
            if len(as_texts(long)) != 2:
                raise InvalidInput('long: expected two columns, as in long=("name", "value")')
            layout.name, layout.value = as_texts(long)
        known, inputs = as_texts(known), as_texts(inputs)
        watch = self._watch()
        task = _native.Task(
            data.to_native(layout, [*layout.channels, *known, *inputs], every=not layout.channels),
            layout,
            date_format,
            notify,
            known,
            inputs,
            _period_texts(self.period),
            _whole("horizon", self.horizon),
            bool(self.allow_negative),
            _whole("seed", self.seed, 0, 2**64 - 1),
            _whole("epochs", self.epochs),
            _whole("threads", self.threads),
            watch,
        )
        return task, layout, watch

    def _ask(
        self,
        frame: Frame,
        queries: Any,
        next: int | None,
        date_format: str,
        notify: Callable[[str], None],
    ) -> tuple[Asked, Callable[[str], Hashable]]:
        """The questions, and the caller's label for each of the model's names."""
        if (queries is None) == (next is None):
            raise InvalidInput("give either queries or next=N")
        history = History(self._fitted(), frame, date_format, notify)
        asked = history.ask(queries) if next is None else history.ask_next(_whole("next", next, 1))
        return asked, history.columns.label
