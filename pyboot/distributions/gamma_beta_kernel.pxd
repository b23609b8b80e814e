from pyboot.distributions.family_kernel cimport (
    LOG_HALF, Family, certainty, complement, from_log, log_lower_probability, lower_probability,
)
from pyboot.distributions.incomplete_kernel cimport beta_tail, gamma_tail
from pyboot.distributions.libm cimport INFINITY, exp, fabs, isinf, isnan, log, log1p, sqrt
from pyboot.distributions.normal_kernel cimport normal_density, normal_quantile, normal_tail
from pyboot.distributions.saddle_kernel cimport (
    binomial_mass, deviance, log_beta_power, log_gamma_power, poisson_mass,
)
from pyboot.distributions.special_kernel cimport LOG_SQRT_2PI, log_beta, stirling_error
