"""This package plays milestones, which grade each member against fixed opponents, and reports on them."""
