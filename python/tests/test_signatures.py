import json
import pickle
import tracemalloc

import numpy as np
import pytest
from support import ROOT, assert_close, chen, ragged, walks

import sigrep

CASES = json.loads((ROOT / "tests/signature/signature_cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_values_of_iisignature_and_signatory(case):
    path, depth = np.reshape(case["path"], (-1, case["dim"])), case["depth"]
    assert_close(sigrep.signature(path, depth), case["signature"], 1e-9)
    for basis in "lyndon_words", "lyndon_brackets":
        logarithm = case[f"logsig_{basis}"]
        assert_close(sigrep.log_signature(path, depth, basis), logarithm, 1e-9)
        shape = case["dim"], depth
        assert_close(sigrep.to_log_signature(case["signature"], *shape, basis), logarithm, 1e-9)
        assert_close(sigrep.to_signature(logarithm, *shape, basis), case["signature"], 1e-9)
    gradient = sigrep.signature_backward(path, depth, case["cotangent"])
    assert_close(gradient, case["path_gradient"], 1e-9)


@pytest.mark.parametrize("dtype, tolerance", [(np.float64, 1e-11), (np.float32, 1e-4)])
@pytest.mark.parametrize("shape", [(5, 3), (400, 2), (19, 12, 3), (2, 3, 9, 1), (2, 0, 4, 2)])
def test_leading_axes_and_dtype_carry_over(shape, dtype, tolerance):
    x = walks(*shape, dtype=dtype)
    found = sigrep.signature(x, 3)
    assert found.shape == (*shape[:-2], sigrep.signature_size(shape[-1], 3))
    assert found.dtype == dtype and found.flags.c_contiguous
    for index in np.ndindex(shape[:-2]):
        assert_close(found[index], chen(x[index], 3), tolerance)


def test_lists_hold_paths_of_any_length_and_dtype():
    paths = [
        *ragged([0, 1, 2, 7, 150]),
        np.arange(6, dtype=np.float32).reshape(3, 2),
        [[0, 0], [1, 2]],
    ]
    expected = [chen(np.asarray(path, float), 3) for path in paths]
    for holder in paths, tuple(paths), np.fromiter(paths, object):
        assert_close(sigrep.signature(holder, 3), expected)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x,
        np.ndarray.tolist,
        lambda x: x.astype(np.uint8),
        lambda x: x.astype(np.float16),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(object),
        lambda x: np.asfortranarray(x, float),
        lambda x: np.repeat(x.astype(float), 2, axis=0)[::2],
        lambda x: np.frombuffer(b" " + x.astype(float).tobytes(), offset=1).reshape(x.shape),
        np.ma.asarray,
    ],
)
def test_any_array_of_numbers_is_converted(convert):
    x = np.random.default_rng(0).integers(9, size=(6, 2))
    assert_close(sigrep.signature(convert(x), 3), chen(x, 3))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_contiguous_input_is_not_copied(dtype):
    x = walks(4, 50_000, 2, dtype=dtype)
    x.flags.writeable = False
    for holder in x, list(x):
        sigrep.signature(holder, 2)
        tracemalloc.start()
        sigrep.signature(holder, 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < x[0].nbytes / 4


@pytest.mark.parametrize(
    "x, depth, message",
    [
        (np.zeros(5), 2, r"x\[:, None\]"),
        ([], 2, "shape"),
        (np.zeros((5, 0)), 2, "channels"),
        (np.zeros((5, 2), complex), 2, "real numbers"),
        ([["1", "2"]], 2, "real numbers"),
        ([[1, 2], [3]], 2, "differ in length"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], 2, "path 1"),
        ([np.zeros((2, 2)), np.zeros(2)], 2, "path 1"),
        (np.zeros((5, 2)), 0, "depth"),
        (np.zeros((5, 100)), 9, "limit"),
        ([[[0, 0], [1, 1]], [[0, 0], [1, np.nan]]], 2, "path 1, point 1, channel 1"),
        (np.ma.masked_equal([[0, 1], [2, 3]], 2), 2, "point 1, channel 0"),
    ],
)
@pytest.mark.parametrize("function", [sigrep.signature, sigrep.log_signature])
def test_bad_input_is_explained(function, x, depth, message):
    with pytest.raises(sigrep.InvalidInput, match=message):
        function(x, depth)


def test_other_errors_are_value_errors_too():
    x = walks(3, 200, 2)
    with pytest.raises(ValueError, match="path 0") as caught:
        sigrep.signature(1e200 * x, 3)
    assert type(pickle.loads(pickle.dumps(caught.value))) is sigrep.Divergence
    with pytest.raises(ValueError, match="'lyndon_words'"):
        sigrep.log_signature(x, 2, basis="hall")
    with pytest.raises(ValueError, match="threads"):
        sigrep.signature(x, 2, threads=-1)
    with pytest.raises(ValueError, match=r"cotangent: expected the shape \(3, 6\), got \(6, 3\)"):
        sigrep.signature_backward(x, 2, np.ones((6, 3)))
    with pytest.raises(ValueError, match="lengths"):
        sigrep.prefix_signatures_backward(ragged([2, 3]), 1, ragged([3, 2]))


