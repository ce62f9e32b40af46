"""Receive, check and retire the bots that members submit."""
