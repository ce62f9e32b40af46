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

// takeFrom is the smallest pile that this bot takes.
var takeFrom = intParam("take_from", 0)

// Strategy plays one seat of one game: it takes every pile and lays whatever it can.
// Keep what you want to remember here.
type Strategy struct{}

// NewStrategy is called off the clock, with the rules, your seat and a seed.
func NewStrategy(start *pb.GameStart) *Strategy {
	return &Strategy{}
}

// FollowUps lists what the referee may play after Act's action without asking again, which saves time.
// Act does not see those decisions. Return nil to make every decision in Act.
func (s *Strategy) FollowUps() []*pb.ActionPattern {
	var patterns []*pb.ActionPattern
	for _, kind := range eager {
		patterns = append(patterns, &pb.ActionPattern{Kind: kind.Enum()})
	}
	return patterns
}

// Act chooses one of question.Legal.
func (s *Strategy) Act(question *pb.Question) *pb.Action {
	if question.Legal[0].Kind == pb.ActionKind_ACTION_KIND_DRAW && len(question.View.Pile) < takeFrom {
		return question.Legal[0]
	}
	for _, action := range question.Legal {
		if slices.Contains(eager, action.Kind) {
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
		return question.Legal[0] // draw
	}
	return discard
}
