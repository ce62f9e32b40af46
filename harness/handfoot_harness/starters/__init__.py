"""This package writes starters: copies of a sample bot, with the other files that an author needs."""
