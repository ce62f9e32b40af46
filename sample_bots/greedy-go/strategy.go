package main

import (
	"slices"

	pb "bot/handfootv1"
)

// eager lists the kinds of action that this bot plays whenever it can.
var eager = []pb.ActionKind{
	pb.ActionKind_ACTION_KIND_TAKE,
	pb.ActionKind_ACTION_KIND_MELD,
	pb.ActionKind_ACTION_KIND_ADD,
	pb.ActionKind_ACTION_KIND_RED,
	pb.ActionKind_ACTION_KIND_YES,
}

// keepCleanFrom is the smallest meld that may become a clean canasta.
const keepCleanFrom = 4

// takeFrom is the smallest pile that this bot takes.
var takeFrom = intParam("take_from", 0)

// Strategy plays one seat of one game: it takes every pile and lays whatever it can.
// Keep what you want to remember here.
type Strategy struct {
	rules *pb.Rules
}

// NewStrategy is called off the clock, with the rules, your seat and a seed.
func NewStrategy(start *pb.GameStart) *Strategy {
	return &Strategy{rules: start.Rules}
}

// FollowUps lists what the referee may play after Act's action without asking again, which saves time.
// Act does not see those decisions. Return nil to make every decision in Act.
func (s *Strategy) FollowUps() []*pb.ActionPattern {
	if s.rules.OutClean > 0 {
		return nil // Act chooses where each wild goes.
	}
	var patterns []*pb.ActionPattern
	for _, kind := range eager {
		patterns = append(patterns, &pb.ActionPattern{Kind: kind.Enum()})
	}
	return patterns
}

// Act chooses one of question.Legal.
func (s *Strategy) Act(question *pb.Question) *pb.Action {
	onOffer := len(question.View.Pile)
	if limit := int(s.rules.GetTakeCards()); limit > 0 {
		onOffer = min(onOffer, limit)
	}
	if question.Legal[0].Kind == pb.ActionKind_ACTION_KIND_DRAW && onOffer < takeFrom {
		return question.Legal[0]
	}
	for _, action := range question.Legal {
		if slices.Contains(eager, action.Kind) && !s.spoilsNeededCanasta(question.View, action) {
			return action
		}
	}

	held := map[pb.Card]int{}
	for _, card := range question.View.Hand {
		held[card]++
	}
	// The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
	var discard *pb.Action
	for _, action := range question.Legal {
		if action.Kind != pb.ActionKind_ACTION_KIND_DISCARD {
			continue
		}
		if discard == nil || held[action.Card] <= held[discard.Card] {
			discard = action
		}
	}
	if discard == nil {
		return question.Legal[0] // a draw, or a card that it has to lay
	}
	return discard
}

// spoilsNeededCanasta reports whether the action adds a wild to a clean meld,
// while the team needs a clean canasta to go out.
func (s *Strategy) spoilsNeededCanasta(view *pb.View, action *pb.Action) bool {
	if action.Kind != pb.ActionKind_ACTION_KIND_ADD || action.Wild == pb.Card_CARD_UNSPECIFIED {
		return false
	}
	us := view.Teams[view.Seat%2]
	var clean uint32
	for _, canasta := range us.Canastas {
		if canasta.Twos+canasta.Jokers == 0 {
			clean++
		}
	}
	return clean < s.rules.OutClean && slices.ContainsFunc(us.Melds, func(meld *pb.Meld) bool {
		return meld.Rank == action.Card && meld.Twos+meld.Jokers == 0 && meld.Naturals >= keepCleanFrom
	})
}
