"""This package draws what the commands show in a terminal."""
