"""What each person's screen is sent, at a real table. All of them hold the same `GameInPlay`."""

from contextlib import asynccontextmanager
from dataclasses import replace

import trio
from trio.testing import wait_all_tasks_blocked

from handfoot import Action, Forfeit, Game, Reason, Rules
from handfoot_harness.frames import SPECTATOR
from handfoot_harness.model.games import GameEnded, GameSpec, GameStarted, PlayedGame
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.play.game import GameInPlay
from handfoot_harness.play.human_seat import HumanSeat
from handfoot_harness.play.web.screen import Screen
from handfoot_harness.referee.players import Player
from handfoot_harness.referee.table import Table
from tests.referee.scripted_seat import ScriptedSeat

SPEC = GameSpec.from_seed("web", Rules(players=2, decks=2, rounds=2, thresholds=[15, 15]))


@asynccontextmanager
async def table(second_seat, *seats_of_screens):
    async with trio.open_nursery() as nursery:
        seats = [HumanSeat(), second_seat(nursery)]
        game = GameInPlay([Player("", "", seat) for seat in seats])
        game.on_event(GameStarted(SPEC, ("ada", "bo"), TimeControl()))
        nursery.start_soon(Table([SPEC], seats, TimeControl(), 60, game.on_event).play)
        await wait_all_tasks_blocked()
        screens = [Screen(each) for each in seats_of_screens]
        for screen in screens:
            screen.show(game, 1, "")
        yield screens
        nursery.cancel_scope.cancel()


def person(_):
    return HumanSeat()


async def draw_and_discard(screen):
    await screen.move([Action("draw")])
    await screen.move([next(each for each in screen.question.legal if each.startswith("discard"))])


def meld(screen):
    return [next(action for action in screen.question.legal if action.startswith("meld"))]


async def test_moves_that_can_be_undone_change_nothing_on_another_screen():
    async with table(person, [0], [1]) as (ada, bo):
        await ada.move([Action("draw")])
        before = bo.state("", 0)
        await ada.move(meld(ada))
        assert ada.state("", 0)["canUndo"] and bo.state("", 0) == before
        ada.game.undo()
        assert len(ada.state("", 0)["frames"]) == 2 and bo.state("", 0) == before

        await ada.move(meld(ada))
        (ended := Game(SPEC.rules, SPEC.decks)).forfeit(Forfeit(1, Reason.CRASH, ""))
        record = replace(ended.record(), game=SPEC.number)
        ada.game.on_event(GameEnded(PlayedGame(record)))
        assert "melds" not in str([frame.get("lines") for frame in bo.state("", 0)["frames"]])


async def test_a_person_who_cannot_take_the_pile_is_asked_like_one_who_can():
    async with table(person, [0, 1]) as [shared]:
        could_take = set()
        while len(could_take) < 2:
            state = shared.state("", 0)
            assert state["nextSeat"] is not None and state["question"] is None
            assert shared.game.frames(SPECTATOR)[-1].phase == "draw"
            shared.reveal()
            could_take.add("take" in shared.question.legal)
            await draw_and_discard(shared)


async def test_a_bots_draw_is_sent_only_with_its_next_action(autojump_clock):
    async with table(lambda nursery: ScriptedSeat(nursery, [1] * 9), [0]) as [ada]:
        await draw_and_discard(ada)
        assert ada.game.frames(SPECTATOR)[-1].action == "draw"
        assert ada.state("", 0)["frames"][-1]["kind"] == "discard"
        await trio.sleep(1.5)
        assert ada.state("", 0)["frames"][3]["kind"] == "draw"
