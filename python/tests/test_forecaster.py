"""What a Forecaster does. test_forecaster_frames.py has the kinds of frames that it takes."""

import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import sigrep
from sigrep.forecaster import DataWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def shops():
    """On business days, sales are the shop's level less 20 for each unit of the price."""
    random = np.random.default_rng(1)
    days = pd.bdate_range("2024-01-01", "2024-05-17")
    frame = pd.MultiIndex.from_product([["north", "south"], days], names=["shop", "date"])
    frame = frame.to_frame(index=False).assign(price=random.uniform(1, 3, 2 * len(days)))
    level = np.where(frame["shop"] == "north", 100, 200)
    return frame.assign(sales=level - 20 * frame["price"] + random.normal(0, 0.5, len(frame)))


@pytest.fixture(scope="module")
def model(shops):
    return sigrep.Forecaster(epochs=2).fit(shops, time="date", id="shop", known="price")


@pytest.fixture
def queries():
    dates = pd.to_datetime(["2024-05-21", "2024-05-20"])
    return pd.DataFrame({"shop": ["south", "north"], "date": dates, "price": [3, 1]}, index=[7, 3])


def test_answers_follow_the_queries(shops, model, queries):
    answers = model.predict(shops, queries, quantiles=[0.1, "0.90"])
    assert list(answers) == ["shop", "date", "sales", "sales_sd", "sales_q0.1", "sales_q0.90"]
    assert_frame_equal(answers[["shop", "date"]], queries[["shop", "date"]])
    np.testing.assert_allclose(answers["sales"], [140, 80], atol=2)
    assert (answers["sales_q0.1"] < answers["sales"]).all()
    assert (answers["sales"] < answers["sales_q0.90"]).all()
    assert model.predict(shops, queries[:0]).shape == (0, 4)


def test_next_steps_pass_over_weekends(shops, model):
    with pytest.warns(DataWarning, match='4 queries have no value of "price"') as notes:
        answers = model.predict(shops, next=2)
    with pytest.warns(DataWarning):
        assert_frame_equal(answers, model.predict(shops, pd.bdate_range("2024-05-20", periods=2)))
    assert notes[0].filename == __file__
    assert list(answers["shop"]) == ["north", "north", "south", "south"]


def test_before_hides_the_reading_at_the_query(shops, model):
    changed = shops.assign(sales=shops["sales"].mask(shops.index == 50, 0))
    query = shops.loc[[50]]
    assert model.predict(changed, query)["sales"].item() == 0
    assert_frame_equal(
        model.predict(changed, query, before=True), model.predict(shops, query, before=True)
    )


def test_an_unknown_id_gets_no_answer(shops, model, queries):
    with pytest.warns(DataWarning, match='frame has no id "west"'):
        answers = model.predict(shops, queries.assign(shop=["west", "north"]))
    assert list(answers["sales"].isna()) == [True, False]


def test_paths_scatter_as_the_forecast_says(shops, model, queries):
    paths = model.sample(shops, queries, samples=500)
    assert list(paths) == ["shop", "date", "sample", "sales"]
    drawn = paths.groupby("shop")["sales"].agg(["mean", "std"])
    stated = model.predict(shops, queries).set_index("shop").loc[drawn.index]
    np.testing.assert_allclose(drawn["mean"], stated["sales"], atol=0.2)
    np.testing.assert_allclose(drawn["std"], stated["sales_sd"], rtol=0.25)
    assert not paths.equals(model.sample(shops, queries, samples=500, seed=2))


def test_static_words_tell_new_series_apart():
    animal, day = np.indices((60, 6)).reshape(2, -1)
    weight = 20 + np.sin(animal) + day * np.where(animal % 2, 3, 1) + np.sin(animal * day) / 10
    diet = pd.Categorical(animal % 2)
    animals = pd.DataFrame({"id": animal, "day": day, "weight": weight, "diet": diet})
    model = sigrep.Forecaster().fit(animals, "day", "id", static="diet")
    new = pd.DataFrame({"id": ["a", "b"], "day": 0, "weight": 20, "diet": [1, 0]})
    np.testing.assert_allclose(model.predict(new, [4])["weight"], [32, 24], atol=1.5)
    assert "diet is 1" in model.info()


@pytest.mark.parametrize("period", [7, "1w", pd.Timedelta(days=7), [7.0]])
def test_periods(period):
    days = pd.date_range("2024-01-01", periods=70)
    visits = pd.Series(10 + days.day_of_week + np.sin(np.arange(70) ** 2) / 10, days)
    assert "a season of 1 week" in sigrep.Forecaster(period=period, epochs=1).fit(visits).describe()
    assert "a season" not in sigrep.Forecaster(period="none", epochs=1).fit(visits).describe()


def test_a_backtest_scores_its_own_forecasts(shops):
    north = shops[shops["shop"] == "north"].drop(columns="shop")
    report = sigrep.Forecaster(horizon=4, epochs=1).backtest(
        north, "date", known="price", origins=3
    )
    forecasts = report.forecasts
    assert len(forecasts) == 12
    np.testing.assert_array_equal(
        forecasts["value"], north.set_index("date")["sales"][forecasts["time"]]
    )
    errors = (forecasts["value"] - forecasts["mean"]).abs().groupby(forecasts["lead"]).mean()
    np.testing.assert_allclose(report.scores.query("rival == 'model'")["error"], errors)
    assert "pinball" in str(report)


