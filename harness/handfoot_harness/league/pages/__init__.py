"""This package serves a league's web pages. It adds its own to those that runs also have."""

from handfoot_harness.league.pages.site import league_site

__all__ = ["league_site"]
