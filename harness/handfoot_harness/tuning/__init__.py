"""Search for the values of a bot's parameters that win most, and test the result. See docs/tuning.md."""
