//! Binds the evaluator, a small network that values actions.

use std::ffi::c_void;
use std::ptr;

use super::{Action, Sampler, check, collect_margins, ffi};

/// What the position is worth after an action, to the team of the view's seat.
#[derive(Clone, Copy)]
pub struct ActionValue {
    pub action: Action,
    /// The expected margin of this round.
    pub points: f32,
    /// The chance of winning the game, from 0 to 1.
    pub win_chance: f32,
}

/// The network. Load it once, because its memory is never released.
pub struct Evaluator(*const c_void);

// The core only reads a network after it has loaded it.
unsafe impl Send for Evaluator {}
unsafe impl Sync for Evaluator {}

impl Evaluator {
    /// Reads the weights that handfoot provides. Returns `None` where a league withholds them.
    pub fn load() -> Result<Option<Self>, String> {
        let mut loaded = ptr::null();
        match unsafe { ffi::hf_evaluator_load(ptr::null(), &mut loaded) } {
            ffi::EVALUATOR_OFF => Ok(None),
            status => check(status).map(|()| Some(Self(loaded))),
        }
    }

    /// Returns the view's legal actions with their values, best first. `expert` plays the first.
    pub fn evaluate(&self, sampler: &Sampler) -> Result<Vec<ActionValue>, String> {
        let (mut written, mut count) = ([ffi::ActionValue::default(); 97], 0);
        check(unsafe { ffi::hf_evaluate_actions(self.0, &sampler.0, &mut written, &mut count) })?;
        let values = written[..count as usize].iter().map(|value| ActionValue {
            action: value.action as Action,
            points: value.points,
            win_chance: value.win_chance,
        });
        Ok(values.collect())
    }

    /// Does what `Sampler::rollouts` does, with the evaluator's player in every seat. A rollout ends
    /// `turns` turns after this one, with the network's estimate. `None` plays the whole round.
    pub fn rollouts(
        &self,
        sampler: &Sampler,
        actions: &[Action],
        samples: usize,
        turns: Option<u32>,
        seed: u64,
    ) -> Result<Vec<Vec<i32>>, String> {
        let turns = turns.and_then(|turns| turns.try_into().ok()).unwrap_or(-1);
        collect_margins(actions, samples, |action_count, samples, margins| unsafe {
            ffi::hf_expert_rollouts(
                self.0,
                &sampler.0,
                actions.as_ptr(),
                action_count,
                turns,
                seed,
                0,
                samples,
                margins,
            )
        })
    }
}
