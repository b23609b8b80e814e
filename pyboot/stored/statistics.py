"""The stored names of smoothers, spline bases, ``aov``, ``lm_fit`` and the tests on counts."""

HOMES = {
    "aov.ExperimentFit": "models.experiments.fit:ExperimentFit",
    "aov.TukeyComparisons": "models.experiments.tukey:TukeyComparisons",
    "aov.VarianceTable": "models.experiments.table:VarianceTable",
    "htest.CountTest": "htests.count_result:CountTest",
    "lm.MatrixFit": "models.linear.matrix_fit:MatrixFit",
    "loess.LoessFit": "models.smoothers.loess_fit:LoessFit",
    "loess.LoessPrediction": "models.smoothers.loess_methods:LoessPrediction",
    "loess.LoessSettings": "models.smoothers.loess_surface:LoessSettings",
    "loess.LoessSummary": "models.smoothers.loess_methods:LoessSummary",
    "smooth.Curve": "models.smoothers.points:SmoothCurve",
    "smooth.SmoothSpline": "models.smoothers.spline_result:SmoothSpline",
    "smooth.SplineCoefficients": "models.smoothers.spline_result:SplineCoefficients",
    "smooth.SplineData": "models.smoothers.spline_result:SplineData",
    "splines.SplineBasis": "formula.splines:SplineBasis",
    "splines.basis": "formula.splines:_basis",
}
