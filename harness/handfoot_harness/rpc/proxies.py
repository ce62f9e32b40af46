"""Keep a bot's connection to the referee away from the user's proxy."""

from collections.abc import Mapping
from typing import Final

_LOOPBACK: Final = "127.0.0.1,localhost"


def without_loopback_proxy(environment: Mapping[str, str]) -> dict[str, str]:
    """Return a bot's environment, changed so that its gRPC library reaches the referee directly."""
    changed = dict(environment)
    if any(name.lower().endswith("_proxy") for name in environment):
        usual = environment.get("no_proxy") or environment.get("NO_PROXY", "")
        for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
            hosts = environment.get(name) or usual
            if hosts != "*" or name == "no_grpc_proxy":  # a lone * means every host, except to gRPC
                changed[name] = f"{hosts},{_LOOPBACK}".lstrip(",")
    return changed
