"""The rules of a turn, one test each: docs/rules.md from "A turn" to "No dead ends"."""

from dataclasses import replace

import pytest

from handfoot import ACTIONS, DUEL, PARTNERS, Action, Cards, IllegalActionError, Phase, Team
from tests.engine.positions import CLEAN, DIRTY, OPENED, laid, play, position, refuses

# Drawing and discarding


def test_there_are_97_actions():
    assert len(set(ACTIONS)) == 97


def test_laying_asking_and_discarding_come_only_after_drawing_or_taking(rules):
    state = position(rules, "KKK9R", ["999999", CLEAN], phase="draw")
    for action in ("meld K", "add 9", "red", "ask 9", "discard K"):
        refuses(state, action, "starts with drawing or taking")


def test_a_draw_brings_the_top_two_cards_of_the_stock(rules):
    state = position(rules, "K", phase="draw")
    stock = state.stock
    state.apply("draw")
    assert (state.hand(0), state.stock) == (Cards(["K", *stock[:2]]), stock[2:])


def test_a_lone_last_card_is_a_full_draw(rules):
    state = play(position(rules, "K", phase="draw", stock_size=1), "draw")
    assert (len(state.hand(0)), state.stock_size, state.phase) == (2, 0, Phase.PLAY)


def test_a_player_draws_or_takes_once_a_turn(rules):
    state = play(position(rules, "KK4", [OPENED], phase="draw", pile="K"), "draw")
    refuses(state, "draw", "only once")
    refuses(state, "take", "only once")


@pytest.mark.parametrize("card", "K2XRB")
def test_a_discard_puts_any_card_on_the_pile_and_ends_the_turn(rules, card):
    state = play(position(rules, "4" + card, pile="9"), f"discard {card}")
    assert (state.pile, state.hand(0)) == (("9", card), Cards("4"))
    assert (state.to_act, state.phase) == (1, Phase.DRAW)


def test_only_a_card_in_hand_can_be_discarded(rules):
    refuses(position(rules, "45"), "discard K", "no king in the hand")


# Melds and canastas


def test_three_naturals_start_a_meld(rules):
    state = play(position(rules, "KKKK99", [OPENED]), "meld K")
    assert (laid(state.teams[0]), state.hand(0)) == (["AAA", "KKK"], Cards("K99"))
    refuses(state, "meld 9", "needs 3 nines")


@pytest.mark.parametrize("wild", "2X")
def test_two_naturals_and_a_wild_start_a_meld(rules, wild):
    state = play(position(rules, "KK9" + wild * 2, [OPENED]), f"meld K {wild}")
    assert laid(state.teams[0]) == ["AAA", "KK" + wild]
    refuses(state, f"meld 9 {wild}", "needs 2 nines")


def test_a_team_has_one_open_meld_of_a_rank(rules):
    state = position(rules, "AAA2", [OPENED])
    refuses(state, "meld A", "already has an open meld")
    refuses(state, "meld A 2", "already has an open meld")


def test_a_natural_is_added_only_to_the_teams_own_open_meld(rules):
    state = play(position(rules, "AK4", [OPENED]), "add A")
    assert laid(state.teams[0]) == ["AAAA"]
    refuses(state, "add K", "no open meld of kings")


def test_either_partner_may_add_to_a_meld():
    assert laid(play(position(PARTNERS, "A4", [OPENED], seat=2), "add A").teams[0]) == ["AAAA"]
    refuses(position(PARTNERS, "A4", [OPENED], seat=1), "add A", "no open meld of aces")


def test_naturals_must_outnumber_wilds(rules):
    state = play(position(rules, "22XA4", [OPENED]), "add A 2", "add A X")
    refuses(state, "add A 2", "outnumber")
    assert laid(play(state, "add A", "add A 2").teams[0]) == ["AAAA22X"]


@pytest.mark.parametrize("action", ["meld B", "meld R", "add B", "meld 3"])
def test_threes_are_never_melded(rules, action):
    refuses(position(rules, "BBBRRR", [OPENED]), action, "threes are never melded")


def test_wilds_make_no_meld_of_their_own(rules):
    refuses(position(rules, "222X", [OPENED]), "meld 2", "no meld of their own")


@pytest.mark.parametrize(
    ("meld", "action", "clean"), [("KKKKKK", "add K", 1), ("KKKKKK", "add K 2", 0), ("KKKKKX", "add K", 0)]
)
def test_the_seventh_card_closes_a_canasta_clean_with_no_wild_or_else_dirty(rules, meld, action, clean):
    team = play(position(rules, "K24", [meld]), action).teams[0]
    assert (team.clean, team.dirty, len(team.canastas), len(team.melds)) == (clean, 1 - clean, 1, 0)


def test_a_canasta_takes_no_more_cards_but_a_new_meld_of_its_rank_may_start(rules):
    state = position(rules, "QQQ24", [CLEAN])
    refuses(state, "add Q", "no open meld")
    refuses(state, "add Q 2", "no open meld")
    assert laid(play(state, "meld Q").teams[0]) == ["QQQ", CLEAN]


