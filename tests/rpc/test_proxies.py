"""A bot reaches the referee directly, whatever proxy the user has set."""

import pytest

from handfoot_harness.rpc.proxies import without_loopback_proxy

# It leaves gRPC's proxy support on, as a client written from the protocol alone would.
PLAIN_CLIENT = """\
import os, queue, grpc
from handfoot_protocol.v1 import bot_pb2 as pb

replies = queue.SimpleQueue()
replies.put(dict(hello=dict(token=os.environ["HANDFOOT_TOKEN"], protocol_revision=1, rules_revision=1)))
channel = grpc.insecure_channel(os.environ["HANDFOOT_ADDRESS"])
play = channel.stream_stream("/handfoot.v1.RefereeService/Play", None, pb.PlayResponse.FromString)
for message in play(pb.PlayRequest(**reply).SerializeToString() for reply in iter(replies.get, None)):
    answers = [dict(game_id=q.game_id, actions=q.legal[-1:]) for q in message.questions.questions]
    reply = dict(answers=dict(answers=answers)) if answers else dict(ack={})
    replies.put(dict(request_id=message.request_id, **reply))
"""


def test_a_bot_that_would_use_the_proxy_is_told_not_to(handfoot, proxy):
    handfoot.write("plain/main.py", PLAIN_CLIENT)
    handfoot.write("plain/bot.toml", 'run = ["python", "main.py"]\ntcp = true\n')
    flags = "--games", 2, "--out", "run", *handfoot.quick
    handfoot("match", "plain", "greedy", *flags, env=proxy.environment)
    assert not proxy.requests


@pytest.mark.parametrize(
    ("given", "expected"),
    [({"NO_PROXY": "example.org"}, "example.org,127.0.0.1,localhost"), ({"no_proxy": "*"}, "*")],
)
def test_the_users_own_exceptions_are_kept(given, expected):
    changed = without_loopback_proxy(given | {"https_proxy": "http://127.0.0.1:1"})
    assert changed["no_proxy"] == changed.get("NO_PROXY", expected) == expected
    assert changed["no_grpc_proxy"].endswith(",127.0.0.1,localhost")
