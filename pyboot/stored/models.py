"""The stored names of fitted models."""

import pickle
from typing import Any

from pyboot.stored import find

HOMES = {
    "model.Autoregression": "models.autoregression.estimation:Autoregression",
    "model.ModelFit": "models.fit:ModelFit",
    "fitdistr.shifted_t": "models.fitting.families:shifted_t",
    "fitdistr.Model": "models.fitting.model:DensityModel",
    "fitdistr.Request": "models.fitting.request:Request",
    "fitdistr.FitdistrResult": "models.fitting.result:FitdistrResult",
    "model.CoefficientTests": "models.inference.table:CoefficientTests",
    "model.ComparisonTable": "models.inference.table:ComparisonTable",
    "model.HypothesisTable": "models.inference.table:HypothesisTable",
    "model.SerialTest": "models.specification.result:SerialTest",
    "model.SpecificationTest": "models.specification.result:SpecificationTest",
    "model.WildClusterTest": "resampling.cluster_robust.wild_test:WildClusterTest",
    "model.QR": "models.least_squares:QR",
    "model.Solution": "models.least_squares:LeastSquaresSolution",
    "lm.LinearFit": "models.linear.fit:LinearFit",
    "lm.MultivariateFit": "models.linear.fit:MultivariateFit",
    "lm.MultivariateSummary": "models.linear.multivariate:MultivariateSummary",
    "lm.Prediction": "models.linear.prediction:Prediction",
    "lm.LinearSummary": "models.linear.summaries:LinearSummary",
    "plm.ErrorComponents": "models.panel.components:ErrorComponents",
    "plm.EffectTests": "models.panel.effects:_EffectTests",
    "plm.fixed_effects": "models.panel.effects:_fixed_effects",
    "plm.Estimate": "models.panel.estimation:PanelEstimate",
    "plm.PanelFit": "models.panel.fit:PanelFit",
    "plm.Settings": "models.panel.fit:PanelSpecification",
    "plm.Groups": "models.panel.index:Groups",
    "plm.PanelIndex": "models.panel.index:PanelIndex",
    "plm.Lags": "models.panel.lags:Lags",
    "plm.PanelSummary": "models.panel.summaries:PanelSummary",
    "plm.WaldTest": "models.panel.summaries:WaldTest",
    "plm.Transform": "models.panel.transforms:Transform",
    "rlm.RobustFit": "models.robust.fit:RobustFit",
    "rlm.RobustSummary": "models.robust.methods:RobustSummary",
    "rlm.Bisquare": "models.robust.psi:Bisquare",
    "rlm.Hampel": "models.robust.psi:Hampel",
    "rlm.Huber": "models.robust.psi:Huber",
    "rlm.Settings": "models.robust.reweighting:ReweightingOptions",
    "glm.Control": "models.generalized.path:GlmControl",
    "glm.Family": "models.generalized.families:GeneralizedFamily",
    "glm.GeneralizedFit": "models.generalized.fit:GeneralizedFit",
    "glm.Settings": "models.generalized.fit:GeneralizedSettings",
    "glm.Response": "models.generalized.laws:Response",
    "glm.GeneralizedPrediction": "models.generalized.methods:GeneralizedPrediction",
    "glm.GeneralizedSummary": "models.generalized.summaries:GeneralizedSummary",
    "parametric.Layout": "models.parametric.layout:ParameterLayout",
    "parametric.Variables": "models.parametric.variables:Variables",
    "profile.Profile": "models.profiling.result:Profile",
    "mle.Bbmle": "models.likelihood.dialects:Bbmle",
    "mle.Stats4": "models.likelihood.dialects:Stats4",
    "mle.FormulaLikelihood": "models.likelihood.formulas:FormulaLikelihood",
    "mle.Submodel": "models.likelihood.formulas:Submodel",
    "mle.FunctionLikelihood": "models.likelihood.functions:FunctionLikelihood",
    "mle.LikelihoodCases": "models.likelihood.cases:LikelihoodCases",
    "mle.LikelihoodFit": "models.likelihood.result:LikelihoodFit",
    "mle.LikelihoodSummary": "models.likelihood.result:LikelihoodSummary",
    "mle.Settings": "models.likelihood.result:MleSettings",
    "nls.Control": "models.nonlinear.control:NlsControl",
    "nls.Curve": "models.nonlinear.curve:NlsCurve",
    "nls.CurveCases": "models.nonlinear.cases:CurveCases",
    "nls.NonlinearFit": "models.nonlinear.result:NonlinearFit",
    "nls.NonlinearSummary": "models.nonlinear.result:NonlinearSummary",
    "nls.Settings": "models.nonlinear.fitting:NlsSettings",
}

FORMER = {
    "models.generalized.prediction:GeneralizedPrediction": (
        "models.generalized.methods:GeneralizedPrediction"
    ),
    "models.autoregression.result:Autoregression": (
        "models.autoregression.estimation:Autoregression"
    ),
    "models.panel.estimation:Estimate": "models.panel.estimation:PanelEstimate",
    "models.generalized.control:Control": "models.generalized.path:GlmControl",
    "models.generalized.interface:glm": "models.generalized.fit:glm",
    "models.least_squares:Solution": "models.least_squares:LeastSquaresSolution",
    "models.panel.fit:Settings": "models.panel.fit:PanelSpecification",
    "models.robust.reweighting:Settings": "models.robust.reweighting:ReweightingOptions",
    "models.fitting.model:_unpickle": "stored.models:model_of_format_1",
    "models.panel.interface:plm": "models.panel.fit:plm",
    "models.generalized.families:Family": "models.generalized.families:GeneralizedFamily",
    "models.generalized.fit:Settings": "models.generalized.fit:GeneralizedSettings",
}


def model_of_format_1(pickled: bytes) -> Any:
    """Format 1 held the density and parameters of a `fitdistr` model as a pickle of their own."""
    return find("fitdistr.Model")(*pickle.loads(pickled))
