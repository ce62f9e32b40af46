"""These types hold the results of a check."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNSEEN = "unseen"
    """Nothing went wrong, but the bot never chose to do what the step is about."""
    SKIP = "skip"


@dataclass(frozen=True, slots=True)
class Step:
    """A step is the result of one part of a check. All of its text is safe to print."""

    name: str
    verdict: Verdict
    text: str
    """What happened, in a line. For a failure, what the bot did."""
    expected: str = ""
    fix: str = ""
    evidence: tuple[str, ...] = ()
    """Lines: the position, the command, the end of the bot's output."""

    @property
    def lines(self) -> list[str]:
        head = f"{self.verdict:<6}  {self.name}"
        if self.verdict is not Verdict.FAIL:
            return [f"{head}: {self.text}"]
        body = [f"expected: {self.expected}", f"got:      {self.text}", *self.evidence]
        return [head, *(f"{'':8}{line}" for line in (*body, f"to fix:   {self.fix}"))]


@dataclass(frozen=True, slots=True)
class CheckReport:
    """This holds all the steps of a check. `str` gives the whole report as plain text."""

    name: str
    steps: tuple[Step, ...]

    @property
    def passed(self) -> bool:
        return all(step.verdict is not Verdict.FAIL for step in self.steps)

    @property
    def conclusion(self) -> str:
        if failed := [step.name for step in self.steps if step.verdict is Verdict.FAIL]:
            return f"{self.name} fails the check: {', '.join(failed)}."
        unseen = [step.name for step in self.steps if step.verdict is Verdict.UNSEEN]
        return f"{self.name} passes the check." + (f" Not seen: {', '.join(unseen)}." if unseen else "")

    def __str__(self) -> str:
        return "\n".join([*(line for step in self.steps for line in step.lines), "", self.conclusion])
