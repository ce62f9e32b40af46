"""The work of an organiser: reading rosters, making backups and calling a final."""
