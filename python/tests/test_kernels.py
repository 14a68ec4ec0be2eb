import math

import numpy as np
import pytest
from support import assert_close, chen, ragged, walks

import sigrep


def bessel(z):
    """The kernel of two lines whose steps have the inner product z."""
    return sum(z**n / float(math.factorial(n)) ** 2 for n in range(40))


@pytest.mark.parametrize("dtype, tolerance", [(np.float64, 1e-10), (np.float32, 1e-4)])
def test_lines_against_any_paths(dtype, tolerance):
    steps, y = walks(3, 2, dtype=dtype), walks(2, 4, 9, 2, dtype=dtype)
    lines = np.stack([0 * steps, steps], axis=1)
    found = sigrep.gram(lines, y, tolerance=tolerance)
    assert found.dtype == dtype
    expected = bessel(np.inner(steps, y[..., -1, :] - y[..., 0, :]).astype(float))
    assert_close(found, expected, 20 * tolerance)


def test_a_truncated_kernel_is_the_inner_product_of_signatures():
    x, y = ragged([3, 8, 1]), walks(2, 5, 2, dtype=np.float32)
    first, second = ([chen(path.astype(float) * [2, 1], 3) for path in paths] for paths in (x, y))
    expected = 1 + np.inner(first, second)
    assert_close(sigrep.gram(x, y, depth=3, scale=[2, 1]), expected)
    assert_close(sigrep.signature_kernel(x[:2], y, depth=3, scale=[2, 1]), np.diag(expected))
    assert_close(sigrep.signature_kernel(x[0], y[1], depth=3, scale=[2, 1]), expected[0, 1])


@pytest.mark.parametrize(
    "name, function",
    [
        ("gaussian", lambda r: np.exp(-r * r / 2)),
        ("matern12", lambda r: np.exp(-r)),
        ("matern", lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)),
        ("matern52", lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r)),
    ],
)
def test_static_kernels_on_one_cell(name, function):
    x, y = walks(2, 2, 3)
    table = function(0.5 * np.linalg.norm(x[:, None] - y, axis=2))
    expected = bessel(np.diff(np.diff(table), axis=0).item())
    found = sigrep.signature_kernel(x, y, static_kernel=name, scale=0.5, tolerance=1e-12)
    assert_close(found, expected, 1e-10)


def test_statistics_are_means_of_the_gram_matrix():
    x, y = ragged([5, 6, 7]), walks(4, 6, 2)
    options = {"normalise": True, "tolerance": 1e-12}
    both = sigrep.gram([*x, *y], scale=sigrep.fit_kernel_scale(y), **options)
    assert np.array_equal(both, both.T) and np.all(np.diag(both) == 1)
    score = (both[:3, :3].sum() - 3) / 6 - 2 * both[:3, 3:].mean()
    assert_close(sigrep.kernel_score(x, y, **options), score, 1e-10)
    assert_close(sigrep.mmd(x, y, **options), score + (both[3:, 3:].sum() - 4) / 12, 1e-10)


def test_the_two_sample_test_finds_a_drift_in_any_units():
    x, y = 1e4 * walks(2, 30, 10, 2)
    assert sigrep.two_sample_test(x, y).p_value > 0.05
    y = y + np.linspace(0, 2e4, 10)[:, None]
    test = sigrep.two_sample_test(x, y, permutations=99, seed=1)
    assert test.p_value == 0.01 and test.permuted.shape == (99,)
    assert_close(test.statistic, sigrep.mmd(x, y, scale=test.scale), 1e-5)


def test_bad_input_is_explained():
    x = walks(3, 5, 2)
    for call, message in [
        (lambda: sigrep.signature_kernel(x, x[0]), "leading axes"),
        (lambda: sigrep.gram(x, walks(3, 5, 3)), "channels"),
        (lambda: sigrep.gram(x, static_kernel="rbf"), "'gaussian'"),
        (lambda: sigrep.gram(x, scale=[1, 2, 3]), "scale"),
        (lambda: sigrep.gram(x, tolerance=0), "tolerance"),
        (lambda: sigrep.gram_backward(x, x[:2], np.ones((2, 3))), "cotangent"),
        (lambda: sigrep.mmd(x[0], x), "one channel"),
        (lambda: sigrep.gram(x, scale=[]), "scale"),
        (lambda: sigrep.two_sample_test(x, x, seed=None), "seed"),
    ]:
        with pytest.raises(sigrep.InvalidInput, match=message):
            call()
    with pytest.raises(TypeError, match="normalise"):
        sigrep.gram(x, normalize=True)
    with pytest.raises(sigrep.Divergence, match="scale"):
        sigrep.gram(1e3 * x)
