"""Times between pandas' types and the forecaster's seconds."""

from datetime import timedelta, timezone
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Seconds = NDArray[np.float64]

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_TIMES_OF_DAY = ("", " %H:%M", " %H:%M:%S", "T%H:%M", "T%H:%M:%S")


def typed_times(values: Any) -> Any:
    """A DatetimeIndex, PeriodIndex or TimedeltaIndex, or None for what holds no such times."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        times = typed_times(dtype.categories)
        return None if times is None else times.take(values.array.codes, fill_value=pd.NaT)
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(values)
    kind = pd.api.types.infer_dtype(values) if dtype == "object" else dtype.kind
    if kind == "period":
        return pd.PeriodIndex(values)
    if kind in ("m", "timedelta"):
        return pd.TimedeltaIndex(values)
    if kind == "datetime" and len({time.tzinfo for time in values.dropna()} - {None}) > 1:
        return pd.DatetimeIndex(pd.to_datetime(values, utc=True))
    return pd.DatetimeIndex(values) if kind in ("M", "date", "datetime", "datetime64") else None


def zone_of(times: Any) -> Any:
    """The time zone of typed times, or None."""
    return getattr(times, "tz", None)


def to_seconds(times: Any) -> Seconds:
    """Typed times as seconds, since 1970 in UTC for dates. A period counts from its start."""
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    ticks = _TICKS_PER_SECOND[times.unit]
    whole, rest = np.divmod(times.asi8, ticks)
    return np.where(times.isna(), np.nan, whole + rest / ticks)


def keeps_wall_clock(times: Any) -> bool:
    """Whether times with a zone stay at their local time of day when summer time starts or ends."""
    local, utc = (len(pd.unique(to_seconds(t) % 86400)) for t in (times.tz_localize(None), times))
    return local < utc or local == utc == 1


def localize(times: Any, zone: Any) -> Any:
    """Wall-clock times in a zone. Of an hour that occurs twice, they are in the first."""
    return times.tz_localize(zone, ambiguous=np.ones(len(times), bool), nonexistent="shift_forward")


def _rounded(seconds: Seconds, unit: str, kind: str) -> Any:
    return pd.Index(np.round(seconds * _TICKS_PER_SECOND[unit]).astype(f"{kind}8[{unit}]"))


def typed_like(seconds: Seconds, times: Any) -> Any:
    """The inverse of `to_seconds`, in the type of `times` and no finer than they are."""
    if isinstance(times, pd.PeriodIndex):
        return _rounded(seconds, "s", "M").to_period(times.freq)
    ticks = _TICKS_PER_SECOND[times.unit]
    unit = "s" if ticks == 1 else "us" if (times.asi8 % (ticks // 1000)).any() else "ms"
    result = _rounded(seconds, unit, times.dtype.kind).as_unit(times.unit)
    return result if zone_of(times) is None else result.tz_localize("UTC").tz_convert(times.tz)


def _spelt_like(dates: Any, cells: Any, date_format: str) -> Any:
    """The dates in the form of the `cells`, or None unless strftime can write that exactly."""
    examples = pd.Index(cells.unique()[:100]).astype(str)
    for form in (date_format + time_of_day for time_of_day in _TIMES_OF_DAY):
        try:
            if pd.to_datetime(examples, format=form).strftime(form).equals(examples):
                texts = dates.strftime(form)
                return texts if (pd.to_datetime(texts, format=form) == dates).all() else None
        except ValueError:
            continue
    return None


def _numbers_like(numbers: Seconds, dtype: Any) -> Any:
    """Numbers in that dtype, if it holds them all."""
    if dtype.kind in "OU":
        texts = [np.format_float_positional(number, trim="-") for number in numbers]
        return pd.Index(texts, dtype=dtype)
    fits = dtype.kind == "f" or (
        dtype.kind in "iu"
        and (numbers.astype(getattr(dtype, "numpy_dtype", dtype)) == numbers).all()
    )
    return pd.Index(numbers).astype(dtype) if fits else pd.Index(numbers)


def written_like(seconds: Seconds, column: Any, table: Any) -> Any:
    """Times that the forecaster made, as the caller's `column` has them.

    `table` says how that was read. Without a column, as where several were joined, dates come as
    datetimes.
    """
    if column is not None and isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(column.dtype.categories.dtype)
    times = None if column is None else typed_times(column)
    if times is not None:
        result = typed_like(seconds, times)
        if pd.api.types.infer_dtype(column) == "date":
            result = pd.Index(result.date)
        return result.astype(column.dtype)
    if not table.calendar:
        if (
            column is None
            or pd.to_numeric(column.iloc[:1].astype(str), errors="coerce").isna().any()
        ):
            return pd.Index(seconds)  # of the day
        return _numbers_like(seconds, column.dtype)
    if column is not None and not table.date_format and len(seconds) > 0:  # epoch times
        ratio = pd.to_numeric(column).abs().max() / np.abs(seconds).max()
        ticks = 1000.0 ** np.clip(np.round(np.log10(ratio) / 3), 0, 3)
        return _numbers_like(np.round(seconds * ticks, 3), column.dtype)
    codes, distinct = pd.factorize(seconds)
    dates = _rounded(distinct, "ms", "M")
    if table.zone is not None:
        dates = dates.tz_localize("UTC").tz_convert(timezone(timedelta(seconds=table.zone)))
    if column is None:
        return dates.take(codes)
    numeric = column.dtype.kind in "iuf"
    texts = _spelt_like(dates, column.astype("int64") if numeric else column, table.date_format)
    if numeric:
        return (dates if texts is None else texts.astype("int64").astype(column.dtype)).take(codes)
    return (dates.astype(str) if texts is None else texts).astype(column.dtype).take(codes)
