package main

import (
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"bot/engine"
	pb "bot/handfootv1"
)

var (
	candidateCount = intParam("candidates", 1) // how many of the evaluator's best actions to compare
	samples        = intParam("samples", 200)  // for each candidate; more play better, and take longer
)

const (
	confidence     = 2 // by how many standard errors a candidate must beat the first
	reserveSeconds = 1 // with less than this on the clock, it plays no rollouts
)

// evaluator is nil where a league withholds it.
var evaluator = loadEvaluator()

func loadEvaluator() *engine.Evaluator {
	loaded, err := engine.LoadEvaluator()
	if err != nil {
		log.Fatalf("The evaluator cannot be loaded: %v", err)
	}
	if loaded == nil {
		log.Print("Playing without the evaluator, which is withheld.")
	}
	return loaded
}

// Strategy plays one seat of one game. It plays the first of its candidates, unless rollouts show that
// another is clearly better. With one candidate from the evaluator, it plays as `expert` does.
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
	if len(question.Legal) == 1 {
		return question.Legal[0]
	}
	best, err := s.search(question)
	if err != nil {
		log.Fatalf("The engine refused the referee's view: %v", err)
	}
	isBest := func(action *pb.Action) bool { return engine.ActionOf(action) == best }
	return question.Legal[slices.IndexFunc(question.Legal, isBest)]
}

func (s *Strategy) search(question *pb.Question) (engine.Action, error) {
	sampler, err := engine.NewSampler(s.rules, question.View, &s.known)
	if err != nil {
		return 0, err
	}
	actions, err := candidates(sampler)
	if err != nil {
		return 0, err
	}
	if len(actions) == 1 || (question.Clock != nil && question.Clock.LimitSeconds < reserveSeconds) {
		return actions[0], nil
	}

	var margins [][]int32
	if evaluator != nil { // up to this seat's next turn
		margins, err = evaluator.Rollouts(sampler, actions, samples, int(s.rules.Players), s.rng.Uint64())
	} else {
		margins, err = sampler.Rollouts(actions, samples, engine.Quick, s.rng.Uint64())
	}
	if err != nil {
		return 0, err
	}
	best, bestGain := actions[0], 0.0
	for index, action := range actions {
		if gain := likelyGain(margins, index); gain > bestGain {
			best, bestGain = action, gain
		}
	}
	return best, nil
}

// candidates returns the evaluator's best actions, or else the quick policy's and then all the others.
func candidates(sampler *engine.Sampler) (actions []engine.Action, err error) {
	if evaluator == nil {
		round := sampler.Sample(0)
		actions = round.Legal()
		usual := slices.Index(actions, round.Choose(engine.Quick, 0))
		actions[0], actions[usual] = actions[usual], actions[0]
		return actions, nil
	}
	values, err := evaluator.Evaluate(sampler)
	for _, value := range values[:min(candidateCount, len(values))] {
		actions = append(actions, value.Action)
	}
	return actions, err
}

// likelyGain returns the mean gain of a candidate over the first, less some standard errors.
func likelyGain(margins [][]int32, index int) float64 {
	var sum, squares float64
	for _, sample := range margins {
		gain := float64(sample[index] - sample[0])
		sum += gain
		squares += gain * gain
	}
	count := float64(len(margins))
	mean := sum / count
	return mean - confidence*math.Sqrt(max(squares/count-mean*mean, 0)/(count-1))
}
