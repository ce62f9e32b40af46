"""Receive, unpack, check and clean up the bots that members upload."""
