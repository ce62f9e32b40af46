"""New bots that already play: a copy of a sample, with the files that an author needs around it."""
