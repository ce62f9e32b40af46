"""Store the games of challenges, and read their results. A rival's notes and output are never stored."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import trio

from handfoot_harness.evaluation.luck import measure_luck, measure_stored_games
from handfoot_harness.league.bot_logs.visibility import without_secrets
from handfoot_harness.league.bot_logs.writing import append_entry
from handfoot_harness.league.db.challenges import (
    Challenge,
    Seat,
    cancel_challenge,
    finish_challenge,
    unfinished_challenges,
)
from handfoot_harness.league.db.games import count_results, games_between, stored_numbers
from handfoot_harness.league.folder import League
from handfoot_harness.league.ladder.standings import Score
from handfoot_harness.live.hub import Hub
from handfoot_harness.model.game_ids import GameId, game_name
from handfoot_harness.model.games import GameEnded, PlayedGame, TableEvent
from handfoot_harness.ratings import Results, Tally, summarize
from handfoot_harness.store.games import GameRow, GameStore
from handfoot_harness.store.luck import LuckStore
from handfoot_harness.tournament.logs import log_entry


class ChallengeGames:
    """This takes the events of every challenge's tables. Its `hub` shows them live, and is not public."""

    def __init__(self, league: League, store: GameStore, hub: Hub) -> None:
        self._league, self._store, self.hub = league, store, hub
        self._followers: dict[trio.Event, int] = {}

    def on_event(self, challenge: Challenge, event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            self._add(challenge, event.played)
        self.hub.on_event(event)

    def missing(self, challenge: Challenge) -> list[int]:
        """Return the ids of the games that are not stored yet."""
        stored = stored_numbers(self._store, challenge.game_ids)
        return [id for id in challenge.game_ids if id not in stored]

    @contextmanager
    def next_change(self, challenge: Challenge) -> Iterator[trio.Event]:
        """Yield an event that is set when the challenge has another game, or ends."""
        self._followers[changed := trio.Event()] = challenge.id
        try:
            yield changed
        finally:
            del self._followers[changed]

    async def finish(self, challenge: Challenge) -> None:
        await self._league.query(finish_challenge, challenge)
        self._announce(challenge)

    async def cancel(self, challenge: Challenge, problem: str) -> None:
        """End a challenge early. The allowance gets back the games after the one that is next."""
        charged = challenge.games - len(self.missing(challenge)) + 1
        await self._league.query(cancel_challenge, challenge, problem, charged)
        self._announce(challenge)

    async def cancel_interrupted(self) -> None:
        """Cancel the challenges that cannot go on after a restart, because their table has gone."""
        for challenge in await self._league.query(unfinished_challenges):
            if not self.missing(challenge):
                await self.finish(challenge)
            elif challenge.seat is Seat.PERSON:
                played = challenge.games - len(self.missing(challenge))
                await self._league.query(cancel_challenge, challenge, "The league was restarted.", played)

    def _announce(self, challenge: Challenge) -> None:
        for changed, id in self._followers.items():
            if id == challenge.id:
                changed.set()

    def _add(self, challenge: Challenge, played: PlayedGame) -> None:
        own_seats = [seat for seat, name in enumerate(played.record.seats or ()) if name == challenge.name]
        if own := challenge.own:
            for seat in own_seats:
                entry = log_entry(played, seat, own.version, game_name(played.record.game or 0))
                append_entry(self._league, own.name, entry)
        row = self._store.add(without_secrets(played, own_seats))
        with closing(LuckStore(self._league.challenges_folder)) as luck:
            luck.save({row: measure_luck(played.record) if played.luck is None else played.luck})
        self._announce(challenge)


def read_rows(league: League, challenge: Challenge) -> list[GameRow]:
    with GameStore.open(league.challenges_folder) as store:
        return games_between(store, challenge.game_ids)


def read_scores(league: League, challenges: list[Challenge]) -> list[Score]:
    """Return the results of each challenge so far, from the team's side."""
    with GameStore.open(league.challenges_folder) as store:
        return [Score(*count_results(store, each.game_ids)) for each in challenges]


def read_results(league: League, challenge: Challenge, rows: list[GameRow]) -> Results:
    """Return the results of these games, as `handfoot match` would judge them."""
    luck = LuckStore(league.challenges_folder).read(sorted(rows)) if rows else {}
    if unmeasured := [row for row in rows if row not in luck]:
        with GameStore.open(league.challenges_folder) as store:
            luck |= zip(unmeasured, measure_stored_games(store, unmeasured), strict=True)
    tally = Tally([challenge.name, challenge.rival.label], league.settings.rules)
    for row in rows:
        tally.add(replace(row.outcome, luck=luck[row]))
    return summarize(tally, adjusted=True)


def read_games(league: League, ids: range) -> list[PlayedGame]:
    """Return the stored games among these, each with its number in its challenge."""
    with GameStore.open(league.challenges_folder) as store:
        found = filter(None, (store.private_game(row.number) for row in games_between(store, ids)))
        return [
            replace(each, record=replace(each.record, game=GameId.from_int(each.record.game or 0).number))
            for each in found
        ]
