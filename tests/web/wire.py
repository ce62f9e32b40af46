"""HTTP/1.1 and HTTP/2 clients on bare sockets, for messages that an ordinary client would not send."""

import socket

import h2.connection
import h2.events


def connect(url, seconds=60):
    host, _, port = url.rpartition("/")[2].rpartition(":")
    return socket.create_connection((host, int(port)), timeout=seconds)


def read_to_end(client):
    return b"".join(iter(lambda: client.recv(2**16), b""))


class Http2Client:
    """It opens no flow-control window unless the test does."""

    def __init__(self, client):
        self.socket, self.h2 = client, h2.connection.H2Connection()
        self.h2.initiate_connection()
        self._events = []

    def request(self, method, path, *headers, end=True):
        stream = self.h2.get_next_available_stream_id()
        start = [(":method", method), (":path", path), (":scheme", "http"), (":authority", "localhost")]
        self.h2.send_headers(stream, [*start, *headers], end_stream=end)
        self.flush()
        return stream

    def flush(self):
        self.socket.sendall(self.h2.data_to_send())

    def until(self, kind, stream):
        while True:
            for event in self._events:
                if isinstance(event, kind) and event.stream_id == stream:
                    return event
            data = self.socket.recv(2**16)
            assert data, "the server closed the connection"
            self._events += self.h2.receive_data(data)
            self.flush()

    def status(self, stream):
        return int(dict(self.until(h2.events.ResponseReceived, stream).headers)[b":status"])
