"""The methods of `optim`, by R's names."""

from pyboot.optimizers.annealing import Annealing
from pyboot.optimizers.bfgs import BFGS
from pyboot.optimizers.brent import Brent
from pyboot.optimizers.conjugate_gradients import ConjugateGradients
from pyboot.optimizers.lbfgsb_kernel import LBFGSB
from pyboot.optimizers.method import Method
from pyboot.optimizers.nelder_mead import NelderMead

FOR_BOUNDS = LBFGSB()  # R turns to it when the chosen method takes no bounds
METHODS: dict[str, Method] = {
    method.name: method
    for method in (NelderMead(), BFGS(), ConjugateGradients(), FOR_BOUNDS, Annealing(), Brent())
}
