"""The stored names of named vectors, tables, summaries, tests and the random stream."""

HOMES = {
    "Call": "core.call:Call",
    "LogLik": "core.likelihood:LogLik",
    "blank_table": "core.printing.labelled:blank_table",
    "LabelledMatrix": "core.printing.labelled:LabelledMatrix",
    "AnovaTable": "core.printing.table:AnovaTable",
    "CoefficientTable": "core.printing.table:CoefficientTable",
    "SessionInfo": "core.session:SessionInfo",
    "Autocorrelation": "descriptive.autocorrelation:Autocorrelation",
    "Ecdf": "descriptive.empirical:Ecdf",
    "TableSummary": "descriptive.overview:TableSummary",
    "VectorSummary": "descriptive.overview:VectorSummary",
    "Density": "descriptive.smoothing:Density",
    "HTest": "htests.result:HTest",
    "Points": "plots.quantile_plots:Points",
    "Stream": "rng.stream_kernel:Stream",
}
