"""Serve league.proto over gRPC."""
