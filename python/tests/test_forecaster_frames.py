"""Frames as people have them give the same forecasts, with ids and times in their own types."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import sigrep
from sigrep.forecaster import DataWarning

pytestmark = pytest.mark.filterwarnings("error")

DAYS = pd.Series(pd.date_range("2024-03-01", periods=33))
SALES = np.round(50 + 10 * np.sin(np.arange(60) ** 2))
FRAME = pd.DataFrame(
    {"store": np.repeat([2, 10], 30), "date": np.tile(DAYS[:30], 2), "sales": SALES}
)


def fitted(frame, *keys, **columns):
    return sigrep.Forecaster(epochs=1).fit(frame, *keys, **columns)


@pytest.fixture(scope="module")
def expected():
    return fitted(FRAME, "date", "store").predict(FRAME, next=3)


def assert_forecasts(answers, expected):
    np.testing.assert_array_equal(answers.iloc[:, -2:], expected.iloc[:, -2:])


TIMES = {
    **{unit: lambda dates, unit=unit: dates.dt.as_unit(unit) for unit in ("s", "ms", "us", "ns")},
    "utc": lambda dates: dates.dt.tz_localize("UTC"),
    "periods": lambda dates: dates.dt.to_period("D"),
    "date objects": lambda dates: dates.dt.date,
    "datetime objects": lambda dates: dates.astype(object),
    "iso": lambda dates: dates.dt.strftime("%Y-%m-%d"),
    "iso with a time": lambda dates: dates.dt.strftime("%Y-%m-%d %H:%M:%S").astype("string"),
    "day first": lambda dates: dates.dt.strftime("%d/%m/%Y"),
    "stamps": lambda dates: dates.dt.strftime("%Y%m%d").astype("int32"),
    "epoch milliseconds": lambda dates: dates.dt.as_unit("ms").astype("int64"),
}


@pytest.mark.parametrize("kind", TIMES)
def test_kinds_of_dates(expected, kind):
    frame = FRAME.assign(date=TIMES[kind](FRAME["date"]))
    model = fitted(frame, "date", "store")
    answers = model.predict(frame, next=3)
    assert_forecasts(answers, expected)
    assert_series_equal(answers["date"], TIMES[kind](expected["date"]))
    assert_frame_equal(model.predict(frame, answers), answers)
    assert_forecasts(model.predict(frame, expected), expected)


@pytest.mark.parametrize("dtype", ["uint8", "Int64", "float64", "str", "string", "category"])
def test_kinds_of_ids(expected, dtype):
    frame = FRAME.astype({"store": dtype})
    model = fitted(frame, "date", "store")
    answers = model.predict(frame, next=3)
    assert_frame_equal(answers, expected.astype({"store": dtype}))
    assert_forecasts(model.predict(frame, expected), expected)


def test_large_ids_stay_apart(expected):
    frame = FRAME.assign(store=FRAME["store"] + 2**62)
    answers = fitted(frame, "date", "store").predict(frame, next=3)
    assert_frame_equal(answers, expected.assign(store=expected["store"] + 2**62))


SHAPES = {
    "shuffled": lambda frame: frame.sample(frac=1, random_state=1),
    "nullable": lambda frame: frame.astype({"sales": "Int16"}),
    "float32": lambda frame: frame.astype({"sales": "float32"}),
    "decimals": lambda frame: frame.assign(sales=frame["sales"].map(Decimal)),
    "missing": lambda frame: pd.concat([frame, frame.assign(sales=np.nan)]).convert_dtypes(),
    "categorical dates": lambda frame: frame.astype({"date": "category"}),
    "dates in the index": lambda frame: frame.set_index("date"),
    "dates in the index too": lambda frame: frame.set_index("date", drop=False),
    "both in the index": lambda frame: frame.set_index(["date", "store"]),
    "a series": lambda frame: frame.set_index(["store", "date"])["sales"],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_of_frames(expected, shape):
    frame = SHAPES[shape](FRAME)
    kept = frame.copy()
    for model in (fitted(frame, "date", "store"), fitted(frame, id="store")):
        assert_frame_equal(model.predict(frame, next=3), expected, check_dtype=shape != "missing")
    assert frame.equals(kept)


def test_labels_that_are_not_text(expected):
    frame = FRAME.set_axis(range(3), axis=1)
    answers = fitted(frame, time=1, id=0).predict(frame, next=3)
    assert_frame_equal(answers, expected.set_axis([0, 1, 2, "2_sd"], axis=1))


def test_long_form(expected):
    frame = FRAME.melt(["store", "date"])
    model = fitted(frame, "date", "store", long=("variable", "value"))
    assert_frame_equal(model.predict(frame, next=3), expected)


def test_joined_times(expected):
    dates = FRAME["date"].dt
    frame = FRAME.drop(columns="date").assign(year=dates.year, month=dates.month, day=dates.day)
    model = fitted(frame, ["year", "month", "day"], "store")
    assert_forecasts(model.predict(frame, next=3), expected)
    queries = pd.DataFrame({"store": [2], "year": 2024, "month": 3, "day": 31})
    assert_frame_equal(model.predict(frame, queries).iloc[:, :4], queries)
    assert_forecasts(model.predict(frame, queries), expected[:1])


def test_other_columns_are_left_out_unless_named(expected):
    frame = FRAME.assign(sales=SALES.astype(str), tags=[[]] * 60, stock=1.0)
    with pytest.warns(DataWarning, match="left out") as notes:
        assert "sales" not in fitted(frame, "date", "store").describe()
    assert len(notes) == 2
    model = fitted(frame, "date", "store", columns="sales")
    assert_frame_equal(model.predict(frame, next=3), expected)


@pytest.mark.parametrize(
    "index",
    [
        pd.period_range("2020-01", periods=43, freq="M"),
        pd.period_range("2010Q1", periods=43, freq="Q"),
        pd.period_range("2020-01-01", periods=43, freq="W"),
        pd.date_range("2020-01-31", periods=43, freq=pd.offsets.MonthEnd()),
        pd.date_range("2024-01-01", periods=43, freq="100ms"),
        pd.timedelta_range(0, periods=43, freq="15min"),
        pd.RangeIndex(43),
        pd.RangeIndex(1980, 2023).astype(str),
        pd.period_range("2020-01", periods=43, freq="M").astype(str),
        pd.Index(np.arange(43) / 4),
        # Summer time starts on the 31st of March, and ends on the 27th of October.
        pd.date_range("2024-02-20", periods=43, freq="D", tz="Europe/Berlin"),
        pd.date_range("2024-03-20", periods=43, freq="D", tz="Europe/Berlin"),
        pd.date_range("2021-01-01", periods=43, freq="MS", tz="Europe/Berlin"),
        pd.date_range("2024-10-25 10:00", periods=43, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-03-20", periods=43, freq="D", tz="UTC").tz_convert("Europe/Berlin"),
    ],
    ids=lambda index: f"{index.dtype} from {index[0]}",
)
def test_an_index_goes_on(index):
    series = pd.Series(SALES[:40], index[:40])
    model = fitted(series)
    answers = model.predict(series, next=3)
    assert_series_equal(answers["time"], pd.Series(index[40:], name="time"))
    assert_frame_equal(model.predict(series, index[40:]), answers)


def test_queries_without_a_zone_are_in_the_frames():
    series = pd.Series(SALES[:30], pd.DatetimeIndex(DAYS[:30], tz="America/New_York"), name="x")
    model = fitted(series)
    for queries in (
        "2024-03-20",
        DAYS[19],
        "2024-03-20T04:00Z",
        series.index[19].tz_convert("UTC"),
    ):
        assert model.predict(series, queries)["x"].item() == SALES[19]
