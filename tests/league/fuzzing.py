"""Seeded cut-off, late, slow, oversized and garbled messages for both ports of a test's own league.

For a long run: HANDFOOT_FUZZ_CONNECTIONS=50000 pytest -m slow -s --timeout 0 tests/league/test_fuzz.py
"""

import random
import socket
import struct
import time
from contextlib import suppress

import hpack
from hyperframe import frame

from handfoot_protocol.v1 import league_pb2
from tests.web.wire import connect

PAGES = [
    *("/", "/events", "/live/events", "/records.jsonl", "/games", "/games/1/frames", "/games/1/record.json"),
    *("/static/site.css", "/health", "/join", "/bots/greedy", "/nowhere", "/%00%ff", "/" + "x" * 9000),
    *("/submit", "/sign-in", "/challenges") * 3,
    *("/account", "/sign-up/x", "/bots/greedy/rename", "/manual/kit", "/manual/images/x", "/wheels/x"),
    *(f"/challenges/1{end}" for end in ("", "/cancel", "/records.jsonl", "/table/", "/table/play/events")),
    *("/challenges/1/table/play/move", "/games/2000000000010001/frames", "/games/1/mistakes"),
]
METHODS = [
    *(
        f"/handfoot.v1.LeagueService/{name}"
        for name in (
            "Submit",
            "FollowSubmission",
            "GetStandings",
            "GetLogs",
            "StartChallenge",
            "FollowChallenge",
            "Connect",
        )
    ),
    *(f"/handfoot.v1.WatchService/{name}" for name in ("Watch", "Follow", "Nothing")),
    "/grpc.health.v1.Health/Watch",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
]
FORM = b'--b\r\nContent-Disposition: form-data; name="bot"; filename="bot.zip"\r\n\r\n'
FIELDS = b"rival=greedy&seat=person&games=2&name=%ff&next="
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


class Fuzzer:
    """Each connection depends only on its seed. Those that it leaves open are in `held`."""

    def __init__(self, club, token):
        self._club, self._token = club, token
        self._cookie = f"handfoot-{club.url.rpartition(':')[2]}={token}"
        self.held = []

    def connection(self, seed):
        chance = random.Random(seed)
        make, port = chance.choice([(self._http1, self._club.url), (self._grpc, self._club.address)])
        if chance.random() < 0.15:
            port = self._club.address if port == self._club.url else self._club.url
        client = connect(port)
        client.settimeout(0.05)
        with suppress(OSError):
            for part in _damaged(make(chance), chance):
                client.sendall(part)
                if chance.random() < 0.1:  # what follows comes after the answer
                    with suppress(TimeoutError):
                        client.recv(2**16)
            if chance.random() < 0.2:
                client.shutdown(socket.SHUT_WR)
            if chance.random() < 0.6:
                client.recv(2**16)
        if chance.random() < 0.3:  # closing then sends a reset
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if chance.random() < 0.15:
            self.held.append(client)
        else:
            client.close()

    def hang_up(self):
        while self.held:
            self.held.pop().close()

    def _headers(self, chance):
        possible = [
            (0.5, "cookie", self._cookie),
            (0.7, "content-type", "multipart/form-data; boundary=b"),
            (0.05, "x-large", "x" * 70_000),
            (0.05, "range", "bytes=5-1,-0"),
            (0.05, "expect", "100-continue"),
        ]
        return [(name, value) for share, name, value in possible if chance.random() < share]

    def _http1(self, chance):
        for _ in range(chance.randint(1, 3)):
            method = chance.choice(["GET", "GET", "POST", "POST", "HEAD", "CONNECT"])
            body, headers = b"", [("host", "localhost"), *self._headers(chance)]
            if method == "POST":
                body = chance.choice([FORM, FORM, FIELDS]) + _junk(chance)
                if chance.random() < 0.3:
                    headers.append(("transfer-encoding", "chunked"))
                    body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
                else:
                    headers.append(("content-length", chance.choice([len(body), len(body), 1, 10**12])))
            elif chance.random() < 0.2:
                headers += [("connection", "upgrade"), ("upgrade", chance.choice(["h2c", "websocket"]))]
                headers += [("sec-websocket-key", "a2V5"), ("sec-websocket-version", 13)]
            lines = "".join(f"{name}: {value}\r\n" for name, value in headers)
            yield f"{method} {chance.choice(PAGES)} HTTP/1.1\r\n{lines}\r\n".encode()
            yield body

    def _grpc(self, chance):
        def request():
            headers = [("content-type", "application/grpc"), ("te", "trailers")]
            headers += [("authorization", f"Bearer {self._token}")] * (chance.random() < 0.7)
            upload = league_pb2.UploadHeader(file_name="bot.zip", size=chance.choice([9, 2**20, 2**62]))
            start = league_pb2.SubmitRequest(header=upload).SerializeToString()
            chunk = league_pb2.SubmitRequest(chunk=_junk(chance)).SerializeToString()
            offer = league_pb2.ConnectRequest(offer={"bot_name": "far", "hash": "0" * 64}).SerializeToString()
            relayed = league_pb2.ConnectRequest(from_bot={"process": 1, "data": _junk(chance)})
            messages = chance.choice(
                [
                    [b""],
                    [b"\x08\x01"],
                    [b"\x0a\x06greedy"],
                    [b"\x08" + b"\xff" * 9 + b"\x01"],
                    [start, chunk],
                    [offer, relayed.SerializeToString()],
                    [chunk],
                ]
            )
            lengths = [chance.choice([len(each)] * 6 + [2**21, 2**32 - 1]) for each in messages]
            body = b"".join(
                struct.pack(">BI", 0, n) + each for n, each in zip(lengths, messages, strict=True)
            )
            return "POST", chance.choice(METHODS), headers, body

        return _streams(request, chance)


