"""This module converts feed events to and from watch.proto's messages."""

from collections.abc import Iterable, Sequence
from typing import Any, Final

from google.protobuf.message import Message

from handfoot import Action, Forfeit, GameResult
from handfoot_harness.live.feed import (
    FeedEvent,
    Leaderboard,
    Row,
    TableClosed,
    TableInPlay,
    TableOpened,
    Tables,
)
from handfoot_harness.model.games import Moved
from handfoot_harness.ratings import FAULT_REASONS, Standing
from handfoot_protocol.codec import (
    ACTION_MESSAGE,
    REASON_BY_NUMBER,
    REASON_NUMBER,
    read_action,
    read_rules,
    write_rules,
)
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import watch_pb2 as pb

SERVICE: Final = "handfoot.v1.WatchService"


def optional(message: Message, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None


def write_feed_event(events: Iterable[FeedEvent]) -> bytes:
    """Serialise events as a `WatchResponse`. Several results can be joined into one message."""
    response = pb.WatchResponse()
    add = response.events.add
    for item in events:
        match item:
            case Moved():  # there are thousands a second, and filling in place is three times as fast
                moved = add().moved
                moved.game, moved.seat = item.game, item.seat
                for action in item.actions:
                    moved.actions.append(ACTION_MESSAGE[action])
                if item.note:
                    moved.note = item.note
                if item.clock is not None:
                    moved.clock_seconds = item.clock
            case TableOpened(game, seats, rules):
                add(table_opened=pb.TableOpened(game=game, seats=seats, rules=write_rules(rules)))
            case TableClosed(game, seats, result):
                add(table_closed=pb.TableClosed(game=game, seats=seats, result=write_result(result)))
            case Tables(listed, count):
                add(tables=pb.Tables(tables=map(_write_table, listed), count=count))
            case Leaderboard():
                add(leaderboard=write_leaderboard(item))
    return response.SerializeToString()


def read_feed_event(data: bytes) -> list[FeedEvent]:
    events: list[FeedEvent] = []
    for event in pb.WatchResponse.FromString(data).events:
        match event.WhichOneof("kind"):
            case "moved":
                moved = event.moved
                actions = _read_actions(moved.actions)
                events.append(
                    Moved(moved.game, moved.seat, actions, moved.note, optional(moved, "clock_seconds"))
                )
            case "table_opened":
                opened = event.table_opened
                events.append(TableOpened(opened.game, tuple(opened.seats), read_rules(opened.rules)))
            case "table_closed":
                closed = event.table_closed
                events.append(TableClosed(closed.game, tuple(closed.seats), read_result(closed.result)))
            case "tables":
                events.append(Tables(tuple(map(_read_table, event.tables.tables)), event.tables.count))
            case "leaderboard":
                events.append(read_leaderboard(event.leaderboard))
    return events


def write_result(result: GameResult) -> pb.FinalScore:
    written = pb.FinalScore(totals=result.totals, winner=result.winner)
    if forfeit := result.forfeit:
        written.forfeit.seat, written.forfeit.reason = forfeit.seat, REASON_NUMBER[forfeit.reason]
        written.forfeit.detail = forfeit.detail.encode(errors="replace").decode()
    return written


def read_result(result: pb.FinalScore) -> GameResult:
    forfeit = None
    if result.HasField("forfeit"):
        forfeit = Forfeit(result.forfeit.seat, REASON_BY_NUMBER[result.forfeit.reason], result.forfeit.detail)
    return GameResult((result.totals[0], result.totals[1]), optional(result, "winner"), forfeit)


def write_leaderboard(board: Leaderboard) -> pb.Leaderboard:
    return pb.Leaderboard(
        games=board.games,
        total_games=board.total_games,
        rows=map(_write_row, board.rows),
        anchor=board.anchor or "",
        verdict=board.verdict or "",
    )


def read_leaderboard(board: pb.Leaderboard) -> Leaderboard:
    rows = tuple(map(_read_row, board.rows))
    return Leaderboard(
        board.games, rows, optional(board, "total_games"), board.anchor or None, board.verdict or None
    )


def _write_row(row: Row) -> pb.LeaderboardRow:
    standing = row.standing
    faults = [
        pb.FaultCount(reason=number, count=count)
        for reason, number in REASON_NUMBER.items()
        if (count := standing.faults.get(reason))
    ]
    figures: dict[str, Any] = vars(standing) | {"faults": faults}
    return pb.LeaderboardRow(
        **figures,
        owner=row.owner,
        version=row.version,
        provisional=row.provisional,
        online=row.online,
    )


def _read_row(row: pb.LeaderboardRow) -> Row:
    faults = {
        str(REASON_BY_NUMBER[each.reason]): each.count
        for each in row.faults
        if each.reason in REASON_BY_NUMBER
    }
    standing = Standing(
        name=row.name,
        elo=optional(row, "elo"),
        elo95=optional(row, "elo95"),
        penalized=row.penalized,
        group=optional(row, "group"),
        wins=row.wins,
        draws=row.draws,
        losses=row.losses,
        margin=optional(row, "margin"),
        faults=dict.fromkeys(FAULT_REASONS, 0) | faults,
        forfeited_deals=row.forfeited_deals,
    )
    return Row(standing, *(optional(row, name) for name in ("owner", "version", "provisional", "online")))


def _write_table(table: TableInPlay) -> pb.TableInPlay:
    return pb.TableInPlay(
        game=table.game, seats=table.seats, round=table.round, rounds=table.rounds, totals=table.totals
    )


def _read_table(table: pb.TableInPlay) -> TableInPlay:
    totals = table.totals[0], table.totals[1]
    return TableInPlay(table.game, tuple(table.seats), table.round, table.rounds, totals)


def _read_actions(actions: Sequence[bot_pb2.Action]) -> list[Action]:
    return list(filter(None, map(read_action, actions)))