def test_a_clean_canasta_takes_one_red_three(rules):
    state = play(position(rules, "RR4", [CLEAN, DIRTY]), "red")
    assert (state.teams[0].red_threes, state.hand(0)) == (1, Cards("R4"))
    refuses(state, "red", "clean canasta that has none")


def test_a_red_three_waits_for_the_opening(rules):
    state = position(rules, "RAAA4", ["5555555"])
    refuses(state, "red", "has not opened")
    assert "red" in play(state, "meld A").legal


# Opening


@pytest.mark.parametrize(
    ("total", "threshold"),
    [(-3000, 60), (2495, 60), (2500, 90), (4995, 90), (5000, 120), (7495, 120), (7500, 150), (50_000, 150)],
)
def test_the_threshold_rises_with_the_teams_total(total, threshold):
    assert Team(total=total).threshold == threshold


def test_a_team_has_opened_once_its_melded_cards_reach_the_threshold(rules):
    state = play(position(rules, "KKKQQQ4"), "meld K")
    assert not state.teams[0].opened
    assert play(state, "meld Q").teams[0].opened


def test_an_opening_is_made_in_a_single_turn(rules):
    refuses(play(position(rules, "KKKQQQ4"), "meld K"), "discard 4", "30 of 60 points")


def test_one_player_opens_for_the_team():
    assert "meld 4" in position(PARTNERS, "4445", [OPENED], seat=2).legal


def test_canasta_bonuses_and_red_threes_do_not_count_toward_the_threshold(rules):
    refuses(position(rules, "4444444R"), "meld 4", "threshold of 60")


@pytest.mark.parametrize(
    ("hand", "total", "opens"),
    [("9992", 0, False), ("666KKK2", 0, True), ("666KKK2", 2500, False), ("666AAA2", 2500, True)],
)
def test_a_meld_is_legal_only_if_the_threshold_can_still_be_reached(rules, hand, total, opens):
    assert (f"meld {hand[0]}" in position(rules, hand + "B", total=total).legal) == opens


def test_a_wild_may_not_be_spent_where_it_spoils_the_opening(rules):
    state = position(rules, "444AA2B")
    refuses(state, "meld 4 2", "threshold")
    refuses(play(state, "meld 4"), "add 4 2", "threshold")


# Taking the pile


def before_taking(rules, hand, pile, melds=(OPENED,), **rest):
    return position(rules, hand, melds, phase="draw", pile=pile, **rest)


def test_taking_needs_a_pile(rules):
    refuses(before_taking(rules, "KK", ""), "take", "pile is empty")


def test_taking_needs_two_naturals_of_the_top_cards_rank(rules):
    refuses(before_taking(rules, "K299", "9K"), "take", "needs 2 kings")


@pytest.mark.parametrize("card", "2XRB")
def test_threes_and_wilds_are_safe_discards(rules, card):
    refuses(before_taking(rules, card * 2, card), "take", "natural on top")


def test_the_pile_cannot_be_taken_onto_a_meld_of_five(rules):
    refuses(before_taking(rules, "AA4", "A", ["AAAAA"]), "take", "do not fit")


@pytest.mark.parametrize(
    ("before", "after"), [("AAA", ["AAA", "KKK"]), ("KKKX", ["KKKKKKX"]), ("KKKKKKK", ["KKK", "KKKKKKK"])]
)
def test_taking_melds_the_top_card_and_the_pair_and_the_rest_joins_the_hand(rules, before, after):
    state = play(before_taking(rules, "KK4", "9BK", [before]), "take")
    assert (laid(state.teams[0]), state.hand(0), state.pile) == (after, Cards("49B"), ())


def test_the_rest_of_the_pile_waits_until_the_opening_is_complete(rules):
    state = play(before_taking(rules, "KKQQQ4", "KXK", []), "take")
    assert (state.hand(0), state.due) == (Cards("QQQ4"), Cards("KX"))
    refuses(state, "add K", "no king in the hand")
    state.apply("meld Q")
    assert (state.hand(0), state.due) == (Cards("4KX"), Cards())


def test_the_rest_of_the_pile_does_not_count_toward_the_threshold(rules):
    refuses(before_taking(rules, "KK4", "XAAAK", []), "take", "threshold")


@pytest.mark.parametrize("size", [1, 2, 3, 20])
def test_taking_moves_the_top_two_cards_of_the_stock_to_its_bottom(rules, size):
    state = before_taking(rules, "KK4", "K", stock_size=size)
    stock = state.stock
    assert play(state, "take").stock == stock[2:] + stock[:2]


# Asking

SIX = "KKKKKK"


def test_asking_is_only_with_four_players():
    refuses(position(DUEL, "K4", [SIX]), "ask K", "no partner")


def test_asking_needs_an_opened_team():
    refuses(position(PARTNERS, "4AAA", ["444444"]), "ask 4", "has not opened")


