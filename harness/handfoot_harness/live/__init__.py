"""This package shows games in play to watchers.

Tables report their events to a `Hub` and never wait for it. Watchers read a `Feed`.
"""
