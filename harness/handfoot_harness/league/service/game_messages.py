"""Convert a finished game to its message in league.proto, and back. The server and the client share this."""

import json
from dataclasses import replace

from handfoot import Record
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.model.games import AnswerTime, Note, PlayedGame, SeatUsage
from handfoot_protocol.v1 import league_pb2 as pb


def write_game(played: PlayedGame) -> pb.FinishedGame:
    """Convert a game that has no secrets left. It gets the number that people know it by."""
    record = replace(played.record, game=GameId.from_int(played.record.game or 0).number)
    return pb.FinishedGame(
        record_json=json.dumps(record.to_json(), separators=(",", ":")),
        answers=[pb.TimedAnswer(**each._asdict()) for each in played.answers],
        notes=[pb.ActionNote(**each._asdict()) for each in played.notes],
        cpu_seconds=[each.cpu_seconds for each in played.usage],
        peak_memory=[each.peak_memory for each in played.usage],
        fault_output=played.fault_output,
    )


def read_game(message: pb.FinishedGame) -> PlayedGame:
    return PlayedGame(
        Record.from_json(json.loads(message.record_json)),
        tuple(AnswerTime(each.step, each.seat, each.seconds) for each in message.answers),
        tuple(Note(each.step, each.seat, each.text) for each in message.notes),
        tuple(map(SeatUsage, message.cpu_seconds, message.peak_memory)),
        message.fault_output,
    )