def test_names_follow_the_columns():
    assert sigrep.signature_names(2, 2) == ["(0)", "(1)", "(0,0)", "(0,1)", "(1,0)", "(1,1)"]
    assert sigrep.log_signature_names(["t", "x"], 2) == ["t", "x", "[t,x]"]
    assert len(sigrep.log_signature_names(3, 4, "lyndon_words")) == sigrep.log_signature_size(3, 4)


def test_chosen_words_are_columns_of_the_signature():
    x = walks(9, 30, 3)
    words = pickle.loads(pickle.dumps(sigrep.anisotropic_words([2, 1, 1], 4)))
    columns = [sigrep.signature_names(3, 4).index(name) for name in words.names()]
    assert len(words) == 2 + 5 + 12 + 29
    assert_close(sigrep.word_signature(x, words), [chen(path, 4)[columns] for path in x])


def test_signatures_combine_and_a_line_is_inverted():
    x = walks(2, 3, 9, 2)
    first, second = sigrep.signature(x[..., :5, :], 3), sigrep.signature(x[..., 4:, :], 3)
    assert_close(sigrep.combine_signatures(first, second, 2, 3), sigrep.signature(x, 3))
    lines = np.linspace(0, [[1, 2], [3, -1]], 5, axis=1)
    assert_close(sigrep.invert_signature(sigrep.signature(lines, 4), 2, 4), lines)


def test_transforms_of_a_small_path():
    x = [[1], [3], [2]]
    assert_close(sigrep.add_time(x), [[0, 1], [0.5, 3], [1, 2]])
    assert_close(sigrep.add_basepoint(x), [[0], [1], [3], [2]])
    assert_close(sigrep.lead_lag(x), [[1, 1], [3, 1], [3, 3], [2, 3], [2, 2]])
    assert_close(sigrep.invisibility_reset(x), [[1, 1], [1, 3], [1, 2], [0, 2], [0, 0]])
    gaps = [[np.nan], [3], [np.nan]]
    assert_close(sigrep.interpolate_observations(gaps, [5, 6, 8]), [[0, 0], [1, 3], [3, 3]])


def test_times_are_shared_or_given_for_each_path():
    x, times = walks(2, 3, 1, dtype=np.float32), 1.7e9 + np.array([[0, 1, 4], [2, 5, 6]])
    assert_close(sigrep.add_time(x, times[0])[..., 0], [[0, 1, 4], [0, 1, 4]])
    assert_close(sigrep.add_time(x, times)[..., 0], [[0, 1, 4], [0, 3, 4]])
    assert_close(sigrep.add_time([x[0], x[1, :2]], [times[0], times[1, :2]])[1][:, 0], [0, 3])
    with pytest.raises(sigrep.InvalidInput, match="path 1: times, point 2"):
        sigrep.add_time(x, [[0, 1, 2], [0, 2, 1]])
    with pytest.raises(sigrep.InvalidInput, match="times"):
        sigrep.add_time(x, [0, 1])


WINDOWS = {
    "prefix": ((), lambda n: [(0, last) for last in range(n)]),
    "sliding": ((4,), lambda n: [(max(last - 3, 0), last) for last in range(n)]),
    "strided": ((4, 3), lambda n: [(first, first + 3) for first in range(0, n - 3, 3)]),
    "interval": (([(1, 2), (0, 0)],), lambda n: [(1, 2), (0, 0)]),
    "dyadic": ((2,), lambda n: [(0, n - 1), (0, (n - 1) // 2), ((n - 1) // 2, n - 1)]),
}


@pytest.mark.parametrize("kind", WINDOWS)
@pytest.mark.parametrize("x", [walks(3, 20, 2), ragged([3, 30, 8])], ids=["array", "list"])
def test_windows_are_signatures_of_slices(kind, x):
    arguments, intervals = WINDOWS[kind]
    found = getattr(sigrep, f"{kind}_signatures")(x, 2, *arguments)
    for path, rows in zip(x, found, strict=True):
        expected = [chen(path[first : last + 1], 2) for first, last in intervals(len(path))]
        assert_close(rows, np.reshape(expected, (-1, 6)))


def test_timed_windows_hold_the_recent_points():
    x, times = walks(2, 9, 2), np.array([0, 1, 2, 5, 6, 6, 9, 20, 21])
    expected = [
        [chen(path[: last + 1][times[: last + 1] >= now - 4], 2) for last, now in enumerate(times)]
        for path in x
    ]
    assert_close(sigrep.timed_signatures(x, 2, times, 4), expected)

    stream = sigrep.TimedSlidingSignature(2, 2, 4)
    for time, point, row in zip(times, x[0], expected[0], strict=True):
        stream = pickle.loads(pickle.dumps(stream))
        stream.push(time, point)
        assert_close(stream.features(), row)


def test_empty_batches_give_empty_results():
    x = np.zeros((0, 5, 2))
    assert sigrep.dyadic_signatures(x, 2, 2).shape == (0, 3, 6)
    assert sigrep.lead_lag(x).shape == (0, 9, 4)
    assert sigrep.signature_backward(x, 2, np.zeros((0, 6))).shape == x.shape
    assert sigrep.gram(x, walks(3, 4, 2)).shape == (0, 3)
    assert sigrep.gram(walks(3, 4, 2), x).shape == (3, 0)
