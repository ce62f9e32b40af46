"""One game for somebody who is present: bots, people and bots started by hand, at the referee's own table."""
