"""A bot reaches the referee directly, whatever proxy the user has set."""

import pytest

from handfoot_harness.rpc.channels import without_loopback_proxy

# It leaves gRPC's proxy support on, as a client written from the protocol alone would.
PLAIN_CLIENT = """\
import grpc
from handfoot_bot import Bot, run

connect = grpc.insecure_channel
grpc.insecure_channel = lambda address, options=None: connect(address)

class Mine(Bot):
    def act(self, view):
        return view.legal[-1]

run(Mine)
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
