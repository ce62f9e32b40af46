"""Update a league's house bots and its stored rules to match league.toml."""

import os
from dataclasses import replace

from handfoot import Rules
from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.builds.declared_params import check_params
from handfoot_harness.bots.sources.bot_argument import copy_bot, split_params
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.league.db.submissions import Submission, active_versions
from handfoot_harness.league.folder import League
from handfoot_harness.league.settings import FILE_NAME
from handfoot_harness.league.submissions.lifecycle import add_house_bot, retire
from handfoot_harness.league.submissions.same_version import has_values, is_same_version
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.store.games import GameStore


async def update_house_bots(league: League, builder: Builder) -> str:
    """Add, replace and retire house bots as league.toml says, and return the anchor's name.

    A sample bot stays as it was first copied, so that upgrading handfoot changes no rating.
    """
    with league.database() as database:
        active = {each.name.lower(): each for each in active_versions(database) if each.team is None}
        wanted: dict[str, tuple[str, BotCopy]] = {}
        for written in league.settings.house:
            copy = await _copy(league, builder, written, active)
            if wanted.setdefault(copy.name.lower(), (written, copy))[1] is not copy:
                raise _settings_error(
                    league, f"two house bots are called {copy.name}. Rename one, as in NAME=BOT."
                )
        anchor = league.settings.anchor.lower() or ("greedy" if "greedy" in wanted else next(iter(wanted)))
        if anchor not in wanted:
            names = ", ".join(copy.name for _, copy in wanted.values())
            raise _settings_error(
                league, f"the anchor {anchor[:60]!r} is not a house bot. Choose from: {names}."
            )
        for name, (written, copy) in wanted.items():
            if name not in active or active[name].hash != copy.hash:
                add_house_bot(database, written, copy.name, copy.hash)
        for name in active.keys() - wanted.keys():
            retire(database, name, house=True)
    return anchor


async def _copy(league: League, builder: Builder, written: str, active: dict[str, Submission]) -> BotCopy:
    """Return a new copy of a house bot, or the league's own if that is the same version."""
    try:
        bot, values = split_params(written)
    except UsageError as error:
        raise _settings_error(league, f"house: {error}") from None
    name, equals, source = bot.partition("=") if "=" in bot else ("", "", bot)
    path = league.folder / os.path.expanduser(source)
    is_own = bool(source) and os.path.exists(path)
    kept = None if is_own else active.get((name or source).lower())
    if kept and await has_values(builder, league.copy_of(kept), values):
        return replace(league.copy_of(kept), name=kept.name)
    try:
        copy = copy_bot(f"{name}{equals}{path if is_own else source}{written.removeprefix(bot)}", league.bots)
    except UsageError as error:
        raise _settings_error(league, f"house: {error}") from None
    current = active.get(copy.name.lower())
    if current and await is_same_version(builder, league.copy_of(current), copy):
        return replace(league.copy_of(current), name=current.name)
    return copy


async def check_house_params(league: League, builder: Builder) -> None:
    """Raise `UsageError` if league.toml gives a house bot a value that fits none of its parameters."""
    for each in await league.query(active_versions):
        if each.team is None:
            try:
                await check_params(builder, league.copy_of(each), league.settings.start_time)
            except UsageError as error:
                raise _settings_error(league, f"house: {error}") from None


def check_rules_unchanged(league: League, store: GameStore) -> None:
    """Raise `UsageError` if the rules have changed since the first game, as ratings depend on them."""
    rules = league.settings.rules
    if next(store.rows(), None) is None:
        store.save_settings({"rules": rules.to_json()})
    elif (played := Rules.from_json(store.settings()["rules"])) != rules:
        raise _settings_error(
            league,
            f"the rules have changed, but the league's games were played under {rules_name(played)}. "
            "Change them back, or start a new league.",
        )


def _settings_error(league: League, problem: str) -> UsageError:
    return UsageError(f"{league.folder / FILE_NAME}: {problem}")
