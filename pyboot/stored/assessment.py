"""The stored names of the results that assess a fit or a statistic."""

HOMES = {
    "Bootstrap": "resampling.textbook.estimators:Bootstrap",
    "BoxCox": "models.linear.box_cox:BoxCox",
    "DeltaTable": "models.inference.delta_table:DeltaTable",
    "GeneralizedDiagnostics": "models.generalized.diagnostics:GeneralizedDiagnostics",
    "GoodnessOfFit": "models.goodness.result:GoodnessOfFit",
    "Jackknife": "resampling.textbook.estimators:Jackknife",
}
