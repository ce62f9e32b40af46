"""Start, measure and stop programs. Only this package knows how the operating system does that."""
