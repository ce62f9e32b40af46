"""This module writes the sentences of a review, which the terminal and the HTML page share."""

from collections.abc import Iterable, Iterator
from typing import Final

from handfoot import Record, View
from handfoot_harness.formatting.figures import UNKNOWN, percent, unsigned
from handfoot_harness.frames.frame import team_names
from handfoot_harness.model.rules_files import rules_name
from handfoot_harness.printing import quantity
from handfoot_harness.reviews.mistake_wording import LEAK_WORDS, cost_text
from handfoot_harness.reviews.results import BotReview, Example, Leak, Review

NO_EXAMPLE: Final = "No single move stands out: the cost is spread over many small differences."
_FEW_GAMES: Final = 40


def points(value: float, half_width: float | None) -> str:
    written = f"{round(value):,}"
    return written if half_width is None else f"{written} ± {unsigned(half_width)}"


def scope(review: Review) -> str:
    """Return what was reviewed, such as "100 games · partners · compared with expert"."""
    games = review.selection.games
    rules = {game.record.rules for game in games}
    parts = (
        f"Game {games[0].number}" if review.game else quantity(len(games), "game"),
        rules_name(rules.pop()) if len(rules) == 1 else "mixed rules",
        f"compared with {review.alternative or 'expert'}",
    )
    return " · ".join(parts)


def bot_verdict(review: Review, bot: BotReview) -> str:
    """Return the sentence that sums up a bot's review."""
    if not bot.leaks:
        return f"{bot.name} always plays {review.alternative or 'expert'}'s move."
    amount = f"{points(abs(bot.loss), bot.loss95)} points a game"
    if review.alternative:
        verb = "gain" if bot.loss >= 0 else "lose"
        return f"{review.alternative}'s moves would {verb} {amount} for {bot.name}."
    return f"{bot.name} {'gives away' if bot.loss >= 0 else 'gains'} {amount}."


def bot_remark(review: Review, bot: BotReview) -> str:
    """Return how far a bot's verdict can be trusted, and how often it agrees with the proposed move."""
    is_unsure = bot.leaks and (bot.loss95 is None or abs(bot.loss) <= bot.loss95)
    parts = [f"This is based on {quantity(bot.games, 'game')}{', and may be chance' if is_unsure else ''}."]
    if bot.leaks and bot.agreement is not None:
        parts.append(f"{percent(bot.agreement)}% of its choices are {review.alternative or 'expert'}'s.")
    return " ".join(parts)


def leak_title(review: Review, leak: Leak) -> str:
    """Return a leak's name. It makes no judgement when another bot proposed the moves."""
    words = LEAK_WORDS[leak.kind]
    return words.alternative if review.alternative else words.title


def leak_heading(review: Review, bot: BotReview, leak: Leak) -> str:
    return f"{review.alternative or bot.name} {leak_title(review, leak)}"


def leak_explanation(review: Review, leak: Leak) -> str:
    often = f"{leak.per_game:,.0f}" if leak.per_game >= 10 else f"{leak.per_game:.2g}"
    if review.alternative:
        return f"It does so {often} times a game."
    return f"{often} times a game, expert would {LEAK_WORDS[leak.kind].instead}."


def leaks_to_explain(review: Review, bot: BotReview) -> list[Leak]:
    """Return the leaks that deserve examples, most important first."""
    if review.alternative:
        leaks = [leak for leak in bot.leaks if leak.is_clear or leak.examples]
        return sorted(leaks, key=lambda leak: -abs(leak.loss))
    return [leak for leak in bot.leaks if leak.loss > 0 and (leak.is_clear or leak.examples)]


def example_cost(review: Review, example: Example) -> str:
    if review.alternative:
        verb = "gains" if example.mistake.cost > 0 else "loses"
        return f"{review.alternative} {verb} {cost_text(example.mistake)}"
    return f"costs {cost_text(example.mistake)}"


def summary_figures(bot: BotReview) -> tuple[str, str, str]:
    """Return a bot's games, loss and agreement, for its row in the table of all bots."""
    agreement = UNKNOWN if bot.agreement is None else f"{percent(bot.agreement)}%"
    return f"{bot.games:,}", points(bot.loss, bot.loss95), agreement


def largest_leak(review: Review, bot: BotReview) -> str:
    """Return the name of the largest leak that is not chance."""
    return next(
        (leak_title(review, leak) for leak in leaks_to_explain(review, bot) if leak.is_clear), UNKNOWN
    )


def other_hands(view: View) -> str:
    """Return the sizes of the other hands, in playing order."""
    players = view.rules.players
    roles = ("opponent holds",) if players == 2 else ("next player holds", "partner", "previous player")
    seats = [(view.seat + offset) % players for offset in range(1, players)]
    sizes = (
        f"{view.hand_sizes[seat]}{f'+{view.rules.hand_size}' * view.has_back_hand[seat]}" for seat in seats
    )
    return ", ".join(f"{role} {size}" for role, size in zip(roles, sizes, strict=True))


def by_cost(examples: Iterable[Example]) -> list[Example]:
    return sorted(examples, key=lambda each: -abs(each.mistake.cost))


def moves_heading(review: Review) -> str:
    return (
        f"Where {review.alternative} chooses differently" if review.alternative else "The moves that mattered"
    )


def no_moves(review: Review) -> str:
    return "No move is clearly better or worse." if review.alternative else "No move is a clear mistake."


def game_result(record: Record) -> str:
    """Return a sentence such as "ada beat bo, 8,120 to 6,455."."""
    names = team_names(record.seats or ())
    if record.winner is None:
        return f"{names[0]} and {names[1]} drew at {record.totals[0]:,}."
    winner, loser = record.winner, 1 - record.winner
    how = " by forfeit" if record.forfeit else f", {record.totals[winner]:,} to {record.totals[loser]:,}"
    return f"{names[winner]} beat {names[loser]}{how}."


def notes(review: Review) -> Iterator[str]:
    """Yield what a reader must know about the figures."""
    selection = review.selection
    if selection.forfeited:
        yield f"This leaves out {quantity(selection.forfeited, 'forfeited game')}. Review one with --game N."
    if selection.older:
        yield f"This leaves out {quantity(selection.older, 'older game')}. Raise --max-games to include more."
    if not review.game and len(selection.games) < _FEW_GAMES:
        yield "With so few games the intervals are wide. About 100 games show a bot's leaks well."
