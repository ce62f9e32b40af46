"""Serve game records for download. A record contains its decks, so it is hidden until its deal is over."""

import json
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Final

import trio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from handfoot import Record
from handfoot_harness.league.challenges.games import read_games
from handfoot_harness.league.db.games import public_records
from handfoot_harness.league.db.submissions import submissions_named
from handfoot_harness.league.folder import League
from handfoot_harness.league.pages.source import folder_of_game, refuse_others_private_game
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store.games import GameStore
from handfoot_harness.store.packing import unpack_play
from handfoot_harness.web.server.parameters import number_in

_GAMES_AT_ONCE: Final = 25
_ALL_GAMES: Final = range(1, 2**62)


class RecordRoutes:
    """These routes serve the records of the ladder, of a final, or of one game."""

    def __init__(self, league: League) -> None:
        self._league = league
        self._one_reader = trio.Lock()
        self.routes = [
            Route("/records.jsonl", self._ladder),
            Route("/games/{game}/record.json", self._game),
            Route("/finals/{final}/records.jsonl", self._final),
        ]

    def _ladder(self, request: Request) -> Response:
        after, name = number_in(request.query_params.get("after", "0"), 400), request.query_params.get("bot")
        if name:
            with self._league.database() as database:
                if not (versions := [each for each in submissions_named(database, name) if each.version]):
                    raise HTTPException(404, "There is no such bot.")
            name = versions[0].name
        numbers, pattern = range(after + 1, _ALL_GAMES.stop), f"{name}@*" if name else "*"
        return self.download(self._league.folder, f"{name or 'ladder'}.jsonl", numbers, pattern)

    def _final(self, request: Request) -> Response:
        number = number_in(request.path_params["final"])
        if not (number and (folder := folder_of_game(self._league, GameId(0, number)))):
            raise HTTPException(404, "That final has not begun, or is not public yet.")
        return self.download(folder, f"final-{number}.jsonl", _ALL_GAMES)

    def _game(self, request: Request) -> Response:
        game = GameId.from_int(number_in(request.path_params["game"]))
        refuse_others_private_game(self._league, game, request)
        file_name = f"game-{game}.json".replace(" ", "-")
        if game.challenge:
            return self.download_challenge(range(int(game), int(game) + 1), file_name)
        folder = folder_of_game(self._league, game)
        if not (folder and (found := _read(folder, game.number - 1, game.number, "*"))):
            raise HTTPException(404, "A game's record is given once both games of its deal are over.")
        return _download(Response(found[0][1]), file_name)

    def download_challenge(self, ids: range, file_name: str) -> Response:
        if not (played := read_games(self._league, ids)):
            raise HTTPException(404, "No such game has been played yet.")
        return _download(Response("".join(_line(each.record) for each in played)), file_name)

    def download(self, folder: Path, file_name: str, numbers: range, pattern: str = "*") -> Response:
        """Stream the records of these games, if either bot's label matches the GLOB `pattern`."""
        lines = self._lines(folder, numbers.start - 1, numbers.stop - 1, pattern)
        return _download(StreamingResponse(lines), file_name)

    async def _lines(self, folder: Path, after: int, last: int, pattern: str) -> AsyncIterator[str]:
        """Yield records as JSON lines. Each read is short, so a slow download keeps no transaction open."""
        while True:
            async with self._one_reader:
                began = time.monotonic()
                found = await trio.to_thread.run_sync(_read, folder, after, last, pattern)
                await trio.sleep(time.monotonic() - began)  # downloads get at most half of the time
            if not found:
                return
            yield "".join(line for _, line in found)
            after = found[-1][0]


def _read(folder: Path, after: int, last: int, pattern: str) -> list[tuple[int, str]]:
    with GameStore.open(folder) as store:
        return [
            (number, _line(unpack_play(blob).record))
            for number, blob in public_records(store, after, last, pattern, _GAMES_AT_ONCE)
        ]


def _line(record: Record) -> str:
    return json.dumps(record.to_json(), separators=(",", ":")) + "\n"


def _download(response: Response, file_name: str) -> Response:
    """Set the headers that make a browser save the response as a JSON or JSON Lines file."""
    is_json_lines = file_name.endswith(".jsonl")
    response.headers["content-type"] = "application/jsonl" if is_json_lines else "application/json"
    response.headers["content-disposition"] = f'attachment; filename="{file_name}"'
    return response
