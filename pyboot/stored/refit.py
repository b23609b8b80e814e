"""The stored names of bootstraps of fitted models."""

HOMES = {
    "refit.Clustering": "resampling.refit.clusterings:Clustering",
    "refit.CrossValidation": "resampling.refit.cross_validation:CrossValidation",
    "refit.ModelBoot": "resampling.refit.one_call:ModelBoot",
    "refit.PanelRefitter": "resampling.refit.panels:PanelRefitter",
    "refit.Retransforming": "resampling.refit.panels:_Retransforming",
    "refit.Refitter": "resampling.refit.refitter:Refitter",
    "refit.LinearShortcut": "resampling.refit.shortcut:LinearShortcut",
    "refit.CaseCoefficients": "resampling.refit.statistics:CaseCoefficients",
    "refit.Cases": "resampling.refit.statistics:Cases",
    "refit.DistributionStatistic": "resampling.refit.statistics:DistributionStatistic",
    "refit.Figures": "resampling.refit.statistics:Figures",
    "refit.QuickCaseCoefficients": "resampling.refit.statistics:QuickCaseCoefficients",
    "refit.QuickResidualCoefficients": "resampling.refit.statistics:QuickResidualCoefficients",
    "refit.Residuals": "resampling.refit.statistics:Residuals",
}
