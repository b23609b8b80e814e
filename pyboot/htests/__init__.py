"""R's classical tests, with one result type."""

from pyboot.htests.chisq import chisq_test
from pyboot.htests.correlation import cor_test
from pyboot.htests.kolmogorov import ks_test
from pyboot.htests.kruskal import kruskal_test
from pyboot.htests.normal_theory import t_test, var_test
from pyboot.htests.shapiro import shapiro_test
from pyboot.htests.wilcoxon import wilcox_test

__all__ = [
    "chisq_test",
    "cor_test",
    "kruskal_test",
    "ks_test",
    "shapiro_test",
    "t_test",
    "var_test",
    "wilcox_test",
]
