from functools import partial

import numpy as np
import pytest
from support import assert_close, ragged, walks

import sigrep

torch = pytest.importorskip("torch")
st = sigrep.torch

WORDS = sigrep.WordSet(2, [(0, 1), (1, 1, 0)])
DENSE, SHIFT = sigrep.RandomizedSignature(2, 3), sigrep.ShiftReservoir(2, 3, method="rk4")
CALLS = [
    ("signature", (3,)),
    ("log_signature", (4,)),
    ("log_signature", (4, "lyndon_words")),
    ("word_signature", (WORDS,)),
    ("prefix_signatures", (2,)),
    ("sliding_signatures", (2, 3)),
    ("strided_signatures", (2, 3, 2)),
    ("interval_signatures", (2, [(0, 3), (1, 2)])),
    ("dyadic_signatures", (2, 2)),
    ("add_time", ()),
    ("add_basepoint", ()),
    ("lead_lag", ()),
    ("invisibility_reset", ()),
]


def leaf(array):
    return torch.tensor(array, requires_grad=True)


def check_gradients(function):
    """On a batch and on a list."""

    def on_list(*paths):
        result = function(paths)
        return tuple(result) if isinstance(result, list) else result

    assert torch.autograd.gradcheck(function, leaf(walks(2, 1, 5, 2)))
    assert torch.autograd.gradcheck(on_list, tuple(map(leaf, ragged([4, 6]))))


@pytest.mark.parametrize("name, arguments", CALLS)
def test_values_and_gradients(name, arguments):
    x = walks(3, 6, 2)
    found = getattr(st, name)(leaf(x), *arguments)
    assert_close(found.detach(), getattr(sigrep, name)(x, *arguments), 0)
    check_gradients(lambda x: getattr(st, name)(x, *arguments))


@pytest.mark.parametrize("reservoir", [DENSE, SHIFT, sigrep.SignatureSketch(2, 4, 3)])
@pytest.mark.parametrize("states", [st.final_states, st.prefix_states])
def test_gradients_of_reservoirs(states, reservoir):
    check_gradients(lambda x: states(reservoir, x))


def test_gradients_of_products_and_of_observations():
    pair = leaf(walks(3, 6)), leaf(walks(3, 6, seed=1))
    assert torch.autograd.gradcheck(lambda a, b: st.combine_signatures(a, b, 2, 2), pair)
    gaps = torch.tensor([[np.nan, 0], [0, 0], [np.nan, np.nan], [0, 0]])
    for function, more in (st.interpolate_observations, gaps), (st.add_time, 0):
        assert torch.autograd.gradcheck(
            lambda x, f=function, more=more: f(x + more, [0, 1, 3, 4]), leaf(walks(2, 4, 2))
        )


def test_a_float_chain_on_strided_input_agrees_with_double():
    gradients = []
    for dtype in np.float32, np.float64:
        x = leaf(walks(20, 40, 3, dtype=dtype))
        features = st.signature(st.add_time(st.lead_lag(x[:, ::2, :2])), 3)
        assert features.dtype == x.dtype
        features.sum().backward()
        gradients.append(x.grad)
    assert_close(*gradients, 1e-3)


def test_the_backward_pass_sees_the_reservoir_of_the_forward_pass():
    reservoir, x = sigrep.ShiftReservoir(2, 4), leaf(walks(5, 2))
    expected = reservoir.final_states_backward(x.detach(), np.ones(4))
    loss = st.final_states(reservoir, x).sum()
    reservoir.scales = [3, 3]
    loss.backward()
    assert_close(x.grad, expected)


def test_what_would_give_a_wrong_gradient_is_refused():
    x = leaf(walks(5, 2))
    changed = x.clone()
    loss = st.signature(changed, 2).square().sum()
    (gradient,) = torch.autograd.grad(loss, x, create_graph=True)
    with pytest.raises(RuntimeError, match="twice"):
        gradient.sum().backward()
    changed += 1
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with pytest.raises(sigrep.InvalidInput, match="times"):
        st.add_time(x, leaf(np.arange(5.0)))
    for function in st.signature_kernel, st.gram, st.mmd:
        with pytest.raises(sigrep.InvalidInput, match="scale"):
            function(x, x, scale=leaf(1.0))


@pytest.mark.parametrize(
    "options", [{}, {"static_kernel": "gaussian", "normalise": True}, {"depth": 3}], ids=str
)
@pytest.mark.parametrize("name", ["signature_kernel", "gram", "mmd", "kernel_score"])
def test_gradients_of_kernels(name, options):
    options = {"tolerance": 1e-12, "scale": [0.5, 1], **options}
    x, y = leaf(walks(2, 4, 2, seed=5)), [leaf(path) for path in ragged([3, 5])]
    expected = getattr(sigrep, name)(walks(2, 4, 2, seed=5), ragged([3, 5]), **options)
    function = partial(getattr(st, name), **options)
    assert_close(function(x, y).detach(), expected)
    assert torch.autograd.gradcheck(lambda x, *y: function(x, y), (x, *y))
    assert torch.autograd.gradcheck(lambda x: function(x, x), x)
    assert function(x.detach().float(), x.detach().float()).dtype == torch.float32
