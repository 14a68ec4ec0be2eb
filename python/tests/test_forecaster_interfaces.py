"""One model in Python, in the `forecast` tool and in a C++ filter."""

import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sigrep

pytestmark = pytest.mark.skipif("SIGREP_TOOLS" not in os.environ, reason="needs the C++ programs")


def run(program, *arguments):
    path = Path(os.environ["SIGREP_TOOLS"]) / program
    return subprocess.run([path, *arguments], check=True, capture_output=True, text=True).stdout


@pytest.fixture
def shops(tmp_path, monkeypatch):
    """Sales that halve their distance to 100 each day, which the network learns."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    shop, day = np.indices((120, 8)).reshape(2, -1)
    sales = 100 + 30 * np.sin(shop) / 2.0**day + 0.1 * random.normal(size=len(day))
    return pd.DataFrame(
        {"shop": shop, "day": day, "sales": sales, "price": random.random(len(day))}
    )


def assert_same(answers, text):
    printed = pd.read_csv(io.StringIO(text), parse_dates=["day"])
    pd.testing.assert_frame_equal(answers, printed, rtol=1e-5, check_dtype=False)


@pytest.mark.parametrize("fitted_by", ["python", "tool"])
def test_the_tool_and_python_agree(shops, fitted_by):
    shops["day"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(shops["day"], unit="D")
    shops["kind"] = np.where(shops["shop"] % 2, "Stall", "Store")
    shops["new"] = shops["shop"] % 3 == 0
    queries = shops.sample(40, random_state=1, ignore_index=True)[["day", "shop", "price"]]
    queries["day"] += pd.Timedelta(days=3)
    shops.to_csv("data.csv", index=False)
    queries.to_csv("queries.csv", index=False)
    if fitted_by == "python":
        model = sigrep.Forecaster(epochs=20)
        model.fit(shops, "day", "shop", static=["kind", "new"], known="price").save("model")
    else:
        options = "--time day --id shop --static kind,new --known price --epochs 20 -o model"
        run("forecast", "fit", "data.csv", *options.split())
        model = sigrep.Forecaster.load("model")

    assert "The network corrects" in model.describe()
    assert run("forecast", "info", "model").startswith(model.info())
    predict = ["forecast", "predict", "model", "data.csv"]
    assert_same(
        model.predict(shops, queries, quantiles=[0.1, 0.9], before=True),
        run(*predict, "--at", "queries.csv", "--quantiles", "0.1,0.9", "--before"),
    )
    assert_same(
        model.sample(shops, queries, samples=3, seed=5),
        run(*predict, "--at", "queries.csv", "--samples", "3", "--seed", "5"),
    )
    with pytest.warns(UserWarning, match='no value of "price"'):
        assert_same(model.predict(shops, next=2), run(*predict, "--next", "2"))


def test_a_cpp_filter_and_python_agree(shops):
    shops.to_csv("data.csv", index=False)
    sigrep.Forecaster(epochs=20).fit(shops, "day", "shop").save("python.safetensors")
    run("test_io", "[python]")
    for name in ("python", "cpp"):
        answers = sigrep.Forecaster.load(f"{name}.safetensors").predict(shops, next=1)
        np.testing.assert_allclose(
            answers[["sales", "sales_sd"]], pd.read_csv(f"{name}.csv"), rtol=1e-5
        )
