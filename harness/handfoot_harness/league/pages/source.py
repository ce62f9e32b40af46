"""Give the shared pages access to the league's games."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request

from handfoot import Record
from handfoot_harness.frames import ALL_HANDS, SPECTATOR
from handfoot_harness.league.bot_logs.visibility import without_secrets
from handfoot_harness.league.challenges.asking import own_challenge
from handfoot_harness.league.db.challenges import Challenge, challenge_by_id
from handfoot_harness.league.db.games import is_public
from handfoot_harness.league.db.milestones import attempts_of_team
from handfoot_harness.league.db.submissions import submissions_of_team
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import RefusedError
from handfoot_harness.league.finals.calling import begun_finals, final_entrants
from handfoot_harness.league.folder import League
from handfoot_harness.league.pages.visitors import STATUS, visitor
from handfoot_harness.league.running import RunningLeague
from handfoot_harness.league.submissions.lifecycle import split_label
from handfoot_harness.live.feed import Feed, OnFeedEvents, OnFrames
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store import games
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.store.listing import PAGE_SIZE
from handfoot_harness.web import GameFilter, GameList, Replay, find_games


class LeagueSource:
    """This source shows each visitor only the cards and notes that they may see."""

    def __init__(self, running: RunningLeague) -> None:
        self._league, self._standings = running.league, running.standings
        self._reviewer, self.title = running.reviewer, running.league.settings.name
        self.feed = _FeedWithChallenges(running.hub, running.challenge_games.hub)
        self._replay = partial(Replay, run_in_worker=running.replay_worker.run)
        self.rules = running.league.settings.rules

    def bots(self) -> list[str]:
        return sorted(
            {each.version.name for each in self._standings.snapshot.versions.values()}, key=str.lower
        )

    def games(self, wanted: GameFilter) -> GameList:
        """List the ladder's games. A search for faults also finds those in finals, and lists them first.

        `wanted.bot` is a name, which means all of its versions, or one version's label.
        """
        labels = [each.version.label for each in self._standings.snapshot.versions_of(wanted.bot)]
        rows = self._games_of_finals(wanted, labels) if wanted.fault not in ("", "none") else []
        with GameStore.open(self._league.folder) as store:
            found = games_of(store, wanted, labels)
        rows += found.rows
        return GameList(rows[:PAGE_SIZE], found.has_more or len(rows) > PAGE_SIZE)

    def _games_of_finals(self, wanted: GameFilter, labels: list[str]) -> list[GameRow]:
        rows = []
        with self._league.database() as database:
            for final in reversed(begun_finals(database, self._league)):
                base = int(GameId(0, final.number))
                in_final = replace(wanted, before=None if wanted.before is None else wanted.before - base)
                with GameStore.open(self._league.final_folder(final.number)) as store:
                    entrants = final_entrants(database, final, store)
                    names = [name for name, each in entrants.items() if each.label in labels]
                    for row in games_of(store, in_final, names, PAGE_SIZE + 1).rows:
                        a, b = entrants[row.a].label, entrants[row.b].label
                        rows.append(row._replace(number=base + row.number, a=a, b=b))
        return rows

    def replay(self, number: int, request: Request) -> Replay | None:
        game, user = GameId.from_int(number), visitor(request)
        refuse_others_private_game(self._league, game, request)
        if not (folder := folder_of_game(self._league, game)):
            return None
        with GameStore.open(folder) as store:
            if not (played := store.private_game(number if game.challenge else game.number)):
                return None
            is_over = game.challenge or is_public(store, game.number)
        if not is_over:
            remark = "The hands stay hidden until the other game of this deal is over."
            return self._replay(without_secrets(played, ()), SPECTATOR, remark=remark)
        seats = self._own_seats(user, game, played.record) if user else []
        replay = self._replay(without_secrets(played, seats), ALL_HANDS, self._league.settings.time)
        if user and seats and self._league.settings.review_minutes_per_hour:
            return replace(replay, find_mistakes=partial(self._find_mistakes, user, played.record, seats))
        return replay

    def challenge_of(self, number: int) -> Challenge | None:
        """Return the challenge that this game belongs to, if any."""
        if not (id := GameId.from_int(number).challenge):
            return None
        with self._league.database() as database:
            return challenge_by_id(database, id)

    async def check_access(self, number: int, request: Request) -> None:
        if (game := GameId.from_int(number)).challenge:
            await trio.to_thread.run_sync(refuse_others_private_game, self._league, game, request)

    def _own_seats(self, user: User, game: GameId, record: Record) -> list[int]:
        names = record.seats or ()
        with self._league.database() as database:
            if game.challenge:
                side = own_challenge(database, user, game.challenge).name
                return [seat for seat, name in enumerate(names) if name == side]
            own = {each.name for each in submissions_of_team(database, user.team) if each.version}
        return [seat for seat, label in enumerate(names) if split_label(label)[0] in own]

    async def _find_mistakes(
        self, user: User, record: Record, own_seats: list[int], seat: int | None
    ) -> dict[str, Any]:
        if not (seats := [each for each in own_seats if seat in (None, each)]):
            return {"mistakes": [], "aboutMistakes": "Only your own side's mistakes are marked."}
        try:
            return await self._reviewer.find_mistakes(user.team, record, seats)
        except RefusedError as error:
            raise HTTPException(STATUS[error.code], str(error)) from None


class _FeedWithChallenges:
    """This is the public feed. It also follows a game of a challenge, for those who may ask for its id."""

    def __init__(self, public: Feed, challenges: Feed) -> None:
        self._public, self._challenges = public, challenges

    async def watch(self, on_event: OnFeedEvents, *, moves: bool = False) -> None:
        await self._public.watch(on_event, moves=moves)

    async def follow(self, on_event: OnFrames, game: int = 0, *, skip_game: int = 0) -> None:
        feed = self._challenges if GameId.from_int(game).challenge else self._public
        await feed.follow(on_event, game, skip_game=skip_game)


def refuse_others_private_game(league: League, game: GameId, request: Request) -> None:
    """Raise an HTTP error for a game of a milestone or a challenge, unless the visitor's team played it."""
    if not (game.is_milestone or game.challenge):
        return
    if not (user := visitor(request)):
        raise HTTPException(403, "Only its own team can see this game. Are you signed in?")
    with league.database() as database:
        if game.challenge:
            challenge = challenge_by_id(database, game.challenge)
            is_own = bool(challenge and challenge.team == user.team)
        else:
            is_own = any(game.number in each.game_numbers for each in attempts_of_team(database, user.team))
    if not is_own:
        raise HTTPException(403, "Only its own team can see this game.")


def folder_of_game(league: League, game: GameId) -> Path | None:
    """Return the folder whose games.db would have this game, or None if there is none that is public."""
    folder = league.milestones_folder if game.is_milestone else league.folder
    if game.challenge:
        folder = league.challenges_folder
    if game.final:
        with league.database() as database:
            if game.final not in [each.number for each in begun_finals(database, league)]:
                return None
        folder = league.final_folder(game.final)
    return folder if (folder / games.FILE_NAME).is_file() else None


def games_of(store: GameStore, wanted: GameFilter, labels: list[str], most: int = PAGE_SIZE) -> GameList:
    """List games, with the bot that has one of these labels on the left of each row."""
    found = find_games(store, wanted, names=labels if wanted.bot else None, most=most)
    return replace(found, rows=[_with_bots_exchanged(row) if row.b in labels else row for row in found.rows])


def _with_bots_exchanged(row: GameRow) -> GameRow:
    return row._replace(
        a=row.b,
        b=row.a,
        a_points=row.b_points,
        b_points=row.a_points,
        score=1 - row.score,
        swapped=not row.swapped,
    )