def test_reports_and_charts(shops, model, queries, tmp_path):
    report = model.report(shops)
    errors = report.scores.groupby("rival")["error"].mean()
    assert errors["model"] < errors["last value"] / 5
    assert set(model.backtest(shops).forecasts["id"]) == {"north", "south"}
    model.plot(shops, queries).save(tmp_path / "fan.svg")
    assert "sales of south" in ElementTree.parse(tmp_path / "fan.svg").getroot().itertext()
    assert "80% interval" in ElementTree.fromstring(report.chart.svg).itertext()


def test_files_and_pickles_keep_the_forecasts(shops, model, queries, tmp_path):
    model.save(tmp_path / "model")
    for copy in (sigrep.Forecaster.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert_frame_equal(
            copy.predict(shops, queries), model.predict(shops, queries), check_exact=True
        )
    assert pickle.loads(pickle.dumps(sigrep.Forecaster(seed=4, progress=lambda _: None))).seed == 4


def test_threads_share_a_model(shops, model, queries):
    with ThreadPoolExecutor(4) as pool:
        for answers in pool.map(lambda _: model.predict(shops, queries), range(8)):
            assert_frame_equal(answers, model.predict(shops, queries), check_exact=True)


def test_progress_is_shown_and_can_stop(shops, capsys):
    sigrep.Forecaster(epochs=2, progress=True).fit(shops, "date", "shop")
    assert "epoch" in capsys.readouterr().err
    heard = []
    model = sigrep.Forecaster(
        epochs=50, progress=lambda epoch: heard.append(epoch) or len(heard) < 2
    )
    assert "stopped" in model.fit(shops, "date", "shop").info()
    assert [epoch[:2] for epoch in heard] == [(1, 50), (2, 50)]
    with pytest.raises(ZeroDivisionError):
        sigrep.Forecaster(progress=lambda _: 1 / 0).backtest(shops, "date", "shop")


def interrupt(call, ready=None):
    def press():
        if ready is None or ready.wait(60):
            os.kill(os.getpid(), signal.SIGINT)

    # The timer's thread runs only if the call has released the GIL.
    timer = threading.Timer(0.5, press)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


def test_ctrl_c_keeps_the_best_model(shops):
    training = threading.Event()
    model = sigrep.Forecaster(epochs=10**6, progress=lambda _: training.set())
    interrupt(lambda: model.fit(shops, "date", "shop"), training)
    assert model.predict(shops, next=1)["sales"].notna().all()


def test_ctrl_c_abandons_a_fit_that_has_no_model_yet():
    walks = np.random.default_rng(1).normal(size=(2000, 1000)).cumsum(axis=0)
    model = sigrep.Forecaster(threads=2)
    interrupt(lambda: model.fit(pd.DataFrame(walks).rename_axis("day")))
    assert "not fitted" in repr(model)


def test_errors_name_pythons_arguments(shops, model, queries):
    fit = sigrep.Forecaster().fit
    ambiguous = pd.DataFrame({"day": ["1/2/2024", "1/3/2024"], "x": [1, 2]})
    for call, message in [
        (lambda: fit(shops, "when"), 'frame: no column is named "when"; the columns are "shop"'),
        (lambda: fit(ambiguous), "time: name the column"),
        (lambda: fit(ambiguous, "day"), "row 0.*state the date format with date_format=$"),
        (lambda: fit(shops.assign(price_sd=1), id="shop"), "leave it out with columns=$"),
        (lambda: fit(shops, id="shop", static="price"), "row 1.*must be constant"),
        (lambda: fit(shops.assign(sales=np.inf), id="shop"), "expected a finite number"),
        (lambda: fit(shops[:1], id="shop"), "too little"),
        (lambda: fit(shops[:0], id="shop"), "too little"),
        (lambda: fit(shops, long="shop"), "^long: "),
        (lambda: sigrep.Forecaster(period="1d").fit(shops, id="shop"), "^period: "),
        (lambda: sigrep.Forecaster(seed=-1).fit(shops, id="shop"), "^seed: "),
        (lambda: sigrep.Forecaster().predict(shops, next=1), "not fitted"),
        (lambda: sigrep.Forecaster.load(__file__), "not a safetensors file"),
        (lambda: model.predict(shops), "either queries or next"),
        (lambda: model.predict(shops, 12), "next=12"),
        (lambda: model.predict(shops, next=10**8), "^next: .*limit"),
        (lambda: model.predict(shops, queries, quantiles=90), "^quantiles: "),
        (lambda: model.predict(shops, queries[["date"]]), 'queries: no column is named "shop"'),
        (lambda: model.predict(shops, queries.assign(date=pd.NaT)), "the time is missing"),
        (lambda: model.sample(shops, queries, samples=10**9), "^samples: .*limit"),
    ]:
        with pytest.raises(sigrep.InvalidInput, match=message):
            call()
    with pytest.raises(TypeError, match="expected a pandas DataFrame"):
        fit(shops.to_numpy())
