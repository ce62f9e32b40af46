"""Executors decide where games are played: in this process, in a pool of workers, or on a Dask cluster."""
