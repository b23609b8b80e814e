"""The stored names of the optimisers' results."""

HOMES = {
    "optim.IntegrateResult": "optimizers.quadrature:IntegrateResult",
    "optim.OptimManyResult": "optimizers.result:OptimManyResult",
    "optim.OptimResult": "optimizers.result:OptimResult",
    "optim.MaximumResult": "optimizers.univariate:MaximumResult",
    "optim.MinimumResult": "optimizers.univariate:MinimumResult",
    "optim.RootResult": "optimizers.univariate:RootResult",
}
