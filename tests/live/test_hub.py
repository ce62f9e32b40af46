"""Each test names its clock: pytest-trio ignores one that comes from `usefixtures`."""

from dataclasses import replace

import pytest
import trio
import trio.testing

from handfoot import Forfeit, Kind, Reason
from handfoot_harness.frames import build_frames
from handfoot_harness.live import game as game_module
from handfoot_harness.live import hub as hub_module
from handfoot_harness.live.feed import DroppedError, NotInPlayError, TableClosed, TableOpened, Tables
from handfoot_harness.live.game import FrameCache
from handfoot_harness.live.hub import open_hub
from handfoot_harness.model.games import GameEnded, Moved
from tests.frames.games import texts
from tests.live.games import NOTE, table_events


class Recorder(list):
    async def feed_events(self, feed_events):
        self += feed_events

    async def frames(self, frame_batch):
        self.frame_batch = frame_batch
        self += frame_batch.frames

    def of(self, kind):
        return [item for item in self if isinstance(item, kind)]


async def play(hub, events):
    await trio.testing.wait_all_tasks_blocked()
    for event in events:
        hub.on_event(event)
    await trio.sleep(1)


async def test_a_watcher_who_comes_in_mid_game_hears_every_move_once(autojump_clock, nursery):
    events, early, late = table_events(), Recorder(), Recorder()
    async with open_hub(shows_cards=True) as hub:
        nursery.start_soon(lambda: hub.watch(early.feed_events, moves=True))
        await play(hub, events[:20])
        hub.on_event(events[20])  # not yet sent to anybody
        nursery.start_soon(lambda: hub.watch(late.feed_events, moves=True))
        await play(hub, events[21:])
    for recorder in (early, late):
        assert recorder.of(Moved) == list(events[1:-1])
        assert recorder.of(TableOpened) == [TableOpened(1, events[0].seats, events[0].spec.rules)]
        assert [closed.result.totals for closed in recorder.of(TableClosed)] == [
            events[-1].played.record.totals
        ]


@pytest.mark.parametrize("watchers", [1, 50, 500])
async def test_a_move_is_held_back_for_under_a_tenth_of_a_second(autojump_clock, nursery, watchers):
    events, recorders = table_events(), [Recorder() for _ in range(watchers)]
    async with open_hub(shows_cards=True) as hub:
        for recorder in recorders:
            nursery.start_soon(lambda recorder=recorder: hub.watch(recorder.feed_events, moves=True))
        await play(hub, events[:1])
        for move in events[1:4]:
            hub.on_event(move)
            await trio.sleep(0.075)
            assert all(recorder.of(Moved)[-1] == move for recorder in recorders)


async def test_without_watchers_nothing_is_told_or_written(autojump_clock, monkeypatch):
    monkeypatch.setattr(FrameCache, "frames_from", pytest.fail)
    monkeypatch.setattr(hub_module.feed_codec, "write_feed_event", pytest.fail)
    async with open_hub(shows_cards=True) as hub:
        await play(hub, table_events()[:-1])
        await play(hub, table_events()[-1:] + table_events(2))
        with pytest.raises(NotInPlayError):  # nor is it kept
            await hub.follow(Recorder().frames, 1)


async def test_the_tables_show_the_round_and_the_score(autojump_clock, nursery):
    events, recorder = table_events(), Recorder()
    async with open_hub(shows_cards=True) as hub:
        await play(hub, events[:-2])
        nursery.start_soon(hub.watch, recorder.feed_events)
        await play(hub, [])
        (table,) = recorder[-1].listed
        assert (table.game, table.round, table.totals) == (1, 1, events[-1].played.record.rounds[0].scores)
    assert not recorder.of(Moved)


async def test_a_followed_game_is_the_game_that_is_stored(autojump_clock):
    events, recorder = table_events(), Recorder()
    async with open_hub(shows_cards=True) as hub, trio.open_nursery() as nursery:
        await play(hub, events[:40])
        await trio.sleep(10)
        nursery.start_soon(hub.follow, recorder.frames)
        await play(hub, [])
        assert recorder.frame_batch.first_step == recorder[-1].step == 39
        await play(hub, events[40:])
    assert texts(recorder) == texts(build_frames(events[-1].played))


