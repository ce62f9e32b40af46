"""This package computes ratings, intervals and stopping rules. docs/ratings.md explains the methods.

Add each finished game to a `Tally`, then `summarize` it. NumPy loads on first use.
"""

from handfoot_harness.ratings.results import (
    Comparison,
    Margin,
    Pairing,
    Requirement,
    Results,
    SprtDecision,
    SprtState,
    Standing,
    UntilSureDecision,
    UntilSureState,
)
from handfoot_harness.ratings.stopping import SequentialTest, Sprt, StoppingRule, UntilSure
from handfoot_harness.ratings.summary import rate_bots, summarize, summarize_pairing
from handfoot_harness.ratings.tally import FAULT_REASONS, Outcome, Tally

__all__ = [
    "FAULT_REASONS",
    "Comparison",
    "Margin",
    "Outcome",
    "Pairing",
    "Requirement",
    "Results",
    "SequentialTest",
    "Sprt",
    "SprtDecision",
    "SprtState",
    "Standing",
    "StoppingRule",
    "Tally",
    "UntilSure",
    "UntilSureDecision",
    "UntilSureState",
    "rate_bots",
    "summarize",
    "summarize_pairing",
]
