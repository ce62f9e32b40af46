"""Moved to `handfoot_files`."""

from handfoot_files.spelling import nearest

__all__ = ["nearest"]
