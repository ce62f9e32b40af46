"""The referee: the gRPC bridge, connections to bots, clocks and tables."""
