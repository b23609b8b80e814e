"""The stored names of bootstraps of censored data."""

HOMES = {
    "censored.Cases": "resampling.censored.schemes:CensoredCases",
    "censored.Conditional": "resampling.censored.schemes:Conditional",
    "censored.Weird": "resampling.censored.schemes:Weird",
    "censored.OnRows": "resampling.censored.interface:OnRows",
}
