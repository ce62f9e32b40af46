"""This package does the organiser's tasks: reading rosters, making backups and calling a final."""
