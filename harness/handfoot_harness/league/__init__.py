"""A league: members submit bots, a ladder rates them, and a final decides. docs/league.md is the guide."""
