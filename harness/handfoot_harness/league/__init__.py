"""This package runs a league, in which members submit bots, a ladder rates them and a final decides.

The organiser's guide is docs/league.md.
"""
