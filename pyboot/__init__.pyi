"""Every public name, and the subpackage that it comes from."""

from .core import AIC as AIC
from .core import BIC as BIC
from .core import NamedArray as NamedArray
from .core import PybootError as PybootError
from .core import PybootWarning as PybootWarning
from .core import RDifferenceWarning as RDifferenceWarning
from .core import coef as coef
from .core import confint as confint
from .core import logLik as logLik
from .core import nobs as nobs
from .core import options as options
from .core import tidy as tidy
from .core import vcov as vcov
from .datasets import data as data

__version__: str
