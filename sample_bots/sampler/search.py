"""A few ways to play a turn, and a race between them over the same samples of the hidden cards."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Final

from habits import DRAW, TAKE, Plan, discards, lay, play_out, wants_pile

from handfoot import Action, Phase, Round

BIG_PILE: Final = 8  # under a smaller one, discards differ by less than rollouts can tell
FEWEST_SAMPLES: Final = 12
WORTH_FINDING: Final = 15  # points


@dataclass(frozen=True, slots=True)
class Candidate:
    """The actions up to a discard, or up to the point where the seat sees new cards."""

    actions: tuple[Action, ...]
    idea: str


def candidates(state: Round) -> list[Candidate]:
    """The usual play first. Any sample gives the same list, since the habits see no hidden card."""
    if state.phase is Phase.DRAW:
        both = [Candidate((DRAW,), "leaves the pile"), Candidate((TAKE,), "takes the pile")]
        return both[:1] if TAKE not in state.legal else both[::-1] if wants_pile(state) else both
    found: dict[object, Candidate] = {}
    for plan in Plan:
        after = state.clone()
        laid: list[Action] = []
        if not lay(after, plan, laid):
            found.setdefault(after.teams, Candidate(tuple(laid), plan.value))
            continue
        first, *others = islice(discards(after), 3)
        found.setdefault((after.teams, first), Candidate((*laid, first), plan.value))
        if plan is Plan.USUAL and first.card and first.card.is_natural and len(state.pile) >= BIG_PILE:
            for other in others:
                found[after.teams, other] = Candidate((*laid, other), "picks another discard")
    return list(found.values())


@dataclass(slots=True)
class Rival:
    """A candidate, and by how much it has beaten the usual play in each sample so far."""

    candidate: Candidate
    samples: int = 0
    total: float = 0
    squares: float = 0

    def add(self, gain: float) -> None:
        self.samples += 1
        self.total += gain
        self.squares += gain * gain

    def gain(self, errors: float = 0) -> float:
        """The mean gain, plus so many standard errors."""
        mean = self.total / self.samples
        return mean + errors * math.sqrt(max(self.squares / self.samples - mean * mean, 0) / self.samples)


def race(
    usual: Candidate,
    others: Sequence[Candidate],
    sample: Callable[[], Round],
    work: int,
    has_time: Callable[[], bool],
) -> Rival | None:
    """The candidate that clearly beats the usual play, if any. `work` limits the turns in rollouts.

    A candidate drops out once it is unlikely to gain much, which leaves the work to close calls.
    """
    rivals = [Rival(candidate) for candidate in others]
    while rivals and work > 0 and has_time():
        state = sample()
        baseline, turns = _roll_out(state, usual)
        work -= turns + 3  # a sample costs about as much as three turns
        for rival in rivals:
            worth, turns = _roll_out(state, rival.candidate)
            rival.add(worth - baseline)
            work -= turns
        if rivals[0].samples >= FEWEST_SAMPLES:
            rivals = [rival for rival in rivals if rival.gain(+1.2) > WORTH_FINDING]
            if len(rivals) == 1 and rivals[0].gain(-3) > 0:
                break
    proven = [rival for rival in rivals if rival.samples >= FEWEST_SAMPLES and rival.gain(-1) > 0]
    return max(proven, key=lambda rival: rival.gain(-1), default=None)


def _roll_out(sample: Round, candidate: Candidate) -> tuple[float, int]:
    """What the candidate leads to in this sample, and the turns that it took to find out."""
    state = sample.clone()
    for action in candidate.actions:
        state.apply(action)
    turns = play_out(state)
    team = sample.turn & 1
    scores = state.scores
    lead = scores[team] + state.teams[team].total - scores[1 - team] - state.teams[1 - team].total
    # Only winning counts, so a lead is worth less once the rounds that remain are unlikely to undo it.
    reach = 1200 + 1500 * math.sqrt(state.rules.rounds - 1 - state.round)
    return reach * math.tanh(lead / reach), turns + 1
