"""Turn a bot's copy into a program that can be started, and cache the result."""
