"""Call, play and publish a league's finals."""
