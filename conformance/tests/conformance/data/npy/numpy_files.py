"""Writes this folder's files with NumPy. Given a folder, checks the files that the tests saved there:

WARPWEFT_NPY_FOLDER=saved cargo test -p warpweft-conformance --test conformance cpu::data::npy
"""

import pathlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

cube = np.arange(24).reshape(2, 3, 4) - 5
arrays: dict[str, NDArray[Any]] = {
    "c_f64": cube / 4,
    "fortran_f64": np.asfortranarray(cube / 4),
    "c_i16": cube.astype("i2"),
    "u8": np.array([0, 7, 255], "u1"),
    "empty_f32": np.zeros((3, 0), "f4"),
    "complex": np.array([1 + 2j, -3.5j]),
}
if len(sys.argv) > 1:
    for name, array in arrays.items():
        saved = np.load(pathlib.Path(sys.argv[1], name + ".npy"))
        np.testing.assert_array_equal(saved, array, strict=True)
        assert np.isfortran(saved) == np.isfortran(array), name
    print("NumPy", np.__version__, "read", len(arrays), "files")
else:
    here = pathlib.Path(__file__).parent
    arrays["big_endian_f64"] = (cube / 4).astype(">f8")
    arrays["big_endian_complex"] = arrays["complex"].astype(">c16")
    arrays["records"] = np.zeros(2, [("x", "f8"), ("id", "i4")])
    for name, array in arrays.items():
        np.save(here / name, array)
    with open(here / "version_2_f64.npy", "wb") as file:
        np.lib.format.write_array(file, cube / 4, (2, 0))
