"""This package reports on stored games, as figures, CSV files and an HTML page."""
