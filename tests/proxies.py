"""A mock HTTP proxy on loopback, which refuses every request and remembers it."""

import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def mock_proxy(monkeypatch, *variables):
    """Name the mock in these environment variables, and clear every other proxy setting."""
    requests = []

    class Refusing(socketserver.StreamRequestHandler):
        def handle(self):
            requests.append(self.rfile.readline())
            self.wfile.write(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")

    for name in ("http_proxy", "https_proxy", "grpc_proxy", "all_proxy", "no_proxy", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with socketserver.TCPServer(("127.0.0.1", 0), Refusing) as server:
        for name in variables:
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield requests
        finally:
            server.shutdown()
