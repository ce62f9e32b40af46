"""Keep what each bot printed and why it forfeited, and show it only to its owner."""
