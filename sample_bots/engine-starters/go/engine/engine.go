// Package engine is a thin binding to handfoot's C core. handfoot.h describes all that the core offers.
package engine

// #cgo CFLAGS: -std=c11 -O3
// #cgo LDFLAGS: -lm
// #include "handfoot.h"
import "C"

import "errors"

// Action is the core's number for an action, from 0 to 96.
type Action uint8

// String returns a text such as "meld K 2".
func (a Action) String() string { return C.GoString(C.hf_action_text(C.int(a))) }

// Policy is a way of playing that is built into the core.
type Policy int

// The built-in policies. Quick is the strongest.
const (
	Random Policy = C.HF_POLICY_RANDOM
	Greedy Policy = C.HF_POLICY_GREEDY
	Quick  Policy = C.HF_POLICY_QUICK
)

// Round is a round with every card known. Assigning it makes a copy that plays on by itself.
type Round struct{ state C.hf_state }

// Legal returns the legal actions in the protocol's order. There are none once the round is over.
func (r *Round) Legal() []Action {
	actions := make([]Action, C.HF_ACTIONS)
	return actions[:C.hf_legal_actions(&r.state, (*C.uint8_t)(&actions[0]))]
}

// ToAct returns the seat that must choose an action.
func (r *Round) ToAct() int { return int(C.hf_to_act(&r.state)) }

// Apply plays an action. An illegal one returns an error and changes nothing.
func (r *Round) Apply(action Action) error { return asError(C.hf_apply(&r.state, C.int(action))) }

// Choose returns what a policy would play. The round must not be over. Only Random uses the seed.
func (r *Round) Choose(policy Policy, seed uint64) Action {
	rng := C.hf_rng_new(C.uint64_t(seed), 0)
	return Action(C.hf_policy_action(&r.state, C.int(policy), &rng))
}

// PlayOut finishes the round with a policy in every seat.
func (r *Round) PlayOut(policy Policy, seed uint64) {
	rng := C.hf_rng_new(C.uint64_t(seed), 0)
	C.hf_play_out(&r.state, C.int(policy), &rng)
}

// Score returns what a team scores in this round, or would score if it ended now.
func (r *Round) Score(team int) int { return int(C.hf_score(&r.state, C.int(team))) }

// Sampler deals the cards that a view does not show. Make one with NewSampler.
type Sampler struct{ sampler C.hf_sampler }

// Sample returns a round that agrees with the view, with its hidden cards dealt at random.
func (s *Sampler) Sample(seed uint64) Round {
	var round Round
	rng := C.hf_rng_new(C.uint64_t(seed), 0)
	if err := asError(C.hf_sample(&s.sampler, &rng, &round.state)); err != nil {
		panic(err) // no view from the referee gets here
	}
	return round
}

// Rollouts plays each action to the end of the round, on the same sampled cards. margins[sample][action]
// is the round's score for the team of the view's seat, minus the other team's.
func (s *Sampler) Rollouts(actions []Action, samples int, policy Policy, seed uint64) ([][]int32, error) {
	return collectMargins(actions, samples, func(margins *C.int32_t) C.hf_status {
		return C.hf_rollouts(&s.sampler, (*C.uint8_t)(&actions[0]), C.int32_t(len(actions)), C.int(policy),
			C.uint64_t(seed), 0, C.int32_t(samples), margins)
	})
}

func collectMargins(actions []Action, samples int, play func(*C.int32_t) C.hf_status) (margins [][]int32, err error) {
	if len(actions) == 0 || samples <= 0 {
		return nil, errors.New("rollouts need at least one action and one sample")
	}
	flat := make([]int32, samples*len(actions))
	if err := asError(play((*C.int32_t)(&flat[0]))); err != nil {
		return nil, err
	}
	for ; len(flat) > 0; flat = flat[len(actions):] {
		margins = append(margins, flat[:len(actions)])
	}
	return margins, nil
}

func asError(status C.hf_status) error {
	if status == C.HF_OK {
		return nil
	}
	return errors.New(C.GoString(C.hf_status_text(status)))
}
