"""pandas frames as the columns that the C++ reader takes, and its answers as frames."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ._errors import InvalidInput
from ._forecast_times import to_seconds, typed_times, zone_of
from ._loader import load

_native = load("forecaster")
_Kind = _native.Kind

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


def as_text(label: Hashable) -> str:
    """A column's name, an id or a word as a file would have it. 7 and 7.0 are the same."""
    if isinstance(label, tuple):
        return " ".join(map(as_text, label)).strip()
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def as_texts(labels: Any) -> list[str]:
    """None, one label or several as a list of texts."""
    if labels is None:
        return []
    return [as_text(one) for one in (labels if pd.api.types.is_list_like(labels) else [labels])]


def _words(values: Any) -> tuple[Any, ...]:
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # cells such as lists
        return np.empty(0), _Kind.other, [], None
    return np.where(codes < 0, np.nan, codes), _Kind.words, as_texts(distinct), None


def _convert(values: Any) -> tuple[Any, ...]:
    """The values, the kind, the words and the zone of a column, by its type."""
    times = typed_times(values)
    if times is not None:
        aware = zone_of(times) is not None and times.notna().any()
        zone = int(times.max().utcoffset().total_seconds()) if aware else None
        kind = _Kind.durations if isinstance(times, pd.TimedeltaIndex) else _Kind.dates
        return to_seconds(times), kind, [], zone
    if values.dtype.kind in "biuf" or (
        values.dtype == "object"
        and (pd.api.types.infer_dtype(values) in _NUMBERS or values.isna().all())
    ):
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.require(numbers, requirements=["C", "A"]), _Kind.numbers, [], None
    return _words(values)


class Columns:
    """The columns and the index of a frame, found by name as the C++ reader finds them."""

    def __init__(self, frame: Any, name: str) -> None:
        self._is_series = isinstance(frame, pd.Series)
        if self._is_series:
            frame = frame.to_frame("value" if frame.name is None else frame.name)
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"{name}: expected a pandas DataFrame, got {type(frame).__name__}")
        self.name = name
        self.index = frame.index
        self.uses_index = False
        self._labels = list(frame.columns)
        self._names = as_texts(self._labels)
        self._values = [values for _, values in frame.items()]

    def _find(self, name: str) -> int | None:
        """The place of a column. A level of the index becomes one when it is asked for."""
        place: int | None = _native.find_column(self._names, name, self.name)
        if place is not None or not name:
            return place
        names = ["" if label is None else as_text(label) for label in self.index.names]
        level = _native.find_column(names, name, self.name)
        return None if level is None else self._add_level(level, self.index.names[level])

    def _add_level(self, level: int, label: Hashable) -> int:
        self.uses_index = True
        self._labels.append(label)
        self._names.append(as_text(label))
        self._values.append(pd.Series(self.index.get_level_values(level)))
        return len(self._names) - 1

    def _dated_levels(self) -> list[int]:
        levels = range(self.index.nlevels)
        return [at for at in levels if typed_times(self.index.get_level_values(at)) is not None]

    def _undated_level(self) -> list[int]:
        """The one level of an index that may hold times: it is more than the numbers of the rows."""
        telling = self._is_series or self.index.name is not None or self.index.dtype.kind == "O"
        return [0] if telling and self.index.nlevels == 1 else []

    def get(self, name: str) -> Any:
        """A column's values, or None."""
        place = self._find(name)
        return None if place is None else self._values[place]

    def replace(self, name: str, values: Any) -> None:
        """Gives a column other values, and leaves the caller's frame as it is."""
        place = self._find(name)
        if place is not None:
            self._values[place] = pd.Series(values)

    def label(self, name: str) -> Hashable:
        """`name`, or the caller's own label if that is a number or the like."""
        place = self._find(name)
        label: Hashable = name if place is None else self._labels[place]
        return name if isinstance(label, str | tuple) else label

    def default_keys(self) -> tuple[str, str]:
        """The time and the id where none is named: the index, or the one column of dates."""
        levels = self._dated_levels()
        dated = [
            name
            for name, values in zip(self._names, self._values, strict=True)
            if typed_times(values) is not None
        ]
        if not levels and len(dated) == 1:
            return dated[0], ""
        levels = levels or self._undated_level()
        if len(levels) != 1:
            raise InvalidInput(f"time: name the column of times, among {self._names[:50]}")
        label = self.index.names[levels[0]]
        if label is None:
            label = "time" if self._find("time") is None else "index"
        others = [one for at, one in enumerate(self.index.names) if at != levels[0]]
        id = as_text(others[0]) if len(others) == 1 and others[0] is not None else ""
        if as_text(label) not in self._names:
            self._add_level(levels[0], label)
        return as_text(label), id

    def time_parts(self, time: str) -> list[str]:
        """The columns that `time` joins. If there is none, an unnamed index of dates stands in."""
        if self._find(time) is not None:
            return [time]
        parts = time.split(",")
        if all(self._find(part) is not None for part in parts):
            return parts
        for level in self._dated_levels() or self._undated_level():
            if self.index.names[level] is None:
                self._add_level(level, time)
                break
        return [time]

    def ids_like(self, id: str, texts: list[str]) -> Any:
        """The caller's own ids that have these texts."""
        distinct = self.get(id).drop_duplicates()
        places = {text: place for place, text in enumerate(as_texts(distinct))}
        return distinct.iloc[[places[text] for text in texts]]

    def to_native(self, layout: Any, channels: Iterable[str], every: bool = False) -> Any:
        """The layout's columns and the `channels`, or `every` column. No other is read."""
        time = [self._find(name) for name in self.time_parts(layout.time)]
        statics = [self._find(name) for name in layout.statics]
        words = {self._find(name) for name in (layout.id, layout.name) if name}
        words |= {at for at in statics if at is not None and self._values[at].dtype.kind == "b"}
        others = [self._find(name) for name in ([layout.value] if layout.name else channels)]
        wanted = {*time, *statics, *words, *others}
        columns = []
        for place, (name, values) in enumerate(zip(self._names, self._values, strict=True)):
            if place in words or (place in time and len(time) > 1 and values.dtype.kind == "M"):
                column = _words(values if place in words else values.astype(str))
            elif place in wanted or (every and not layout.name):
                column = _convert(values)
            else:
                column = np.empty(0), _Kind.other, [], None
            columns.append((name, *column))
        return _native.Frame(columns, self.name)


def to_frame(keys: list[tuple[Hashable, Any]], values: Any = None, names: Any = ()) -> Any:
    """A frame of the `keys` in their own dtypes, and then the named columns of `values`."""
    parts = [pd.Series(getattr(column, "array", column), dtype=column.dtype) for _, column in keys]
    frame = pd.concat(parts if values is None else [*parts, pd.DataFrame(values)], axis=1)
    frame.columns = [*(label for label, _ in keys), *names]
    return frame
