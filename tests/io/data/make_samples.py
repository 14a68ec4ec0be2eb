"""Writes the samples that NumPy and safetensors contribute to the tests."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

here = Path(__file__).parent
counting = np.arange(24).reshape(2, 3, 4)
np.save(here / "c_f8.npy", counting.astype("<f8"))
np.save(here / "fortran_f4.npy", np.asfortranarray(counting.astype("<f4")))
np.save(here / "big_endian_i2.npy", counting.astype(">i2"))
np.save(here / "complex.npy", np.zeros(1, "<c16"))
save_file(
    {"half": counting.astype("<f2"), "long": counting, "none": np.zeros((0, 3), "<f4")},
    str(here / "python.safetensors"),
    metadata={"by": "Python"},
)
