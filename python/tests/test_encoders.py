import copy
import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file
from support import assert_close, chen, ragged, walks

import sigrep

WORDS = sigrep.WordSet(2, [(0, 1), (1,)])
STREAMS = {
    "signature": (lambda: sigrep.SignatureStream(2, 3), lambda x: chen(x, 3)),
    "log": (lambda: sigrep.LogSignatureStream(2, 3), lambda x: sigrep.log_signature(x, 3)),
    "log words": (
        lambda: sigrep.LogSignatureStream(2, 5, "lyndon_words"),
        lambda x: sigrep.log_signature(x, 5, "lyndon_words"),
    ),
    "words": (lambda: sigrep.WordStream(WORDS), lambda x: chen(x, 2)[[3, 1]]),
    "sliding": (lambda: sigrep.SlidingSignature(2, 3, 4), lambda x: chen(x[-4:], 3)),
    "dense": (lambda: sigrep.RandomizedSignature(2, 5, seed=1), None),
    "shift": (lambda: sigrep.ShiftReservoir(2, 5, activation="sigmoid", method="rk4"), None),
    "sketch": (lambda: sigrep.SignatureSketch(2, 8, 3), None),
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_stream_survives_copies_files_and_bad_points(name, tmp_path):
    make, batch = STREAMS[name]
    x, stream = walks(12, 2), make()
    stream.push(x[:6])
    stream.save(tmp_path / "stream.safetensors")
    loaded = make()
    loaded.load(tmp_path / "stream.safetensors")
    twins = [loaded, pickle.loads(pickle.dumps(stream)), copy.copy(stream), copy.deepcopy(stream)]
    for twin in *twins, stream:
        for bad in [0, np.inf], [1, 2, 3]:
            with pytest.raises(sigrep.InvalidInput, match="point 6"):
                twin.push(bad)
        for point in x[6:]:
            twin.push(point)
        assert_close(twin.features(), (batch or make().final_states)(x))
    stream.reset()
    assert_close(stream.features(), make().features())


def test_the_file_of_another_type_is_refused(tmp_path):
    sigrep.SignatureStream(2, 3).save(tmp_path / "stream")
    with pytest.raises(sigrep.InvalidInput, match="another type"):
        sigrep.SignatureStream(2, 4).load(tmp_path / "stream")


ACTIVATIONS = {"tanh": np.tanh, "sigmoid": lambda z: 1 / (1 + np.exp(-z)), "identity": lambda z: z}


@pytest.mark.parametrize("dtype, tolerance", [(np.float64, 1e-11), (np.float32, 1e-4)])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("kind", [sigrep.RandomizedSignature, sigrep.ShiftReservoir])
def test_a_reservoir_solves_the_equation_in_its_file(kind, activation, dtype, tolerance, tmp_path):
    reservoir = kind(2, 5, activation=activation, method="euler", seed=3, dtype=dtype)
    reservoir.scales = [0.5, 2]
    reservoir.save(tmp_path / "model")
    model = load_file(tmp_path / "model")

    def coupled(state):
        if kind is sigrep.ShiftReservoir:
            return model["matrices"] * np.roll(state, 1)
        return (model["matrices"] @ state).reshape(2, 5)

    paths = ragged([1, 9, 4])
    for path, found in zip(paths, reservoir.prefix_states(paths), strict=True):
        states = [model["start"]]
        for step in np.diff(path, axis=0) * [0.5, 2]:
            fields = ACTIVATIONS[activation](coupled(states[-1]) + model["biases"])
            states.append(states[-1] + step @ fields)
        assert found.dtype == dtype
        assert_close(found, states, tolerance)


def test_fitted_scales_remove_the_units():
    x, reservoir = walks(4, 20, 2), sigrep.RandomizedSignature(2, 6)
    reservoir.scales = sigrep.fit_scales(x)
    expected = reservoir.final_states(x)
    reservoir.scales = sigrep.fit_scales(x * [1e4, 1e-3])
    assert_close(pickle.loads(pickle.dumps(reservoir)).final_states(x * [1e4, 1e-3]), expected)


def test_a_wide_sketch_keeps_inner_products():
    x = walks(3, 10, 2)
    features = sigrep.SignatureSketch(2, 40_000, 3).final_states(x)
    exact = np.array([chen(path, 3) for path in x])
    assert_close(features @ features.T, 1 + exact @ exact.T, 0.1)


@pytest.mark.parametrize(
    "option", [{"activation": "relu"}, {"method": "midpoint"}, {"dtype": int}, {"substeps": 0}]
)
def test_bad_options_are_named(option):
    with pytest.raises(sigrep.InvalidInput, match=next(iter(option))):
        sigrep.ShiftReservoir(2, 4, **option)
