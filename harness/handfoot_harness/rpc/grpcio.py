"""Import grpcio, after the settings that it reads only when it is loaded. Take `grpc` from here."""

import os

# With gRPC's fork handlers on, some child processes crash as they start, and look like faulty bots.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc

__all__ = ["grpc"]
