from pyboot.distributions.family_kernel cimport (
    Family, certainty, complement, from_log, log_lower_probability,
)
from pyboot.distributions.incomplete_kernel cimport beta_tail, gamma_tail
from pyboot.distributions.libm cimport (
    INFINITY, ceil, expm1, fabs, floor, isfinite, isinf, log, log1p, pow, rint, sqrt,
)
from pyboot.distributions.normal_kernel cimport normal_quantile
from pyboot.distributions.saddle_kernel cimport binomial_mass, log_beta_power, poisson_mass
from pyboot.distributions.special_kernel cimport stirling_error
