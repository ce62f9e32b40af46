package main

import (
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"bot/engine"
	pb "bot/handfootv1"
)

// samples is the number of rollouts for each legal action. More play better, and take longer.
var samples = intParam("samples", 200)

const (
	confidence     = 2 // by how many standard errors an action must beat the quick policy's
	reserveSeconds = 1 // with less than this on the clock, it does not search
)

// Strategy plays one seat of one game. It follows the engine's quick policy, unless rollouts show that
// another action is clearly better.
type Strategy struct {
	rules *pb.Rules
	rng   *rand.Rand
	known engine.KnownCards
}

// NewStrategy is called off the clock, with the rules, your seat and a seed.
func NewStrategy(start *pb.GameStart) *Strategy {
	return &Strategy{rules: start.Rules, rng: rand.New(rand.NewPCG(start.Seed, 0))}
}

// FollowUps lists what the referee may play after Act's action without asking again.
// This bot searches at every decision, so it lists nothing.
func (s *Strategy) FollowUps() []*pb.ActionPattern {
	return nil
}

// Act chooses one of question.Legal.
func (s *Strategy) Act(question *pb.Question) *pb.Action {
	s.known.Observe(question.Events)
	sampler, err := engine.NewSampler(s.rules, question.View, &s.known)
	if err != nil {
		log.Fatalf("The engine refused the referee's view: %v", err)
	}
	round := sampler.Sample(0)
	legal := round.Legal() // in the order of question.Legal
	usual := slices.Index(legal, round.Choose(engine.Quick, 0))
	if len(legal) == 1 || (question.Clock != nil && question.Clock.LimitSeconds < reserveSeconds) {
		return question.Legal[usual]
	}

	margins, err := sampler.Rollouts(legal, samples, engine.Quick, s.rng.Uint64())
	if err != nil {
		log.Fatalf("The rollouts failed: %v", err)
	}
	best, bestGain := usual, 0.0
	for action := range legal {
		if gain := likelyGain(margins, action, usual); gain > bestGain {
			best, bestGain = action, gain
		}
	}
	return question.Legal[best]
}

// likelyGain returns the mean gain of one action over another, less some standard errors.
func likelyGain(margins [][]int32, action, usual int) float64 {
	var sum, squares float64
	for _, sample := range margins {
		gain := float64(sample[action] - sample[usual])
		sum += gain
		squares += gain * gain
	}
	count := float64(len(margins))
	mean := sum / count
	return mean - confidence*math.Sqrt(max(squares/count-mean*mean, 0)/(count-1))
}
