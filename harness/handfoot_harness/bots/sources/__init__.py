"""Turn a BOT argument into a named, hashed copy of that bot's files."""
