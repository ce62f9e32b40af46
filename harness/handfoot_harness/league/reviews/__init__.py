"""Review each team's games in the background. Only that team sees its leaks and mistakes."""
