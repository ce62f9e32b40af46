"""This module tells under which settings the evaluator's figures are too far off to be shown."""

from ..._rules import Rules


def out_of_reach(rules: Rules) -> str | None:
    """Return why reviews and chances are refused under these rules, or None if they are not."""
    if rules.out_bonus > 3000:
        return "The evaluator cannot judge play with an `out_bonus` above 3,000."
    return None
