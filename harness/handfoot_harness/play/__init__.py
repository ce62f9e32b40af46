"""This package runs the single game of `handfoot play`, between bots, people and bots started by hand."""
