"""Number a run's games, so that a longer run or one with more bots keeps the numbers of those it has."""

from bisect import bisect_right

from handfoot_harness.tournament.settings import RunSettings


class GameNumbers:
    """Numbers games from 1 by deal, then pairing, then side.

    Each added bot starts a stage. The stage first numbers that bot's games on the deals that had begun, and
    then the later deals of all pairings. So the numbers have no gaps.
    """

    def __init__(self, settings: RunSettings) -> None:
        self._gauntlet = settings.gauntlet
        self._starts = [each.deals_before for each in settings.entrants if each.deals_before is not None]
        self._first_bots = len(settings.entrants) - len(self._starts)

    def first_game(self, a: int, b: int, deal: int) -> int:
        """Return the number of a deal's first game. `a` and then `b` are indexes into the run's entrants."""
        stage = max(bisect_right(self._starts, deal), b + 1 - self._first_bots)
        bots = self._first_bots + stage
        pairings = self._pairings(bots)
        if stage == 0:
            place = deal * pairings + pairings - self._pairings(bots - a) + b - a - 1
        elif deal >= (begun := self._starts[stage - 1]):
            place = deal * pairings + self._pairings(b) + a
        else:
            earlier = self._pairings(bots - 1)
            place = begun * earlier + deal * (pairings - earlier) + a
        return 2 * place + 1

    def _pairings(self, bots: int) -> int:
        return bots - 1 if self._gauntlet else bots * (bots - 1) // 2
