"""Every public name, and the subpackage that it comes from."""

from . import bridge as bridge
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
from .core import session_info as session_info
from .core import tidy as tidy
from .core import vcov as vcov
from .datasets import data as data
from .descriptive import IQR as IQR
from .descriptive import colMeans as colMeans
from .descriptive import colSums as colSums
from .descriptive import cor as cor
from .descriptive import cov as cov
from .descriptive import mad as mad
from .descriptive import mean as mean
from .descriptive import median as median
from .descriptive import quantile as quantile
from .descriptive import rowMeans as rowMeans
from .descriptive import rowSums as rowSums
from .descriptive import sd as sd
from .descriptive import sum as sum
from .descriptive import var as var
from .descriptive import weighted_mean as weighted_mean
from .formula import poly as poly
from .resampling.influence import corr as corr
from .resampling.influence import cum3 as cum3
from .resampling.influence import empinf as empinf
from .resampling.influence import inv_logit as inv_logit
from .resampling.influence import k3_linear as k3_linear
from .resampling.influence import linear_approx as linear_approx
from .resampling.influence import logit as logit
from .resampling.influence import var_linear as var_linear

__version__: str
