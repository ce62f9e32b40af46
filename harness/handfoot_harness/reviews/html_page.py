"""This module renders a review as one self-contained HTML page, with each example's position drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from jinja2 import PackageLoader

from handfoot import Card, Record, View
from handfoot_harness.formatting import figures
from handfoot_harness.formatting.html_templates import html_templates
from handfoot_harness.frames.frame import seat_label, team_names
from handfoot_harness.reviews import mistake_wording as wording
from handfoot_harness.reviews import review_text
from handfoot_harness.reviews.pricing.plans import cards_of_plan
from handfoot_harness.reviews.results import Example, Review


@dataclass(frozen=True, slots=True)
class HandCard:
    """A card in an example's hand, and which of the two moves plays it."""

    card: Card
    is_in_played: bool
    is_in_better: bool


def render_review(review: Review) -> str:
    template = html_templates(PackageLoader(__package__)).get_template("review.html")
    return template.render(
        review=review,
        text=review_text,
        wording=wording,
        percent=figures.percent,
        seat_label=seat_label,
        team_names=team_names,
        hand_cards=hand_cards,
        round_starts=_round_starts,
        curve=_curve,
    )


def hand_cards(view: View, example: Example) -> Iterator[HandCard]:
    """Yield the cards of the hand, with those marked that each move would play."""
    played, better = (cards_of_plan(view, plan) for plan in (example.mistake.played, example.mistake.better))
    seen = ""
    for card in view.hand:
        seen += card
        yield HandCard(card, seen.count(card) <= played.count(card), seen.count(card) <= better.count(card))


def _round_starts(record: Record) -> list[int]:
    """Return the step at which each round is dealt."""
    return list(accumulate((1 + len(each.actions) for each in record.rounds[:-1]), initial=0))


def _curve(chances: Sequence[float]) -> str:
    """Return the SVG points of the chance of winning, with x in steps and y from 0 (certain) to 100."""
    corners = (step for step, chance in enumerate(chances) if not step or chance != chances[step - 1])
    return " ".join(f"{step},{100 - 100 * chances[step]:.1f}" for step in (*corners, len(chances) - 1))
