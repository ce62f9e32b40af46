"""A league's pages: those that it shares with runs, and its own."""

from handfoot_harness.league.pages.site import league_site

__all__ = ["league_site"]
