"""Find where a seat's moves differ from a better player's, and what each difference costs."""
