"""What every layer shares: errors, argument checks, named vectors, R's formatting, generics."""

from pyboot.core.errors import PybootError, PybootWarning, RDifferenceWarning
from pyboot.core.generics import coef, coefficients, confint, glance, nobs, tidy, vcov
from pyboot.core.likelihood import AIC, BIC, logLik
from pyboot.core.named_array import NamedArray
from pyboot.core.session import session_info
from pyboot.core.settings import options

__all__ = [
    "AIC",
    "BIC",
    "NamedArray",
    "PybootError",
    "PybootWarning",
    "RDifferenceWarning",
    "coef",
    "coefficients",
    "confint",
    "glance",
    "logLik",
    "nobs",
    "options",
    "session_info",
    "tidy",
    "vcov",
]
