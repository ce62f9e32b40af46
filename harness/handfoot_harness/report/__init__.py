"""Reports on stored games: figures, CSV files and the HTML page."""
