"""Show the game of `handfoot play` in a terminal, and read a person's moves."""
