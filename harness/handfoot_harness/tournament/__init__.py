"""Runs: what to play, in what order and where, and going on after an interruption."""