def _junk(chance):
    return chance.randbytes(chance.choice([0, 9, 9, 5000, 60_000, 60_000, 2**21]))


def _streams(request, chance):
    window = {frame.SettingsFrame.INITIAL_WINDOW_SIZE: chance.choice([0, 1, 65535, 2**31 - 1])}
    yield PREFACE + frame.SettingsFrame(0, window).serialize()
    encoder = hpack.Encoder()
    for stream in range(1, chance.choice([2, 4, 12]), 2):
        method, path, headers, body = request()
        start = [(":method", method), (":path", path), (":scheme", "http"), (":authority", "localhost")]
        block = encoder.encode([*start, *headers], huffman=False)
        yield frame.HeadersFrame(stream, block, flags=["END_HEADERS"]).serialize()
        pieces = (body[start : start + 2**14] for start in range(0, len(body), 2**14))
        yield b"".join(frame.DataFrame(stream, piece).serialize() for piece in pieces)
        endings = [
            *[frame.DataFrame(stream, flags=["END_STREAM"])] * 4,
            frame.DataFrame(stream, b"late"),
            frame.RstStreamFrame(stream, 8),
            frame.WindowUpdateFrame(stream, chance.choice([0, 1, 2**31 - 1])),
            frame.PriorityFrame(stream, depends_on=chance.randrange(12)),
            frame.PingFrame(0),
            frame.GoAwayFrame(0),
        ]
        for ending in chance.choices(endings, k=chance.randrange(3)):
            yield ending.serialize()


def _damaged(parts, chance):
    for part in parts:
        luck, place = chance.random(), chance.randrange(len(part) + 1)
        if luck < 0.04:  # cut off
            yield part[:place]
            return
        if luck < 0.08:  # garbled
            yield part[:place] + chance.randbytes(2) + part[place + 2 :]
        elif luck < 0.12:  # slow
            for index in range(5):
                yield part[index : index + 1]
                time.sleep(0.002)
            yield part[5:]
        else:
            yield part
