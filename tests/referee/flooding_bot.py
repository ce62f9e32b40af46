"""A bot that writes HTTP/2 by hand, to make work for its referee: `HABIT`. Each flood is bounded.

It plays the first legal action. A habit runs at the first question, or with `early_` before the hello.
"""

import os
import socket
import struct
import sys
import time
import zlib
from contextlib import suppress

import h2.connection
import h2.events

from handfoot_protocol.framing import MessageReader, frame
from handfoot_protocol.v1 import bot_pb2 as pb

PLAY, HEALTH = "/handfoot.v1.RefereeService/Play", "/grpc.health.v1.Health/Watch"
HEADERS, SETTINGS, PING, GOAWAY, CONTINUATION = 1, 4, 6, 7, 9


def compressed(message):
    packed = zlib.compress(message, 9)
    return struct.pack(">?I", True, len(packed)) + packed


def raw_frame(kind, body=b"", stream=0, flags=0):
    return len(body).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + body


BOMBS = compressed(b"\x0a\xf0\xff\x3f" + b"x" * (2**20 - 16)) * 15  # 15 MiB of health checks in 16 KB


class Client:
    def __init__(self):
        self.socket, self.http = socket.socket(socket.AF_UNIX), h2.connection.H2Connection()
        self.socket.settimeout(60)
        self.socket.connect(os.environ["HANDFOOT_ADDRESS"].removeprefix("unix://"))
        self.http.initiate_connection()

    def call(self, method, data):
        stream = self.http.get_next_available_stream_id()
        start = {":method": "POST", ":scheme": "http", ":path": method, ":authority": "referee"}
        self.http.send_headers(stream, start.items())
        self.send(data, stream)

    def send(self, data, stream=1):
        self.http.send_data(stream, data)
        self.socket.sendall(self.http.data_to_send())


def connect():
    while True:
        with suppress(BlockingIOError):  # the referee's queue is full of this bot's earlier connections
            return Client()
        time.sleep(0.05)


def more_connections(count, method, streams):
    clients = []
    with suppress(OSError):
        for _ in range(count):
            clients.append(Client())
    for client in clients:
        for _ in range(streams):
            with suppress(OSError):
                client.call(method, BOMBS)
    return clients


def connects_and_exits(_):
    more_connections(120, PLAY, 4)
    os._exit(1)


def early_health_checks(_):
    clients = more_connections(8, HEALTH, 4)
    time.sleep(0.5)
    for client in clients:
        client.socket.close()


def bombs(client):
    client.send(BOMBS)


def bad_compression(client):
    client.send(b"\1\0\0\0\3bad")


def bad_http(client):
    client.socket.sendall(raw_frame(PING, b"short"))


def pings(client):
    client.socket.sendall(raw_frame(PING, bytes(8)) * 5000)


def settings(client):
    for start in range(100, 60_000, 2000):
        unknown = b"".join(struct.pack(">HI", number, 1) for number in range(start, start + 2000))
        client.socket.sendall(raw_frame(SETTINGS, unknown))
    client.socket.sendall(raw_frame(SETTINGS) * 1500)


def long_headers(client):
    piece = b"\xff" * 2**14
    more = raw_frame(CONTINUATION, piece, 3) * 20 + raw_frame(CONTINUATION, b"\0", 3, flags=4)
    client.socket.sendall(raw_frame(HEADERS, piece, 3) + more)


def endless_frame(client):
    client.socket.sendall(raw_frame(PING, bytes(2**23))[:-1])


def says_goodbye(client):
    client.socket.sendall(raw_frame(GOAWAY, bytes(8)))


def play(name):
    habit = globals()[name]
    if name.startswith("early_"):
        habit = habit(None)
    client, reader = connect(), MessageReader()
    hello = pb.Hello(token=os.environ["HANDFOOT_TOKEN"], protocol_revision=1, rules_revision=1)
    client.call(PLAY, frame(pb.PlayRequest(hello=hello).SerializeToString()))
    while data := client.socket.recv(2**16):
        for event in client.http.receive_data(data):
            if isinstance(event, h2.events.StreamEnded):
                return
            if isinstance(event, h2.events.DataReceived):
                client.http.acknowledge_received_data(event.flow_controlled_length, 1)
                for request in map(pb.PlayResponse.FromString, reader.add(event.data)):
                    if habit and request.HasField("questions"):
                        habit = habit(client)
                    client.send(compressed(reply_to(request).SerializeToString()))


def reply_to(request):
    if not request.HasField("questions"):
        return pb.PlayRequest(request_id=request.request_id, ack=pb.Ack())
    answers = [
        pb.Answer(game_id=each.game_id, actions=each.legal[:1]) for each in request.questions.questions
    ]
    return pb.PlayRequest(request_id=request.request_id, answers=pb.Answers(answers=answers))


if __name__ == "__main__":
    play(sys.argv[1])
