"""Write figures, charts and HTML in the same way for every feature."""
