"""Use this machine's services: addresses, locks, scratch folders, output files, cores and the event loop."""
