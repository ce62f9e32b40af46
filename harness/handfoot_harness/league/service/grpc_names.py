"""Define what the league's gRPC server and its client must agree on, beyond league.proto."""

from typing import Final

SERVICE: Final = "handfoot.v1.LeagueService"
CHUNK_LIMIT: Final = 2**20
"""The most bytes of an upload in one message."""
