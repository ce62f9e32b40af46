"""This module prints a review: bots' leaks with their examples, or the moves that mattered in one game."""

from collections.abc import Iterator, Sequence
from typing import Final

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from handfoot import Team, View
from handfoot_harness.formatting.figures import percent, unsigned
from handfoot_harness.frames.frame import seat_label, team_names
from handfoot_harness.printing import quantity
from handfoot_harness.reviews import review_text as text
from handfoot_harness.reviews.chance_graph import chance_graph
from handfoot_harness.reviews.mistake_wording import plan_effect, plan_text
from handfoot_harness.reviews.pricing.plans import Plan
from handfoot_harness.reviews.results import BotReview, Example, GameReview, Leak, Review
from handfoot_harness.terminal import cards
from handfoot_harness.terminal.log import TEAM_COLOURS
from handfoot_harness.terminal.results import add_figures, plain_table

_BAR_WIDTH: Final = 20
_BAR_ENDS: Final = " ▏▎▍▌▋▊▉"
_LEAKS_FOR_EACH_OF_SEVERAL_BOTS: Final = 3
_MAX_MISTAKES_DRAWN: Final = 5
_PILE_CARDS_SHOWN: Final = 20
_GRAPH_WIDTH: Final = 72
_GRAPH_LABELS: Final = ("100%", "", "50%", "", "0%")


class _Command(Text):
    """A line that is never wrapped, so that the command in it can be copied."""


def print_review(console: Console, review: Review) -> None:
    console.print(Text(text.scope(review), "dim"))
    for part in _game(review, review.game) if review.game else _bots(review):
        console.print(part, soft_wrap=isinstance(part, _Command))
    for note in text.notes(review):
        console.print(Text(note, "dim"))


def _bots(review: Review) -> Iterator[RenderableType]:
    is_alone = len(review.bots) == 1
    for bot in review.bots:
        yield from ("", Rule(Text(bot.name, "bold"), align="left", style="dim"))
        yield Text(text.bot_verdict(review, bot), "bold")
        yield Text(text.bot_remark(review, bot), "dim")
        if bot.leaks:
            yield from ("", _leaks_table(review, bot))
        leaks = text.leaks_to_explain(review, bot)
        shown = leaks if is_alone else leaks[:_LEAKS_FOR_EACH_OF_SEVERAL_BOTS]
        for rank, leak in enumerate(shown, start=1):
            yield from _leak(review, bot, leak, rank)
        if len(shown) < len(leaks):
            command = review.selection.command("review", "--bot", bot.name)
            same = " with the same --alternative" if review.alternative else ""
            yield from ("", _Command(f"Examples of the other leaks{same}: {command}", "dim"))
    yield from ("", Rule(style="dim"), _summary_table(review), "")


def _leaks_table(review: Review, bot: BotReview) -> Table:
    table = plain_table()
    table.add_column(f"Where {review.alternative}…" if review.alternative else "Leak", overflow="fold")
    add_figures(table, "Gain a game" if review.alternative else "Points a game", "±")
    table.add_column("", no_wrap=True)
    add_figures(table, "Times a game")
    largest = max(abs(leak.loss) for leak in bot.leaks) or 1
    for leak in bot.leaks:
        colour = "green" if (leak.loss > 0) == bool(review.alternative) else "red"
        table.add_row(
            text.leak_title(review, leak),
            f"{round(leak.loss):,}",
            unsigned(leak.loss95),
            Text(_bar(leak.loss / largest), colour if leak.is_clear else ""),
            f"{leak.per_game:.1f}",
            style="" if leak.is_clear else "dim",
        )
    return table


def _bar(share: float) -> str:
    """Draw a share from -1 to 1 as a bar. A negative one is shaded."""
    if share < 0:
        return "░" * round(-share * _BAR_WIDTH)
    whole, eighths = divmod(round(share * _BAR_WIDTH * 8), 8)
    return ("█" * whole + _BAR_ENDS[eighths]).rstrip()


def _summary_table(review: Review) -> Table:
    table = plain_table()
    table.add_column("Bot", overflow="fold")
    add_figures(table, "Games", "Gain a game" if review.alternative else "Loss a game", "Agreement")
    table.add_column(" Largest difference" if review.alternative else " Fix first")
    for bot in review.bots:
        table.add_row(
            Text(bot.name, "bold"), *text.summary_figures(bot), f" {text.largest_leak(review, bot)}"
        )
    return table


def _leak(review: Review, bot: BotReview, leak: Leak, rank: int) -> Iterator[RenderableType]:
    amount = f"{text.points(leak.loss, leak.loss95)} points a game"
    yield from ("", Text.assemble((f"{rank}. {text.leak_heading(review, bot, leak)}", "bold"), f": {amount}"))
    yield Padding.indent(Text(text.leak_explanation(review, leak)), 3)
    if not leak.examples:
        yield Padding.indent(Text(text.NO_EXAMPLE, "dim"), 3)
    for index, example in enumerate(leak.examples if leak.is_clear or rank == 1 else leak.examples[:1]):
        yield from _example(review, example, f"Game {example.game}", with_position=index == 0)


