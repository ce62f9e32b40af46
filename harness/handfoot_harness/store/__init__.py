"""Where finished games are kept: SQLite for runs and leagues, and files of records."""
