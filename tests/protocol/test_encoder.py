"""The referee joins bytes by hand. Here protobuf's own parser and the kit read them back."""

import random
from dataclasses import replace

import pytest

from handfoot import DUEL, FAMILY, PARTNERS, Game, Rules, Team, View
from handfoot_protocol import codec, encoder, raw_pb2
from handfoot_protocol.revisions import why_too_old
from handfoot_protocol.v1 import bot_pb2 as pb
from tests.engine.positions import any_house_rules

HOUSE = replace(FAMILY, rounds=2, wilds="half", clean_bonus=0)


def read_back(view, events=(), clock=None, game_id=7):
    written = encoder.questions([encoder.question(game_id, view, list(events), clock)])
    message = pb.PlayResponse.FromString(encoder.with_request_id(300, written))
    assert message.request_id == 300
    (question,) = message.questions.questions
    assert question.game_id == game_id
    return question


@pytest.mark.parametrize("rules", [PARTNERS, DUEL, Rules(players=2, decks=10, hand_size=15, rounds=1), HOUSE])
def test_every_question_of_a_game_reads_back_as_it_was(rules):
    rng = random.Random(1)
    for deal in range(3):
        game = Game.from_seed("wire", rules, deal=deal)
        while not game.is_over:
            view, events = game.view(), game.news(game.to_act)
            clock = rng.choice([None, (0.0, 0.0), (rng.random() * 20, rng.random())])
            question = read_back(view, events, clock, rng.randrange(1, 2**32))

            assert codec.read_view(question.view, rules) == view
            assert tuple(map(codec.read_action, question.legal)) == view.legal
            assert list(map(codec.read_event, question.events)) == events
            assert question.HasField("clock") == bool(clock)
            assert (question.clock.remaining_seconds, question.clock.limit_seconds) == (clock or (0, 0))
            assert list(question.view.hand) == sorted(question.view.hand)
            for written, team in zip(question.view.teams, view.teams, strict=True):
                assert (written.threshold, written.points, written.opened) == (
                    team.threshold,
                    team.points,
                    team.opened,
                )
                assert (len(written.melds), len(written.canastas)) == (len(team.melds), len(team.canastas))
            laying = [action for action in view.legal if action.kind != "discard"]
            game.apply(rng.choice(laying or view.legal))

        for seat in range(rules.players):
            events = game.news(seat)
            (end,) = pb.PlayResponse.FromString(encoder.ends([(1, events, game.result)], seat)).ends.games
            assert list(map(codec.read_event, end.events)) == events
            assert codec.read_result(end) == game.result


def test_hands_and_piles_too_long_for_one_byte_read_back():
    rules = Rules(players=2, decks=10)
    view = View(rules=rules, hand="456789TJQK" * 13, pile="456789TJQK" * 14, teams=(Team(total=-900), Team()))
    assert codec.read_view(read_back(view).view, rules) == view


def test_any_rules_read_back_as_they_were():
    rng = random.Random(0)
    for rules in (any_house_rules(rng) for _ in range(100)):
        assert codec.read_rules(codec.write_rules(rules)) == rules


def test_rules_from_an_older_referee_have_no_house_rules():
    assert codec.read_rules(pb.Rules(**DUEL.to_json())) == DUEL


def test_only_house_rules_need_the_second_revision():
    games = PARTNERS, DUEL, Rules(out_clean=2), Rules(upcard=True), FAMILY
    old, new = (pb.Hello(protocol_revision=1, rules_revision=revision) for revision in (1, 2))
    assert [bool(why_too_old(old, rules)) for rules in games] == [False, False, False, True, True]
    assert not any(why_too_old(new, rules) for rules in games)


@pytest.mark.parametrize(("threshold", "opened"), [(90, False), (50, True), (90, True)])
def test_the_threshold_and_the_opening_are_read_as_they_are_sent(threshold, opened):
    sent = read_back(View(hand="AAAB", teams=(Team(["AAA"]), Team()))).view
    sent.teams[0].threshold, sent.teams[0].opened = threshold, opened
    view = codec.read_view(sent, PARTNERS)
    assert (view.us.threshold, view.us.opened, "discard B" in view.legal) == (threshold, opened, opened)


@pytest.mark.parametrize(("message", "twin"), [(pb.View, raw_pb2.RawView), (pb.Team, raw_pb2.RawTeam)])
def test_a_raw_twin_has_the_fields_of_its_message(message, twin):
    numbers = [{field.name: field.number for field in each.DESCRIPTOR.fields} for each in (message, twin)]
    assert numbers[0] == numbers[1]
