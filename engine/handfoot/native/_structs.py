"""This module declares the structs of src/handfoot.h for ctypes. A test compares them with the header."""

from ctypes import Structure, c_bool, c_int32, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, Final

NONE: Final = -1
MAX_SEATS: Final = 4
MAX_CARDS: Final = 540
MAX_CANASTAS: Final = 77
MAX_MELDS: Final = 88
MAX_THRESHOLDS: Final = 20
MAX_TOTAL: Final = 1_000_000_000

Counts: Final = c_uint8 * 16


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class RngStruct(Structure):
    _fields_ = _each(c_uint64, "state")


class ActionSetStruct(Structure):
    _fields_ = _each(c_uint64, "low high")


class RulesStruct(Structure):
    """This mirrors `hf_rules`."""

    _fields_ = (
        *_each(c_int32, "players decks hand_size rounds out_bonus out_clean out_dirty"),
        *_each(c_int32, "take_cards upcard final_discard asking red_threes wilds"),
        *_each(c_int32, "red_three_points black_three_points clean_bonus dirty_bonus threshold_count"),
        ("thresholds", c_int32 * MAX_THRESHOLDS),
    )


class CardsStruct(Structure):
    _fields_ = (("count", Counts), ("at_least", c_uint64), ("size", c_int32))


class MeldStruct(Structure):
    _fields_ = _each(c_uint8, "rank naturals twos jokers")


class TeamStruct(Structure):
    """This mirrors `hf_team`."""

    _fields_ = (
        *_each(Counts, "size wilds jokers started melded"),
        *_each(c_uint16, "open takes_wild sixes"),
        *_each(c_uint8, "cards_per_wild melds_started clean dirty red_threes"),
        ("opened", c_bool),
        *_each(c_int32, "points threshold total"),
        ("canastas", c_uint8 * MAX_CANASTAS),
    )


class StateStruct(Structure):
    """This mirrors `hf_state`."""

    _fields_ = (
        ("legal", ActionSetStruct),
        ("rules", RulesStruct),
        *_each(c_int32, "round turn phase question went_out"),
        *_each(c_uint16, "asked refused"),
        *_each(c_int32, "stock_size skipped"),
        *_each(CardsStruct * MAX_SEATS, "hands backs"),
        *_each(CardsStruct, "due pile"),
        ("known", Counts * MAX_SEATS),
        ("teams", TeamStruct * 2),
        *_each(c_uint8 * MAX_CARDS, "pile_order stock"),
    )


class ScorePartsStruct(Structure):
    _fields_ = _each(c_int32, "melded_cards clean_canastas dirty_canastas red_threes going_out cards_left")


class TeamViewStruct(Structure):
    _fields_ = (("melds", MeldStruct * MAX_MELDS), *_each(c_int32, "meld_count red_threes total"))


class ViewStruct(Structure):
    """This mirrors `hf_view`."""

    _fields_ = (
        ("rules", RulesStruct),
        *_each(c_int32, "round seat turn phase question"),
        *_each(c_uint16, "asked refused"),
        *_each(c_int32, "stock_size pile_size"),
        ("hand_sizes", c_int32 * MAX_SEATS),
        ("has_back_hand", c_uint8 * MAX_SEATS),
        *_each(Counts, "hand due"),
        ("known", Counts * MAX_SEATS),
        ("teams", TeamViewStruct * 2),
        ("pile", c_uint8 * MAX_CARDS),
    )


class SamplerStruct(Structure):
    """This mirrors `hf_sampler`."""

    _fields_ = (
        ("seen", StateStruct),
        ("seat", c_int32),
        ("hidden", c_int32 * MAX_SEATS),
        ("has_back_hand", c_uint8 * MAX_SEATS),
        *_each(c_int32, "laid_red_threes pool_size"),
        ("pool", c_uint8 * MAX_CARDS),
    )


class GameStruct(Structure):
    _fields_ = (("state", StateStruct), *_each(RngStruct, "deals choices"), ("opponent", c_int32))


class GamesOutputStruct(Structure):
    _fields_ = _each(c_void_p, "observations masks seats margins ended totals final_observations")
