"""Handle bots as files and as processes: read, copy, build, start and stop them."""
