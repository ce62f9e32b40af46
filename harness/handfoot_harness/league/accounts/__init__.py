"""Invite a league's users, check their tokens, and list them for the organiser."""
