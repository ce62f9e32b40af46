// This file binds the evaluator, a small network that values actions.

package engine

// #include "handfoot.h"
import "C"

// ToTheEnd is the number of turns with which a rollout plays the whole round.
const ToTheEnd = C.HF_NONE

// Evaluator is the network. Load it once: all games and goroutines may share it.
type Evaluator struct{ evaluator *C.hf_evaluator }

// LoadEvaluator reads the weights that handfoot provides. Where a league withholds them, it returns nil
// and no error.
func LoadEvaluator() (*Evaluator, error) {
	var loaded *C.hf_evaluator
	switch status := C.hf_evaluator_load(nil, &loaded); status {
	case C.HF_OK:
		return &Evaluator{loaded}, nil
	case C.HF_EVALUATOR_OFF:
		return nil, nil
	default:
		return nil, asError(status)
	}
}

// ActionValue is what the position is worth after an action, to the team of the view's seat.
type ActionValue struct {
	Action    Action
	Points    float64 // the expected margin of this round
	WinChance float64 // of the game, from 0 to 1
}

// Evaluate returns the view's legal actions with their values, best first. `expert` plays the first.
func (e *Evaluator) Evaluate(s *Sampler) ([]ActionValue, error) {
	var written [C.HF_ACTIONS]C.hf_action_value
	var count C.int32_t
	if err := asError(C.hf_evaluate_actions(e.evaluator, &s.sampler, &written[0], &count)); err != nil {
		return nil, err
	}
	values := make([]ActionValue, count)
	for i, value := range written[:count] {
		values[i] = ActionValue{Action(value.action), float64(value.points), float64(value.win_chance)}
	}
	return values, nil
}

// Rollouts is Sampler.Rollouts with the evaluator's player in every seat. A rollout ends `turns` turns
// after this one, with the network's estimate of the margin.
func (e *Evaluator) Rollouts(s *Sampler, actions []Action, samples, turns int, seed uint64) ([][]int32, error) {
	return collectMargins(actions, samples, func(margins *C.int32_t) C.hf_status {
		return C.hf_expert_rollouts(e.evaluator, &s.sampler, (*C.uint8_t)(&actions[0]), C.int32_t(len(actions)),
			C.int32_t(turns), C.uint64_t(seed), 0, C.int32_t(samples), margins)
	})
}
