"""The stored names of bootstraps, their schemes and their intervals."""

from pyboot import stored

HOMES = {
    "boot.Clusters": "resampling.groups:Clusters",
    "boot.Moments": "resampling.importance.estimates:Moments",
    "boot.Probabilities": "resampling.importance.estimates:Probabilities",
    "boot.Quantiles": "resampling.importance.estimates:Quantiles",
    "boot.TiltedResult": "resampling.importance.tilted_run:TiltedResult",
    "boot.Tilt": "resampling.importance.tilting:Tilt",
    "boot.JackAfterBoot": "resampling.influence.after_boot:JackAfterBoot",
    "boot.Envelope": "resampling.intervals.bands:Envelope",
    "boot.BootIntervals": "resampling.intervals.result:BootIntervals",
    "boot.Interval": "resampling.intervals.result:Interval",
    "boot.IntervalTable": "resampling.intervals.tables:IntervalTable",
    "boot.SummaryTable": "resampling.intervals.tables:SummaryTable",
    "boot.BootResult": "resampling.result:BootResult",
    "scheme.fixed_blocks": "resampling.schemes.series:fixed_blocks",
    "scheme.geometric_blocks": "resampling.schemes.series:geometric_blocks",
    "scheme.antithetic": "resampling.schemes.designed:antithetic",
    "scheme.balanced": "resampling.schemes.designed:balanced",
    "scheme.permutation": "resampling.schemes.designed:permutation",
    "scheme.one_resample": "resampling.schemes.ordinary:one_resample",
    "scheme.ordinary": "resampling.schemes.ordinary:ordinary",
    "scheme.Ordinary": "resampling.schemes.ordinary:Ordinary",
    "scheme.Antithetic": "resampling.schemes.designed:Antithetic",
    "scheme.Balanced": "resampling.schemes.designed:Balanced",
    "scheme.Permutation": "resampling.schemes.designed:Permutation",
    "scheme.Parametric": "resampling.schemes.base:Parametric",
    "scheme.Simulation": "resampling.schemes.base:Simulation",
    "scheme.FixedBlocks": "resampling.schemes.series:FixedBlocks",
    "scheme.GeometricBlocks": "resampling.schemes.series:GeometricBlocks",
    "scheme.ModelBased": "resampling.schemes.series:ModelBased",
    "scheme.Scrambled": "resampling.schemes.scramble:Scrambled",
    "scheme.Scheme": "resampling.schemes.base:Scheme",
    "scheme.KeptWhole": "resampling.schemes.base:KeptWhole",
    "scheme.of": "resampling.schemes:scheme_of",
    "scheme.DrawnAhead": "resampling.schemes.base:DrawnAhead",
    "scheme.DrawnOneByOne": "resampling.schemes.base:DrawnOneByOne",
    "scheme.Resamples": "resampling.schemes.base:Resamples",
    "scheme.one_weighted_resample": "resampling.schemes.weighted:one_weighted_resample",
    "scheme.weighted": "resampling.schemes.weighted:weighted",
    "boot.UserCall": "resampling.statistic.binding:UserCall",
    "boot.Estimate": "resampling.statistic.trials:RecordedEstimate",
    "boot.Stacking": "resampling.statistic.clustered:Stacking",
    "boot.Evaluator": "resampling.statistic.evaluator:Evaluator",
    "boot.Layout": "resampling.replicates:Layout",
    "boot.SummaryStatistic": "resampling.statistic.evaluator:SummaryStatistic",
    "tidyverse.Split": "tidyverse.splits:Split",
    "censored.Cases": "resampling.censored.schemes:CensoredCases",
    "censored.Conditional": "resampling.censored.schemes:Conditional",
    "censored.Weird": "resampling.censored.schemes:Weird",
    "censored.OnRows": "resampling.censored.interface:OnRows",
}

FORMER = {
    "core.renumbering:_call": None,
    "resampling.bootstrap:resample_clusters": "resampling.groups:resample_clusters",
    "resampling.importance.smoothing:smooth_f": "resampling.importance.tilting:smooth_f",
    "resampling.importance.weights:imp_weights": "resampling.importance.estimates:imp_weights",
    "resampling.result.fields:BootResult": "resampling.result:BootResult",
    "resampling.result.pickling:_blank": "stored:blank",
    "resampling.schemes.blocks:fixed_blocks": "resampling.schemes.series:fixed_blocks",
    "resampling.schemes.blocks:geometric_blocks": "resampling.schemes.series:geometric_blocks",
    "resampling.schemes.record:DrawnAhead": "resampling.schemes.base:DrawnAhead",
    "resampling.schemes.record:DrawnOneByOne": "resampling.schemes.base:DrawnOneByOne",
    "resampling.schemes.record:Resamples": "resampling.schemes.base:Resamples",
    "resampling.statistic.arguments:_call": None,
    "resampling.statistic.copies:snapshot": None,
    "resampling.statistic.layout:Layout": "resampling.replicates:Layout",
    "resampling.statistic.summaries:SummaryStatistic": (
        "resampling.statistic.evaluator:SummaryStatistic"
    ),
}


def _with_scheme(fields: stored.Fields) -> stored.Fields:
    """Format 1 had a scheme's name alone, and an evaluator that held the statistic itself."""
    fields = dict(fields)
    fields["scheme"] = stored.find("scheme.of")(fields.pop("sim"), fields)
    if (evaluator := fields.get("evaluator")) is not None:
        old = vars(evaluator)
        call = stored.find("boot.UserCall")(
            "statistic", old["statistic"], old["kwargs"], old["row_labels"]
        )
        kept = ("data", "stype", "strata", "clusters", "vectorized", "predictions", "layout")
        fields["evaluator"] = type(evaluator)(user_call=call, **{key: old[key] for key in kept})
    return fields


UPGRADES = {("boot.BootResult", 1): _with_scheme}