def test_asking_needs_a_meld_of_six():
    refuses(position(PARTNERS, "A4", ["AAAAA"]), "ask A", "six cards")


def test_the_asker_holds_two_cards_or_more():
    refuses(position(PARTNERS, "K", [SIX]), "ask K", "two cards or more")


def test_the_asker_holds_a_card_that_could_be_the_seventh():
    refuses(position(PARTNERS, "45", [SIX]), "ask K", "could be the seventh")
    assert "ask K" in position(PARTNERS, "4X", [SIX]).legal


def test_the_partner_answers_yes_or_no_in_public_and_the_asker_goes_on():
    state = play(position(PARTNERS, "K4", [SIX]), "ask K")
    assert (state.to_act, state.legal) == (2, ("yes", "no"))
    assert [state.view(seat).question for seat in range(4)] == ["K"] * 4
    refuses(state, "draw", "the answer is yes or no")
    state.apply("no")
    assert (state.to_act, state.phase, state.view(1).refused) == (0, Phase.PLAY, ("K",))


def test_there_is_no_answer_without_a_question(rules):
    refuses(position(rules, "K4", [SIX]), "yes", "has not asked")


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_a_rank_is_asked_about_once_a_turn(answer):
    state = play(position(PARTNERS, "24", [SIX, "QQQQQQ"]), "ask K", answer)
    refuses(state, "ask K", "have been asked about")
    assert "ask Q" in state.legal


def test_no_forbids_the_seventh_card_for_this_turn_only():
    state = play(position(PARTNERS, "K24", [SIX]), "ask K", "no")
    refuses(state, "add K", "said no")
    refuses(state, "add K 2", "said no")
    while (state.turn, state.phase) != (3, Phase.PLAY):
        state.apply("draw" if state.phase is Phase.DRAW else state.legal[-1] if state.turn else "discard 4")
    assert {"add K", "ask K"} <= set(play(state, state.legal[-1], "draw").legal)


def test_yes_obliges_nobody():
    assert {"add K", "discard 4"} <= set(play(position(PARTNERS, "K4", [SIX]), "ask K", "yes").legal)


def test_closing_without_asking_is_legal(rules):
    assert "add K" in position(rules, "K4", [SIX]).legal


def test_one_may_ask_where_the_seventh_card_would_be_a_dead_end():
    state = position(replace(PARTNERS, out_clean=2), "K4", [SIX], on_back_hand=True)
    assert state.legal == ("ask K", "discard 4", "discard K")


# No dead ends


def last_cards(rules, hand, melds, clean=0, dirty=0, **rest):
    return position(replace(rules, out_clean=clean, out_dirty=dirty), hand, melds, on_back_hand=True, **rest)


def test_without_the_canastas_the_last_card_may_not_be_discarded(rules):
    refuses(last_cards(rules, "K", [SIX], clean=1), "discard K", "going out needs 1 clean")


@pytest.mark.parametrize(("hand", "action"), [("A4", "add A"), ("KKK4", "meld K"), ("R4", "red")])
def test_without_the_canastas_a_lay_must_leave_two_cards(rules, hand, action):
    refuses(last_cards(rules, hand, [OPENED, CLEAN], dirty=1), action, "going out needs")
    assert action in last_cards(rules, hand + "5", [OPENED, CLEAN], dirty=1).legal


def test_without_the_canastas_taking_must_leave_two_cards(rules):
    refuses(last_cards(rules, "KK", [OPENED], clean=1, phase="draw", pile="4K"), "take", "going out needs")
    assert "take" in last_cards(rules, "KK", [OPENED], clean=1, phase="draw", pile="45K").legal


def test_a_lay_that_earns_the_canastas_may_leave_one_card(rules):
    assert play(last_cards(rules, "K4", [SIX], clean=1), "add K", "discard 4").went_out == 0


def test_a_lay_may_leave_one_card_if_going_on_earns_the_canastas(rules):
    state = play(last_cards(rules, "AA", ["AAAAA"], clean=1), "add A")
    assert state.legal == ("add A",)


def test_a_clean_canasta_never_counts_as_a_dirty_one(rules):
    refuses(last_cards(rules, "K4", [SIX, CLEAN], dirty=1), "add K", "1 dirty")


def test_the_front_hand_may_be_emptied_without_the_canastas(rules):
    assert position(replace(rules, out_clean=5), "A", [OPENED]).legal == ("add A", "discard A")


# The text of an action


def test_an_action_is_its_text_in_any_case_and_spacing():
    assert Action(" MELD  k x ") is Action("meld K X")
    assert all(Action(str(action)) is action is ACTIONS[action.number] for action in ACTIONS)


@pytest.mark.parametrize("text", ["", "meld", "discard 10", "draw 2", None, 7, ["draw"]])
def test_anything_else_is_not_an_action(text):
    with pytest.raises(IllegalActionError, match="is not an action"):
        Action(text)
