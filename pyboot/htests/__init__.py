"""R's classical tests, with one result type."""

from pyboot.htests.chisq import chisq_test
from pyboot.htests.correlation import cor_test
from pyboot.htests.fisher import fisher_test
from pyboot.htests.kolmogorov import ks_test
from pyboot.htests.kruskal import kruskal_test
from pyboot.htests.multiplicity import p_adjust
from pyboot.htests.normal_theory import t_test, var_test
from pyboot.htests.proportions import binom_test, prop_test
from pyboot.htests.shapiro import shapiro_test
from pyboot.htests.wilcoxon import wilcox_test

__all__ = [
    "binom_test",
    "chisq_test",
    "cor_test",
    "fisher_test",
    "kruskal_test",
    "ks_test",
    "p_adjust",
    "prop_test",
    "shapiro_test",
    "t_test",
    "var_test",
    "wilcox_test",
]
