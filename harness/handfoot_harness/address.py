"""HOST:PORT."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Final, Self

from handfoot_harness.errors import UsageError

_HOST_AND_PORT: Final = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][\w.-]*)(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    """An IPv6 address has its brackets."""
    port: int

    @classmethod
    def parse(cls, written: str, what: str, default_port: int | None = None) -> Self:
        found = _HOST_AND_PORT.fullmatch(written.strip())
        port = found and (int(found[2]) if found[2] else default_port)
        if not found or port is None or port >= 2**16:
            raise UsageError(f"{what} needs HOST:PORT, as in 127.0.0.1:7460; got {written[:80]!r}.")
        return cls(found[1], port)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"

    def for_members(self, *, tls: bool) -> str:
        """With a scheme only where a member's command would guess wrong."""
        return str(self) if tls != self.is_loopback else f"{'grpcs' if tls else 'grpc'}://{self}"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
