"""Show a stored game, for `handfoot replay`: in the terminal, or as one web page."""
