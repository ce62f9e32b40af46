"""This module reads values from a request's address. A bad one raises an error that the page shows."""

from typing import Final

from starlette.exceptions import HTTPException
from starlette.requests import Request

from handfoot_harness.store.listing import GameFilter, parse_number

MAX_PLAYERS: Final = 4


def game_in_path(request: Request) -> int:
    """Return the game's number in the path, or 0 if the route has none."""
    return number_in(request.path_params.get("game", "0"), 404)


def number_parameter(request: Request, name: str) -> int:
    """Return a number from the query, or 0 if it is missing."""
    return number_in(request.query_params.get(name, "0"), 400)


def seat_parameter(request: Request, players: int = MAX_PLAYERS) -> int | None:
    """Return the seat whose view is asked for, or None."""
    text = request.query_params.get("seat")
    if text and text not in map(str, range(players)):
        raise HTTPException(400, f"The seat must be a number from 0 to {players - 1}.")
    return int(text) if text else None


def filter_in_query(request: Request) -> GameFilter:
    """Return the filter for a list of games that the query asks for."""
    try:
        return GameFilter.parse(request.query_params)
    except ValueError as error:
        raise HTTPException(400, str(error)) from None


def number_in(text: str, status: int = 404) -> int:
    """Parse a number from a request, or raise an HTTP error with this status."""
    try:
        return parse_number(text)
    except ValueError as error:
        raise HTTPException(status, str(error)) from None
