import os
import platform
import shutil

import pytest
from support import run_python

import sigrep
from sigrep import _loader, _platform


def test_the_loaded_build_has_the_vectors_of_its_instruction_set():
    widths = {"baseline": 16, "avx2": 32, "avx512": 64}
    assert _loader.load("paths").vector_bytes == widths[sigrep.instruction_set]


def test_only_numpy_is_imported():
    code = "import sys, sigrep; print({'pandas', 'scipy', 'sklearn', 'torch'} & set(sys.modules))"
    assert run_python(code) == "set()"


def test_an_unknown_instruction_set_is_refused():
    with pytest.raises(AssertionError, match="ImportError: SIGREP_INSTRUCTION_SET"):
        run_python("import sigrep", env={**os.environ, "SIGREP_INSTRUCTION_SET": "mmx"})


def test_public_names_have_docstrings():
    names = set(sigrep.__all__) - {"__version__", "instruction_set"}
    assert [name for name in names if not getattr(sigrep, name).__doc__] == []


EVERY_PART = """
import numpy as np, sigrep
from sigrep._loader import load
load("forecaster")
x = np.linspace(0, [[1, 2]] * 20, 30, axis=1)
sigrep.RandomizedSignature(2, 8).final_states(x)
print(sigrep.instruction_set, sigrep.signature(x, 4)[0, 5].round(9), sigrep.gram(x / 5**0.5)[0, 1].round(4))
"""


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-user"
)
@pytest.mark.parametrize(
    "cpu, expected", [("qemu64", "baseline"), ("SandyBridge", "baseline"), ("Haswell", "avx2")]
)
def test_a_narrower_processor_gets_a_build_that_it_can_run(cpu, expected, tmp_path):
    if expected not in _platform.built_sets:
        pytest.skip(f"{expected} was not built")
    qemu = ["qemu-x86_64", "-cpu", cpu]
    try:
        run_python("import numpy", qemu, cwd=tmp_path)
    except AssertionError:
        pytest.skip(f"this NumPy needs more than {cpu}")
    printed = run_python(EVERY_PART, qemu, env={**os.environ, "SIGREP_INSTRUCTION_SET": ""})
    assert printed == f"{expected} 2.0 2.2796"
