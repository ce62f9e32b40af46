"""This package lets people play in a browser, for `handfoot play --web`."""
