"""Serve HTTP. Nothing in this package knows about games or pages."""
