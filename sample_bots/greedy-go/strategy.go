package main

import pb "bot/handfootv1"

// Strategy plays one seat of one game: it takes every pile and lays whatever it can.
// Keep what you want to remember here.
type Strategy struct{}

// NewStrategy is called off the clock, with the rules, your seat and a seed.
func NewStrategy(start *pb.GameStart) *Strategy {
	return &Strategy{}
}

// Act chooses one of question.Legal.
func (s *Strategy) Act(question *pb.Question) *pb.Action {
	for _, action := range question.Legal {
		switch action.Kind {
		case pb.ActionKind_ACTION_KIND_TAKE, pb.ActionKind_ACTION_KIND_MELD, pb.ActionKind_ACTION_KIND_ADD,
			pb.ActionKind_ACTION_KIND_RED, pb.ActionKind_ACTION_KIND_YES:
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
