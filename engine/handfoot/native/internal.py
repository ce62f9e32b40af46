"""This module exports what handfoot's other packages need from the core. It is not public, and may change."""

from .._rules import Rules
from ._arguments import rules_struct, seed_number, whole_number
from ._library import STRUCTS_VERSION, check, hf_encode, hf_games_reset, hf_games_step
from ._policies import evaluator_for, policy_number
from ._round import Round
from ._structs import NONE, GamesOutputStruct, GameStruct, StateStruct

__all__ = [
    "NONE",
    "STRUCTS_VERSION",
    "GameStruct",
    "GamesOutputStruct",
    "check",
    "evaluator_for",
    "hf_encode",
    "hf_games_reset",
    "hf_games_step",
    "policy_number",
    "round_from_state",
    "rules_struct",
    "seed_number",
    "state_of",
    "whole_number",
]


def state_of(round: Round) -> StateStruct:
    """Return the struct behind a round. It changes as the round does."""
    return round._state


def round_from_state(rules: Rules, state: StateStruct) -> Round:
    """Return a round that starts as a copy of a struct."""
    return Round._of(rules, state).clone()
