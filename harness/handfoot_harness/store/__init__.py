"""Store finished games: in SQLite for runs and leagues, and in files of records."""
