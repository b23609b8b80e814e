import subprocess
import sys

import pytest
import scipy.special

from pyboot.core.scipy_routines import special


def test_a_routine_is_that_of_the_public_package():
    assert special.polygamma is scipy.special.polygamma
    assert special.gammaln(5.5) == scipy.special.gammaln(5.5)


@pytest.mark.slow
def test_routines_load_without_their_packages_which_still_import_afterwards():
    code = """
import sys
from pyboot.core.scipy_routines import blas, lapack, special
found = blas.dnrm2([3.0, 4.0]), lapack.dgeqrf([[3.0], [4.0]])[0][0, 0], special.gammaln(5.5)
assert "scipy.linalg" not in sys.modules
import scipy.linalg, scipy.special
assert scipy.linalg._flapack and scipy.special._special_ufuncs
assert found == (5, scipy.linalg.qr([[3.0], [4.0]])[1][0, 0], scipy.special.gammaln(5.5))
"""
    subprocess.run([sys.executable, "-c", code], check=True)
