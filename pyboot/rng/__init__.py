"""R's random stream: the same seed gives the same draws, to the bit."""

from pyboot.rng.continuous import (
    rbeta,
    rcauchy,
    rchisq,
    rexp,
    rf,
    rgamma,
    rlnorm,
    rlogis,
    rnorm,
    rt,
    runif,
    rweibull,
)
from pyboot.rng.discrete import rbinom, rgeom, rhyper, rnbinom, rpois
from pyboot.rng.multivariate import mvrnorm, rmultinom
from pyboot.rng.multivariate_normal import dmvnorm, rmvnorm
from pyboot.rng.replication import replicate
from pyboot.rng.sampling import sample, sample_int
from pyboot.rng.series import arima_sim
from pyboot.rng.state import RNGkind, RNGversion, get_rng_state, set_rng_state, set_seed, with_seed
from pyboot.rng.substreams import nextRNGStream, nextRNGSubStream

__all__ = [
    "RNGkind",
    "RNGversion",
    "arima_sim",
    "dmvnorm",
    "get_rng_state",
    "mvrnorm",
    "nextRNGStream",
    "nextRNGSubStream",
    "rbeta",
    "rbinom",
    "rcauchy",
    "rchisq",
    "replicate",
    "rexp",
    "rf",
    "rgamma",
    "rgeom",
    "rhyper",
    "rlnorm",
    "rlogis",
    "rmultinom",
    "rmvnorm",
    "rnbinom",
    "rnorm",
    "rpois",
    "rt",
    "runif",
    "rweibull",
    "sample",
    "sample_int",
    "set_rng_state",
    "set_seed",
    "with_seed",
]
