"""Where the statistic runs: here, on joblib's workers or on a Dask cluster."""
