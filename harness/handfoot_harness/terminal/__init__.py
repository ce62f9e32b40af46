"""Draw what several commands show in a terminal: the card table, standings and progress."""
