"""Simulate the verdicts and the margins of matches, by drawing from real deals.

Usage: python -m benchmarks.ratings_verdict [--deals 500] [--runs 1000]

To make two bots equal, each deal that is drawn goes to either of them by the toss of a coin.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.ratings_deals import COPIES, real_deals
from handfoot_harness.ratings.evidence import ENOUGH, Evidence, evidence_of_points, evidence_of_wins
from handfoot_harness.ratings.head_to_head import elo_difference
from handfoot_harness.ratings.margins import MarginSums
from handfoot_harness.ratings.results import Requirement
from handfoot_harness.ratings.stopping import UntilSure
from handfoot_harness.ratings.tally import PairingTally

Deals = NDArray[np.int64]
"""Indexed by deal and game. Each game has its margin and its luck."""

LOOKS = sorted({*range(5, 50, 2), *np.geomspace(50, 10_000, 40).astype(int).tolist()})
"""The numbers of deals after which a match that is extended again and again gives a verdict."""
WITHIN = 200


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def with_lead(pool: Deals, lead: float) -> Deals:
    """Shift the pool so that its luck has a mean of zero and its margin has this mean. Ties stay ties."""
    shifted, differing = pool.copy(), pool[:, :, 0].sum(axis=1) != 0
    shifted[differing] += np.round(([lead, 0] - pool.mean(axis=(0, 1))) / differing.mean()).astype(int)
    return shifted


def of_equal_bots(pool: Deals) -> Deals:
    return np.concatenate([pool, -pool])


def totals(deals: Deals, looks: list[int]) -> Iterator[tuple[list[int], MarginSums]]:
    """Yield what a tally would hold after each of these numbers of deals."""
    margin, luck = deals.sum(axis=1).T
    half_points = np.eye(5, dtype=int)[(np.sign(deals[:, :, 0]) + 1).sum(axis=1)]
    terms = np.column_stack([half_points, margin == 0, margin, margin**2, luck, luck**2, margin * luck])
    for count, sums in zip(looks, terms.cumsum(axis=0)[np.array(looks) - 1].tolist(), strict=True):
        yield sums[:5], MarginSums(count, *sums[5:])


def names_a_winner(wins: list[int], sums: MarginSums, adjusted: bool) -> bool:
    points = evidence_of_points(sums.sample(adjusted=adjusted))
    if points < ENOUGH and (wins[4] + wins[3] - wins[1] - wins[0]) ** 2 < sum(wins) - wins[2]:
        return False  # a lead in wins of under one standard error is no evidence, and is slow to measure
    return Evidence(evidence_of_wins(wins), points).combined >= ENOUGH


def is_clear_at_one_look(wins: list[int], sums: MarginSums) -> bool:
    """Return whether the plain margin's interval or the Elo's leaves out zero."""
    elo, margin = elo_difference(wins), sums.margin()
    return abs(elo.elo) > elo.elo95 or abs(margin.mean) > (margin.half_width or np.inf)


def print_false_winners(pools: dict[str, Deals], runs: int, rng: np.random.Generator) -> None:
    header("equal bots, like", "100 games", "extended", "without luck", "by the intervals")
    for copy, pool in pools.items():
        pool, named = of_equal_bots(pool), []
        for _ in range(runs):
            looks = list(totals(rng.choice(pool, LOOKS[-1]), LOOKS))
            named.append(
                [
                    names_a_winner(*looks[LOOKS.index(50)], adjusted=True),
                    *(any(names_a_winner(*look, adjusted) for look in looks) for adjusted in (True, False)),
                    any(is_clear_at_one_look(*look) for look in looks),
                ]
            )
        row(copy, *(f"{share:.1%}" for share in np.mean(named, axis=0)))


def print_power(pools: dict[str, Deals], runs: int, rng: np.random.Generator) -> None:
    header("copy", "true lead", "verdict", "verdict, without luck", "one look at the plain intervals")
    looks = np.unique(np.geomspace(5, 3000, 70).astype(int)).tolist()
    for copy, lead in (
        ("spends wilds at once", 1000),
        ("spends wilds at once", 400),
        ("takes only large piles", 200),
    ):
        pool = with_lead(pools[copy], lead)
        named = [
            [
                [names_a_winner(*look, True), names_a_winner(*look, False), is_clear_at_one_look(*look)]
                for look in totals(rng.choice(pool, looks[-1]), looks)
            ]
            for _ in range(runs // 2)
        ]
        row(
            copy, lead, *(f"{2 * looks[first]:,}" for first in (np.mean(named, axis=0) >= 0.8).argmax(axis=0))
        )


def print_coverage(pools: dict[str, Deals], runs: int, rng: np.random.Generator) -> None:
    looks = [10, 100, 1000]
    header("plain / adjusted, %", "tied deals", *(f"{2 * deals:,} games" for deals in looks))
    for copy, pool in pools.items():
        truth = pool[:, :, 0].mean()
        pool = with_lead(pool, truth)
        held: list[list[list[bool]]] = [[[], []] for _ in looks]
        for _ in range(4 * runs):
            for cell, (_, sums) in zip(held, totals(rng.choice(pool, looks[-1]), looks), strict=True):
                for adjusted in (False, True):
                    if (margin := sums.margin(adjusted=adjusted)).half_width:
                        cell[adjusted].append(abs(margin.mean - truth) <= margin.half_width)
        cells = (" / ".join(f"{100 * np.mean(one):.1f}" for one in cell) for cell in held)
        row(copy, f"{np.mean(pool[:, :, 0].sum(axis=1) == 0):.0%}", *cells)


def print_luck(pools: dict[str, Deals]) -> None:
    header("copy", "margin", "with all luck taken out", "weight", "with weighted luck")
    for copy, pool in pools.items():
        [(_, sums)] = totals(pool, [len(pool)])
        [(_, unweighted)] = totals(pool - pool[:, :, 1:] * [1, 0], [len(pool)])
        plain, whole, weighted = (
            f"{one.mean:+,.0f} ± {one.half_width:,.0f}"
            for one in (sums.margin(), unweighted.margin(), sums.margin(adjusted=True))
        )
        row(copy, plain, whole, f"{sums.luck_weight:.2f}", weighted)


def run_until_sure(
    pool: Deals, rng: np.random.Generator, *, adjusted: bool, require: Requirement | None = None
) -> tuple[str, int]:
    """Return the decision of `--until-sure`, and the games that it took."""
    pairing, rule, deals = PairingTally("a", "b"), UntilSure(WITHIN, require=require), pool.sum(axis=1)
    while True:
        for margin, luck in rng.choice(deals, size=256).tolist():
            pairing.margins.add(margin, luck)
            if decision := rule.judge(pairing, adjusted=adjusted).decision:
                return decision, 2 * pairing.margins.deals


def print_until_sure(pools: dict[str, Deals], runs: int, rng: np.random.Generator) -> None:
    header("copy", "“ahead” when level", f"wrong at a lead of {WITHIN}", "games when level", "without luck")
    for copy, pool in pools.items():
        level, ahead, plain = (
            [run_until_sure(with_lead(pool, lead), rng, adjusted=adjusted) for _ in range(count)]
            for lead, adjusted, count in ((0, True, runs), (WITHIN, True, runs), (0, False, runs // 10))
        )
        wrong = (
            np.mean([one != right for one, _ in ends]) for ends, right in ((level, "within"), (ahead, "a"))
        )
        games = (np.mean([length for _, length in ends]) for ends in (level, plain))
        row(copy, *(f"{share:.1%}" for share in wrong), *(f"{mean:,.0f}" for mean in games))


def print_rare_swings(runs: int, rng: np.random.Generator) -> None:
    header(f"a lead of {WITHIN} that comes only from", "lead not detected")
    for one_in in (10, 20, 30, 50):
        pool = np.zeros((one_in, 2, 2), dtype=int)
        pool[0, :, 0] = WITHIN * one_in
        missed = np.mean([run_until_sure(pool, rng, adjusted=False)[0] != "a" for _ in range(runs)])
        row(f"1 deal of {one_in}, by {WITHIN * one_in:,} a game", f"{missed:.1%}")


def print_not_worse(runs: int, rng: np.random.Generator) -> None:
    leads = (0, -WITHIN // 2, -WITHIN)
    header("tied deals", *(f"passes at a lead of {lead}" for lead in leads), "games when level")
    for tied in (0.0, 0.8):
        pool = rng.normal(0, [1600, 0], (10_000, 2, 2)).astype(int)
        pool[: round(tied * len(pool))] = 0
        ends = [
            [run_until_sure(shifted, rng, adjusted=False, require=Requirement.NOT_WORSE) for _ in range(runs)]
            for shifted in (with_lead(pool, lead) for lead in leads)
        ]
        passes = (np.mean([decision in ("a", "within") for decision, _ in cell]) for cell in ends)
        games = np.mean([length for _, length in ends[0]])
        row(f"{tied:.0%}", *(f"{share:.1%}" for share in passes), f"{games:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    pools = {copy: real_deals(copy, options.deals) for copy in COPIES}
    print_luck(pools)
    for table in (print_coverage, print_false_winners, print_power, print_until_sure):
        table(pools, options.runs, np.random.default_rng(1))
    print_rare_swings(options.runs, np.random.default_rng(1))
    print_not_worse(options.runs, np.random.default_rng(1))


if __name__ == "__main__":
    main()
