"""Parse network addresses of the form HOST:PORT."""

import ipaddress
import re
import socket
from dataclasses import dataclass
from typing import Final, Self

from handfoot_harness.errors import UsageError

_HOST_AND_PORT: Final = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9][\w.-]*)(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class Address:
    """An address is a host's name or IP address, with a port."""

    host: str
    """An IPv6 address has its brackets."""
    port: int

    @classmethod
    def parse(cls, written: str, what: str, default_port: int | None = None) -> Self:
        """Read HOST:PORT, or raise `UsageError`. `what` names the flag or setting in that message."""
        found = _HOST_AND_PORT.fullmatch(written.strip())
        port = found and (int(found[2]) if found[2] else default_port)
        if not found or port is None or port >= 2**16:
            raise UsageError(f"{what} needs HOST:PORT, as in 127.0.0.1:7460; got {written[:80]!r}.")
        return cls(found[1], port)

    @property
    def is_loopback(self) -> bool:
        ip = self._ip()
        return ip.is_loopback if ip else self.host.lower() == "localhost"

    @property
    def is_this_machine(self) -> bool:
        """Return whether a connection to it stays on this machine, as for 0.0.0.0 and NAME.localhost."""
        if ip := self._ip():
            return ip.is_loopback or ip.is_unspecified
        return self.host.lower().rstrip(".").rpartition(".")[2] == "localhost"

    def _ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        """Return the host as an IP address, in any spelling that the system takes, or None for a name."""
        try:
            found = socket.getaddrinfo(self.host.strip("[]").encode(), None, flags=socket.AI_NUMERICHOST)
        except OSError:
            return None
        ip = ipaddress.ip_address(found[0][4][0])
        return getattr(ip, "ipv4_mapped", None) or ip

    def for_other_machines(self) -> "Address":
        """Return the address with this machine's on its network in place of 0.0.0.0, which opens nowhere.

        Home networks usually begin with 192.168, and those of containers and VPNs do not.
        """
        if not ((ip := self._ip()) and ip.is_unspecified):
            return self
        import psutil  # every command imports this module, and few need psutil

        running = {name for name, state in psutil.net_if_stats().items() if state.isup}
        found = [
            ipaddress.IPv4Address(each.address)
            for name, addresses in psutil.net_if_addrs().items()
            for each in addresses
            if name in running and each.family == socket.AF_INET
        ]
        best = min(
            found,
            key=lambda ip: (ip.is_loopback, ip.is_link_local, not str(ip).startswith("192.168.")),
            default=ip,
        )
        return Address(str(best), self.port)

    def for_members(self, *, tls: bool) -> str:
        """Return the address as members should type it, with a scheme only if their command needs one."""
        return str(self) if tls != self.is_loopback else f"{'grpcs' if tls else 'grpc'}://{self}"

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
