import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import run_python, walks

import sigrep

# The alarm ends a child that hangs.
FORK = """
import os, signal, numpy as np
x = np.random.default_rng(0).normal(size=(256, 200, 3))
def agree():
    import sigrep
    return np.array_equal(sigrep.signature(x, 4, threads=2), sigrep.signature(x, 4, threads=1))
def use_torch():
    import torch
    torch.set_num_threads(2)
    torch.ones(1 << 22).exp()
{parent}
if os.fork() == 0:
    signal.alarm(30)
    os._exit(0 if agree() else 1)
print(os.wait()[1], agree())
"""


@pytest.mark.parametrize(
    "parent",
    ["agree()", "import sigrep; use_torch()", "use_torch(); import sigrep", "use_torch()"],
)
def test_a_threaded_call_returns_in_a_fork(parent):
    if "torch" in parent:
        pytest.importorskip("torch")
    assert run_python(FORK.format(parent=parent)) == "0 True"


def test_python_threads_get_the_same_bits():
    x, reservoir = walks(64, 100, 3), sigrep.ShiftReservoir(3, 16)

    def compute(threads):
        return np.hstack(
            [sigrep.log_signature(x, 5, threads=threads), reservoir.final_states(x, threads)]
        )

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(compute, [1, 2, 3, 0] * 4))
    assert all(np.array_equal(result, compute(1)) for result in results)


def test_a_call_releases_the_gil():
    """With a long switch interval, the other thread runs only if the GIL is given up."""
    x, go, ran = walks(64, 1000, 4), threading.Event(), []
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other = threading.Thread(target=lambda: ran.append(go.wait()))
        other.start()
        go.set()
        for _ in range(1000):
            if not ran:
                sigrep.signature(x, 5, threads=1)
        assert ran
    finally:
        sys.setswitchinterval(interval)
