"""Parse a league's address, and connect to it."""

import http.client
import re
import ssl
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

from handfoot_harness.errors import UsageError
from handfoot_harness.machine.address import Address
from handfoot_harness.rpc.channels import open_channel
from handfoot_harness.rpc.grpcio import grpc

DEFAULT_PORT: Final = 7460
_SCHEMES: Final = ("", "grpcs", "https", "grpc", "http")
_ASK_PAGES_SECONDS: Final = 5


@dataclass(frozen=True, slots=True)
class GrpcTarget:
    """A target says how to reach a league. It uses TLS, except on loopback or with `grpc://`.

    `http://` does not turn TLS off, because people write it out of habit.
    """

    address: Address
    tls: bool
    authority: bytes | None
    """Certificates to trust in place of the usual ones."""

    @classmethod
    def parse(cls, written: str, ca: Path | None = None) -> Self:
        scheme, _, rest = written.strip().rpartition("://")
        if (scheme := scheme.lower()) not in _SCHEMES:
            raise UsageError(
                f"A league's address is HOST:PORT, perhaps after grpcs:// or grpc://; got {written[:80]!r}."
            )
        address = Address.parse(rest.removesuffix("/"), "A league's address", DEFAULT_PORT)
        if scheme == "grpc" and ca:
            raise UsageError(
                "grpc:// turns TLS off, but --ca or HANDFOOT_LEAGUE_CA names a certificate for it. "
                f"Write grpcs://{address}, or give no certificate."
            )
        tls = scheme in ("grpcs", "https") or bool(ca) or not (scheme == "grpc" or address.is_loopback)
        return cls(address, tls, _read_authority(ca) if ca else None)

    def connect(self) -> grpc.Channel:
        return open_channel(self.address, grpc.ssl_channel_credentials(self.authority) if self.tls else None)

    def explain_unreachable(self, details: str) -> str:
        """Explain why a call could not reach the league, from gRPC's error details."""
        if "CERTIFICATE_VERIFY_FAILED" in details:
            return (
                f"The certificate of {self.address} is not trusted, or has expired. "
                "If the organiser gave you a certificate file, name it with --ca."
            )
        if "verification" in details.lower() or "is not in peer certificate" in details:
            return (
                f"The certificate of {self.address} is for another host. Use the name that it was made for."
            )
        is_web_server = "http1" in details or "ALPN" in details
        if is_web_server and (other := self._ask_pages_for_address()):
            return f"That is the address of the league's pages. Commands need its other one: {other}"
        if self.tls and not is_web_server and "handshake" in details.lower():
            return (
                f"{self.address} does not speak TLS. If the league runs without it, and your token may "
                f"be sent unencrypted, write grpc://{self.address}."
            )
        hint = "" if self.tls or "refused" in details else f" If it uses TLS, write grpcs://{self.address}."
        return (
            f"No league answers at {self.address}. Check that it is running, and that this is the address "
            f"on its Join page, not that of the pages.{hint}"
        )

    def _ask_pages_for_address(self) -> str | None:
        """Return the address for commands, if a league's pages answer at this one."""
        pages = http.client.HTTPConnection(str(self.address), timeout=_ASK_PAGES_SECONDS)
        with suppress(OSError, ValueError, http.client.HTTPException):
            if self.tls:
                trust = ssl.create_default_context(cadata=self.authority.decode() if self.authority else None)
                pages = http.client.HTTPSConnection(
                    str(self.address), timeout=_ASK_PAGES_SECONDS, context=trust
                )
            with closing(pages):
                pages.request("GET", "/address")
                answer = pages.getresponse()
                text = answer.read(300).decode()
            if answer.status == http.client.OK and re.fullmatch(r"[\w.:/\[\]-]+", text):
                return text
        return None


def _read_authority(path: Path) -> bytes:
    try:
        ssl.create_default_context(cafile=path)
        return path.read_bytes()
    except OSError as error:
        why = "it holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
        raise UsageError(f"--ca {path} cannot be used: {why}.") from None
