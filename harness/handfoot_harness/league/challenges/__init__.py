"""Play unrated games between a team's side and any active bot. Only that team sees them."""
