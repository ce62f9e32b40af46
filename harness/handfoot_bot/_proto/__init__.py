"""The generated `bot_pb2` module, under the name by which bots written for 1.0.0 import it."""

import sys

from handfoot_protocol.v1 import bot_pb2 as bot_pb2

sys.modules[f"{__name__}.bot_pb2"] = bot_pb2
