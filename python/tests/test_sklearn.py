import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import assert_close, chen, ragged, walks

import sigrep
from sigrep.sklearn import ReservoirTransformer, SignatureTransformer

TRANSFORMERS = [
    SignatureTransformer(),
    SignatureTransformer(log=True, transforms=("lead_lag", "add_time")),
    *(ReservoirTransformer(8, kind=kind) for kind in ("dense", "shift", "sketch")),
]


@estimator_checks.parametrize_with_checks(TRANSFORMERS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize("transformer", TRANSFORMERS)
def test_checks_of_feature_names(transformer):
    estimator_checks.check_transformer_get_feature_names_out("sigrep", transformer)
    estimator_checks.check_transformer_get_feature_names_out_pandas("sigrep", transformer)
    estimator_checks.check_dataframe_column_names_consistency("sigrep", transformer)
    estimator_checks.check_set_output_transform_pandas("sigrep", transformer)


def test_frames_name_the_features():
    frames = [pd.DataFrame(path, columns=["bid", "ask"]) for path in ragged([4, 9])]
    transformer = SignatureTransformer(2, transforms=["add_time"]).set_output(transform="pandas")
    table = transformer.fit_transform(frames)
    assert_close(table["(ask,bid)"], [chen(frame.to_numpy(), 2)[4] for frame in frames])
    assert_close(table["(time)"], [1, 1])
    with pytest.raises(ValueError, match="order"):
        transformer.transform([frame[["ask", "bid"]] for frame in frames])
    with pytest.raises(ValueError, match="order"):
        transformer.transform([frames[0], frames[1][["ask", "bid"]]])


def test_other_shapes_than_in_fit_are_refused():
    transformer = SignatureTransformer().fit(walks(3, 5, 2))
    for x in walks(3, 5, 3), walks(5, 2), walks(2, 3, 5, 2):
        with pytest.raises(ValueError, match="X"):
            transformer.transform(x)
    with pytest.raises(sigrep.InvalidInput, match="transforms"):
        SignatureTransformer(transforms="add_time").fit(walks(3, 5, 2))


@pytest.mark.parametrize(
    "transformer, grid",
    [(SignatureTransformer(), {"depth": [1, 2]}), (ReservoirTransformer(32), {"scale": [0, 1]})],
)
def test_a_search_learns_the_sense_of_rotation(transformer, grid):
    random = np.random.default_rng(0)
    senses = np.resize([1, -1], 60)
    turns = [
        s * np.linspace(0, 2 * np.pi, random.integers(10, 30)) + random.random() for s in senses
    ]
    circles = [np.column_stack([np.cos(turn), np.sin(turn)]) for turn in turns]
    pipeline = make_pipeline(transformer, RidgeClassifier())
    grid = {f"{pipeline.steps[0][0]}__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=3).fit(circles, senses)
    without_areas, with_areas = search.cv_results_["mean_test_score"]
    assert without_areas < 0.8 and with_areas == 1
