"""Bots as files and as processes: manifests, copies, builds, and starting and ending them."""
