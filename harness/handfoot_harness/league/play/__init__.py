"""Play and rate the games of a league: its ladder and its finals."""
