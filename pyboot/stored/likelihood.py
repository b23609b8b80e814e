"""The stored names of mle, mle2, nls and their profiles."""

HOMES = {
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
    "nls.Curve": "models.nonlinear.curve:Curve",
    "nls.CurveCases": "models.nonlinear.cases:CurveCases",
    "nls.NonlinearFit": "models.nonlinear.result:NonlinearFit",
    "nls.NonlinearSummary": "models.nonlinear.result:NonlinearSummary",
    "nls.Settings": "models.nonlinear.fitting:NlsSettings",
}
