"""A mock HTTP proxy on loopback, which refuses every request and remembers it."""

import socketserver
import threading


class _Refusing(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.requests.append(self.rfile.readline())
        self.wfile.write(b"HTTP/1.1 502 Bad Gateway\r\n\r\n")


class MockProxy(socketserver.TCPServer):
    """`environment` sends every library to it, with no host left out."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Refusing)
        self.requests, port = [], self.server_address[1]
        variables = dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), f"http://127.0.0.1:{port}")
        variables |= {"no_proxy": "", "no_grpc_proxy": ""}
        self.environment = variables | {name.upper(): value for name, value in variables.items()}
        self.environment["JAVA_TOOL_OPTIONS"] = (
            f"-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={port} -Dhttp.nonProxyHosts="
        )
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()
