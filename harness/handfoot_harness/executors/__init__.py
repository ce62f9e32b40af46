"""Executors decide where games are played: in this process, or on the workers of a Dask cluster."""