def _example(
    review: Review, example: Example, title: str, *, with_position: bool
) -> Iterator[RenderableType]:
    view, mistake = example.view, example.mistake
    heading = Text.assemble(
        f"{title}, round {view.round + 1}: ", (text.example_cost(review, example), "bold")
    )
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True, min_width=6, max_width=14)
    grid.add_column(overflow="fold")
    for row in _position(view) if with_position else ():
        grid.add_row(*row)
    played, other = ("red", "green") if mistake.cost > 0 else ("green", "red")
    grid.add_row("played", _plan(view, mistake.played, played, is_exact=bool(review.alternative)))
    grid.add_row(Text(review.alternative or "better"), _plan(view, mistake.better, other, is_exact=True))
    yield from ("", Padding.indent(heading, 3), Padding.indent(grid, 5))
    yield _Command(f"     {review.selection.command('replay', *example.replay_flags)}", "dim")


def _plan(view: View, plan: Plan, colour: str, *, is_exact: bool) -> Text:
    """Write a plan and its effect. Unless it is exact, only its first action was really played."""
    shown = plan if is_exact else plan[:1]
    line = Text(plan_text(shown), f"bold {colour}")
    line = Text.assemble(line, (f", then at best {plan_text(plan[1:])}" * (shown != plan), "dim"))
    return Text.assemble(line, f"  ({effect})") if (effect := plan_effect(view, plan)) else line


def _position(view: View) -> Iterator[tuple[str, Text]]:
    yield "theirs", _team(view.them)
    yield "ours", _team(view.us)
    pile = view.pile[-_PILE_CARDS_SHOWN:]
    cut = f"{len(view.pile) - len(pile)} more… " if len(pile) < len(view.pile) else ""
    stock = f"   stock {view.stock_size}"
    yield "pile", Text.assemble((cut, "dim"), cards.row(pile) if pile else ("empty", "dim"), (stock, "dim"))
    if view.due:
        yield "due", Text.assemble(cards.row(view.due), ("   after the opening", "dim"))
    yield "others", Text(text.other_hands(view), "dim")
    which = "front hand" if view.has_back_hand[view.seat] else "back hand"
    yield "hand", Text.assemble(cards.grouped_hand(view.hand, 60), (f"   {which}", "dim"))


def _team(team: Team) -> Text:
    melds = [cards.row(str(meld)) for meld in sorted(team.melds.values(), key=lambda meld: meld.rank.number)]
    melds += [cards.row("R" * team.red_threes)] * bool(team.red_threes)
    if not team.opened:
        state = f"{team.threshold - team.points} to open"
    else:
        state = quantity(len(team.canastas), "canasta") if team.canastas or not melds else ""
    return Text.assemble(Text(" ").join(melds), "   " * bool(melds), (state, "dim"))


def _game(review: Review, game: GameReview) -> Iterator[RenderableType]:
    names = team_names(game.record.seats or ())
    yield Text(text.game_result(game.record), "bold")
    yield from ("", Text.assemble("Chance of winning for ", (names[0], TEAM_COLOURS[0])))
    graph = chance_graph(game.win_chances, _GRAPH_WIDTH, rows=len(_GRAPH_LABELS))
    for label, row in zip(_GRAPH_LABELS, graph, strict=True):
        yield Text.assemble((f"{label:>4} ", "dim"), row, no_wrap=True)
    if game.turning_points:
        yield from ("", _turning_points(game))
    yield from ("", Rule(Text(text.moves_heading(review), "bold"), align="left", style="dim"))
    ranked = text.by_cost(game.mistakes)
    if not ranked:
        yield text.no_moves(review)
    for rank, example in enumerate(ranked[:_MAX_MISTAKES_DRAWN], start=1):
        who = f"{rank}. {seat_label(example.name, example.mistake.seat)}"
        yield from _example(review, example, who, with_position=True)
    if ranked[_MAX_MISTAKES_DRAWN:]:
        yield from ("", _smaller_mistakes(review, ranked[_MAX_MISTAKES_DRAWN:]))
    command = review.selection.command("replay", "--game", game.record.game)
    yield from ("", _Command(f"Step through it, with m for the next mistake: {command}", "dim"))


def _turning_points(game: GameReview) -> Table:
    table = plain_table()
    add_figures(table, "Step", "Chance")
    table.add_column(" Turning point")
    for point in game.turning_points:
        who = Text(
            seat_label((game.record.seats or ())[point.seat], point.seat), TEAM_COLOURS[point.seat % 2]
        )
        swing = f"{percent(point.before)}% → {percent(point.after)}%"
        table.add_row(str(point.step), swing, Padding.indent(Text.assemble(who, " ", point.text), 1))
    return table


def _smaller_mistakes(review: Review, examples: Sequence[Example]) -> Table:
    table = plain_table()
    add_figures(table, "Step", "Points")
    for heading in ("Seat", "Played", review.alternative or "Better"):
        table.add_column(Text(heading), overflow="fold")
    for example in examples:
        mistake = example.mistake
        who = Text(seat_label(example.name, mistake.seat), TEAM_COLOURS[mistake.seat % 2])
        played = plan_text(mistake.played if review.alternative else mistake.played[:1])
        table.add_row(str(mistake.step), f"{mistake.cost:,.0f}", who, played, plan_text(mistake.better))
    return table
