"""This module turns a tally of games into standings and pairings."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from handfoot_harness.errors import UsageError
from handfoot_harness.ratings.comparisons import compare_challengers
from handfoot_harness.ratings.head_to_head import elo_difference
from handfoot_harness.ratings.results import Pairing, Results, SprtState, Standing, UntilSureState
from handfoot_harness.ratings.stopping import SequentialTest, Sprt
from handfoot_harness.ratings.tally import FAULT_REASONS, PairingTally, Tally
from handfoot_harness.ratings.verdict import verdict

if TYPE_CHECKING:
    from handfoot_harness.ratings.bradley_terry import Rating


def summarize(
    tally: Tally,
    *,
    anchor: tuple[str, float] | None = None,
    test: SequentialTest | None = None,
    sprt: Sprt | None = None,
    adjusted: bool = False,
) -> Results:
    """Rate the games so far.

    `anchor` fixes one bot's rating. `test` is the running test of a match between two bots;
    `sprt` instead tests every pairing once, on all of its games.
    `adjusted` adds luck-adjusted margins, for a tally whose games came with their luck.
    """
    names = tally.names
    if anchor:
        anchor = (_find_anchor(anchor[0], names), anchor[1])
    played = [pairing for pairing in tally.pairings if any(pairing.games)]
    pairings = [summarize_pairing(each, sprt.judge(each) if sprt else None, adjusted) for each in played]
    if test and len(names) == 2:
        match = played[0] if played else PairingTally(names[0], names[1])
        pairings = [summarize_pairing(match, test.state, adjusted)]
    standings = rate_bots(tally, anchor)
    fixed = [one.name for one in standings if anchor and one.name == anchor[0] and one.games]
    return Results(
        tally.games,
        standings,
        tuple(pairings),
        anchor=fixed[0] if fixed else None,
        verdict=verdict(pairings[0], played[0]) if len(names) == 2 and played else None,
        same_deals=tally.same_deals,
        comparisons=compare_challengers(tally, adjusted=adjusted),
        adjusted=adjusted,
    )


def _find_anchor(wanted: str, names: Sequence[str]) -> str:
    if wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.casefold():
            return name
    listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
    raise UsageError(f"--anchor names {wanted!r}, which is not one of the bots. Choose from: {listed}.")


def summarize_pairing(
    tally: PairingTally, test: SprtState | UntilSureState | None = None, adjusted: bool = False
) -> Pairing:
    losses, draws, wins = tally.games
    difference = elo_difference(tally.sample) if any(tally.games) else None
    return Pairing(
        a=tally.a,
        b=tally.b,
        wins=wins,
        draws=draws,
        losses=losses,
        pentanomial=tuple(tally.deals) if tally.is_paired else None,
        elo=difference.elo if difference else None,
        elo95=difference.elo95 if difference else None,
        los=difference.los if difference else None,
        widened=difference.widened if difference else False,
        margin=tally.margins.margin(),
        adjusted_margin=tally.margins.margin(adjusted=True) if adjusted else None,
        forfeited_deals=tally.forfeited_deals,
        sprt=test if isinstance(test, SprtState) else None,
        until_sure=test if isinstance(test, UntilSureState) else None,
    )


def rate_bots(tally: Tally, anchor: tuple[str, float] | None = None) -> tuple[Standing, ...]:
    """Return the standings alone, best first. With many bots, that is much less work than `summarize`."""
    played = [pairing for pairing in tally.pairings if any(pairing.games)]
    rated: dict[str, tuple[int, Rating]] = {}
    if played:
        from handfoot_harness.ratings.bradley_terry import rate_groups

        for group, ratings in enumerate(rate_groups(played, anchor), start=1):
            rated.update((name, (group, rating)) for name, rating in ratings.items())
    own: defaultdict[str, list[PairingTally]] = defaultdict(list)
    for pairing in played:
        own[pairing.a].append(pairing)
        own[pairing.b].append(pairing)
    standings = [_standing(name, own[name], *rated.get(name, (None, None))) for name in tally.names]
    return tuple(sorted(standings, key=lambda one: (one.group is None, one.group, -round(one.elo or 0, 4))))


def _standing(
    name: str, pairings: Sequence[PairingTally], group: int | None, rating: "Rating | None"
) -> Standing:
    wins = draws = losses = margin_total = margin_games = 0
    faults = dict.fromkeys(FAULT_REASONS, 0)
    for pairing in pairings:
        side = 1 if pairing.a == name else -1
        lost, drawn, won = pairing.games[::side]
        wins, draws, losses = wins + won, draws + drawn, losses + lost
        margins = pairing.margins
        margin_total, margin_games = margin_total + side * margins.total, margin_games + 2 * margins.deals
        for (culprit, reason), count in pairing.faults.items():
            if culprit == name:
                faults[reason] = faults.get(reason, 0) + count
    return Standing(
        name=name,
        elo=rating.elo if rating else None,
        elo95=rating.elo95 if rating else None,
        penalized=rating.penalized if rating else False,
        group=group,
        wins=wins,
        draws=draws,
        losses=losses,
        margin=margin_total / margin_games if margin_games else None,
        faults=faults,
        forfeited_deals=sum(pairing.forfeited_deals for pairing in pairings),
    )
