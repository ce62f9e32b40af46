"""Play a league's endless round robin, and compute its ratings."""
