"""The referee seats players at tables, keeps their clocks and plays their answers."""
