// This file converts the protocol's messages to the core's types.

package engine

// #include "handfoot.h"
import "C"

import (
	"slices"

	pb "bot/handfootv1"
)

// KnownCards remembers the cards that each seat took with a pile and has not played since.
type KnownCards struct {
	counts [C.HF_MAX_SEATS][16]C.uint8_t
}

// Observe must be given the events of every question in a game, in order.
func (k *KnownCards) Observe(events []*pb.Event) {
	for _, event := range events {
		if event.GetRoundStarted() != nil {
			*k = KnownCards{}
		} else if played := event.GetPlayed(); played != nil {
			var cards [C.HF_MAX_CARDS]C.uint8_t
			for i, card := range played.Cards {
				cards[i] = cardNumber(card)
			}
			C.hf_track_known(&k.counts[0], C.int(played.Seat), C.int(ActionOf(played.Action)),
				&cards[0], C.int32_t(len(played.Cards)))
		}
	}
}

// NewSampler prepares to sample from a view. known may be nil.
func NewSampler(rules *pb.Rules, view *pb.View, known *KnownCards) (*Sampler, error) {
	converted := convertView(rules, view)
	if known != nil {
		converted.known = known.counts
		clear(converted.known[view.Seat][:]) // the view shows this seat's own hand
	}
	sampler := &Sampler{}
	if err := asError(C.hf_sampler_init(&sampler.sampler, &converted)); err != nil {
		return nil, err
	}
	return sampler, nil
}

// ActionOf returns the core's number for an action of the protocol.
func ActionOf(action *pb.Action) Action {
	number := firstOfKind[action.Kind]
	if action.Card != pb.Card_CARD_UNSPECIFIED {
		number += Action(cardNumber(action.Card))
	}
	switch action.Wild {
	case pb.Card_CARD_TWO:
		number += C.HF_RANKS
	case pb.Card_CARD_JOKER:
		number += 2 * C.HF_RANKS
	}
	return number
}

var firstOfKind = map[pb.ActionKind]Action{
	pb.ActionKind_ACTION_KIND_DRAW:    C.HF_DRAW,
	pb.ActionKind_ACTION_KIND_TAKE:    C.HF_TAKE,
	pb.ActionKind_ACTION_KIND_MELD:    C.HF_MELD,
	pb.ActionKind_ACTION_KIND_ADD:     C.HF_ADD,
	pb.ActionKind_ACTION_KIND_RED:     C.HF_RED,
	pb.ActionKind_ACTION_KIND_ASK:     C.HF_ASK,
	pb.ActionKind_ACTION_KIND_YES:     C.HF_YES,
	pb.ActionKind_ACTION_KIND_NO:      C.HF_NO,
	pb.ActionKind_ACTION_KIND_DISCARD: C.HF_DISCARD,
}

// The protocol counts its enums from 1, and keeps 0 for "unspecified". The core counts from 0.
func cardNumber(card pb.Card) C.uint8_t { return C.uint8_t(card - 1) }

// A missing setting has its usual value, because an older referee sends no house rules.
func convertRules(rules *pb.Rules) C.hf_rules {
	usual := C.hf_partners()
	converted := C.hf_rules{
		players:            C.int32_t(rules.Players),
		decks:              C.int32_t(rules.Decks),
		hand_size:          C.int32_t(rules.HandSize),
		rounds:             C.int32_t(rules.Rounds),
		out_bonus:          C.int32_t(rules.OutBonus),
		out_clean:          C.int32_t(rules.OutClean),
		out_dirty:          C.int32_t(rules.OutDirty),
		take_cards:         C.int32_t(rules.TakeCards),
		upcard:             flag(rules.Upcard),
		final_discard:      flag(rules.FinalDiscard),
		asking:             flag(rules.Asking == nil || *rules.Asking),
		red_threes:         C.int32_t(max(rules.RedThrees-1, 0)),
		wilds:              C.int32_t(max(rules.Wilds-1, 0)),
		red_three_points:   pointsOr(rules.RedThreePoints, usual.red_three_points),
		black_three_points: pointsOr(rules.BlackThreePoints, usual.black_three_points),
		clean_bonus:        pointsOr(rules.CleanBonus, usual.clean_bonus),
		dirty_bonus:        pointsOr(rules.DirtyBonus, usual.dirty_bonus),
		threshold_count:    C.int32_t(len(rules.Thresholds)),
	}
	for round, threshold := range rules.Thresholds {
		converted.thresholds[round] = C.int32_t(threshold)
	}
	return converted
}

func flag(isSet bool) C.int32_t {
	if isSet {
		return 1
	}
	return 0
}

func pointsOr(given *uint32, usual C.int32_t) C.int32_t {
	if given == nil {
		return usual
	}
	return C.int32_t(*given)
}

func convertView(rules *pb.Rules, view *pb.View) C.hf_view {
	converted := C.hf_view{
		rules:      convertRules(rules),
		round:      C.int32_t(view.Round),
		seat:       C.int32_t(view.Seat),
		turn:       C.int32_t(view.Turn),
		phase:      C.int32_t(view.Phase - 1),
		question:   C.int32_t(view.Question - 1),
		asked:      rankMask(view.Asked),
		refused:    rankMask(view.Refused),
		stock_size: C.int32_t(view.StockSize),
		pile_size:  C.int32_t(len(view.Pile)),
		hand:       cardCounts(view.Hand),
		due:        cardCounts(view.Due),
		teams:      [2]C.hf_team_view{convertTeam(view.Teams[0]), convertTeam(view.Teams[1])},
	}
	for seat, size := range view.HandSizes {
		converted.hand_sizes[seat] = C.int32_t(size)
		if view.HasBackHand[seat] {
			converted.has_back_hand[seat] = 1
		}
	}
	for i, card := range view.Pile {
		converted.pile[i] = cardNumber(card)
	}
	return converted
}

func convertTeam(team *pb.Team) C.hf_team_view {
	converted := C.hf_team_view{red_threes: C.int32_t(team.RedThrees), total: C.int32_t(team.Total)}
	for _, meld := range slices.Concat(team.Canastas, team.Melds) {
		converted.melds[converted.meld_count] = C.hf_meld{
			rank:     cardNumber(meld.Rank),
			naturals: C.uint8_t(meld.Naturals),
			twos:     C.uint8_t(meld.Twos),
			jokers:   C.uint8_t(meld.Jokers),
		}
		converted.meld_count++
	}
	return converted
}

func cardCounts(cards []pb.Card) (counts [16]C.uint8_t) {
	for _, card := range cards {
		counts[cardNumber(card)]++
	}
	return counts
}

func rankMask(ranks []pb.Card) (mask C.uint16_t) {
	for _, rank := range ranks {
		mask |= 1 << cardNumber(rank)
	}
	return mask
}
