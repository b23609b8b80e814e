"""The stored names of bootstraps of fitted models."""

from pyboot import stored

HOMES = {
    "refit.CrossValidation": "resampling.refit.cross_validation:CrossValidation",
    "refit.ModelBoot": "resampling.refit.one_call:ModelBoot",
    "refit.refittable": "models.refittable:refittable",
    "refit.FormulaCases": "models.formula_cases:FormulaCases",
    "refit.LinearCases": "models.linear.cases:LinearCases",
    "refit.RobustCases": "models.robust.cases:RobustCases",
    "refit.GeneralizedCases": "models.generalized.cases:GeneralizedCases",
    "refit.PanelCases": "models.panel.cases:PanelCases",
    "refit.SampleCases": "models.fitting.cases:SampleCases",
    "refit.LeastSquaresCases": "models.foreign.statsmodels_cases:LeastSquaresCases",
    "refit.QuantileCases": "models.foreign.statsmodels_cases:QuantileCases",
    "refit.CoxCases": "models.foreign.statsmodels_cases:CoxCases",
    "refit.LikelihoodCases": "models.foreign.statsmodels_cases:GenericLikelihoodCases",
    "refit.GeneralizedLinearCases": "models.foreign.statsmodels_cases:GeneralizedLinearCases",
    "refit.LinearmodelsCases": "models.foreign.linearmodels_panel:LinearmodelsCases",
    "refit.LinearShortcut": "resampling.refit.shortcut:LinearShortcut",
    "refit.CaseCoefficients": "resampling.refit.statistics:CaseCoefficients",
    "refit.Cases": "resampling.refit.statistics:Cases",
    "refit.Responses": "resampling.refit.statistics:Responses",
    "refit.Figures": "resampling.refit.statistics:Figures",
    "refit.QuickCaseCoefficients": "resampling.refit.statistics:QuickCaseCoefficients",
    "refit.QuickResidualCoefficients": "resampling.refit.statistics:QuickResidualCoefficients",
    "refit.Residuals": "resampling.refit.statistics:Residuals",
}

FORMER = {
    "resampling.refit.clusterings:Clustering": None,
    "resampling.refit.panels:PanelRefitter": None,
    "resampling.refit.panels:_Retransforming": None,
    "resampling.refit.refitter:Refitter": None,
    "resampling.refit.statistics:DistributionStatistic": "resampling.refit.statistics:Responses",
}


def statistic_fields(fields: stored.Fields) -> stored.Fields:
    """Today's fields for a statistic of `Boot`. In format 1 it held a fit, or a refitter of one."""
    if "model" not in fields:
        fit = fields.pop("refitter").fit if "refitter" in fields else fields.pop("fit")
        fields["model"] = stored.find("refit.refittable")(fit)
        if isinstance(fields.get("shortcut"), stored.Retired):
            fields["shortcut"] = None
    return fields
