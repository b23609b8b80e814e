"""Replicates on joblib's workers or on a Dask cluster."""