async def test_a_greedy_follower_waits_but_one_of_a_slow_game_does_not(autojump_clock, monkeypatch):
    monkeypatch.setattr(game_module, "_BURST_FRAMES", 32)
    monkeypatch.setattr(game_module, "_FRAMES_PER_SECOND", 10)
    greedy, patient = Recorder(), Recorder()
    async with open_hub(shows_cards=True) as hub, trio.open_nursery() as nursery:
        await play(hub, table_events(1)[:-1] + table_events(2)[:1])
        nursery.start_soon(hub.follow, greedy.frames, 1)
        nursery.start_soon(hub.follow, patient.frames, 2)
        await play(hub, table_events(2)[1:4])
        assert (len(greedy), len(patient)) == (48, 4)
        nursery.cancel_scope.cancel()


async def test_games_from_a_cluster_can_be_watched_though_only_their_ends_arrive(autojump_clock, nursery):
    ended, feed_events, frames = table_events()[-1], Recorder(), Recorder()
    async with open_hub(shows_cards=True) as hub:
        nursery.start_soon(lambda: hub.watch(feed_events.feed_events, moves=True))
        nursery.start_soon(lambda: hub.follow(frames.frames, skip_game=2))
        await play(hub, table_events(2)[-1:])
        await play(hub, [ended])
    assert [closed.game for closed in feed_events.of(TableClosed)] == [2, 1]
    assert texts(frames) == texts(build_frames(ended.played))


async def test_a_game_that_is_cut_short_ends_its_followers_and_leaves_the_tables(autojump_clock, nursery):
    feed_events, frames = Recorder(), Recorder()
    async with open_hub(shows_cards=True) as hub, trio.open_nursery() as followers:
        await play(hub, table_events()[:5])
        nursery.start_soon(hub.watch, feed_events.feed_events)
        followers.start_soon(hub.follow, frames.frames, 1)
        await play(hub, [])
        hub.forget(1)
        await play(hub, [])
        assert feed_events[-1] == Tables()
    assert len(frames) == 5 and not frames[-1].result


async def test_a_spectator_gets_no_hidden_card_note_or_telling_clock(autojump_clock, nursery):
    *events, ended = table_events()[:30] + table_events()[-1:]
    record = replace(ended.played.record, forfeit=Forfeit(0, Reason.ILLEGAL, "you hold no ace"))
    feed_events, frames = Recorder(), Recorder()
    async with open_hub(shows_cards=False) as hub:
        nursery.start_soon(lambda: hub.watch(feed_events.feed_events, moves=True))
        nursery.start_soon(hub.follow, frames.frames)
        await play(hub, events)
        await play(hub, [GameEnded(replace(ended.played, record=record))])
    assert frames[-1].result.forfeit and len(feed_events.of(Moved)) == 29
    assert NOTE not in repr(feed_events + frames) and "no ace" not in repr(feed_events + frames)
    assert {(seat.hand, seat.back_hand) for frame in frames for seat in frame.seats} == {(None, None)}
    assert not any(frame.drawn for frame in frames)
    assert {move.clock for move in feed_events.of(Moved) if move.actions[0].kind is Kind.DRAW} == {None}


async def test_a_stalled_watcher_is_dropped_and_the_others_miss_nothing(autojump_clock, nursery, monkeypatch):
    monkeypatch.setattr(hub_module, "BACKLOG_LIMIT", 1000)
    events, recorder = table_events(), Recorder()

    async def stall(hub):
        with pytest.raises(DroppedError, match="too far behind"):
            await hub.watch(lambda _: trio.sleep_forever(), moves=True)

    async with open_hub(shows_cards=True) as hub, trio.open_nursery() as stalled:
        stalled.start_soon(stall, hub)
        nursery.start_soon(lambda: hub.watch(recorder.feed_events, moves=True))
        for start in range(0, 100, 20):
            await play(hub, events[start : start + 20])
    assert recorder.of(Moved) == list(events[1:100])


async def test_a_watcher_past_the_limit_is_refused(autojump_clock, nursery, monkeypatch):
    monkeypatch.setattr(hub_module, "MAX_CALLS", 1)
    async with open_hub(shows_cards=True) as hub:
        nursery.start_soon(hub.watch, Recorder().feed_events)
        await play(hub, [])
        with pytest.raises(DroppedError, match="watchers already"):
            await hub.follow(Recorder().frames)
