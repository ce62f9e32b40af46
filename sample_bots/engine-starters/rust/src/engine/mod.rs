//! A thin binding to handfoot's C core. engine/handfoot.h describes all that the core offers.
//!
//! The unsafe calls are sound because a `Sampler` and a `Round` exist only after the core has checked and
//! filled them, and because the core checks every number that it is given.

#![allow(dead_code)] // the starter's own search does not use all of it

mod evaluator;
mod ffi;
mod protocol;

use std::ffi::{CStr, c_int};

pub use evaluator::Evaluator;
pub use protocol::{KnownCards, action_of};

use crate::pb;

/// The core's number for an action, from 0 to 96.
pub type Action = u8;

/// A way of playing that is built into the core. `Quick` is the strongest.
#[derive(Clone, Copy)]
pub enum Policy {
    Random,
    Greedy,
    Quick,
}

/// A round with every card known. A clone plays on by itself.
#[derive(Clone)]
pub struct Round(ffi::State);

impl Round {
    /// Returns the legal actions in the protocol's order. There are none once the round is over.
    pub fn legal(&self) -> Vec<Action> {
        let mut actions = [0; 97];
        let count = unsafe { ffi::hf_legal_actions(&self.0, &mut actions) };
        actions[..count as usize].to_vec()
    }

    /// Returns the seat that must choose an action.
    pub fn to_act(&self) -> usize {
        unsafe { ffi::hf_to_act(&self.0) as usize }
    }

    /// Plays an action. An illegal one returns an error and changes nothing.
    pub fn apply(&mut self, action: Action) -> Result<(), String> {
        check(unsafe { ffi::hf_apply(&mut self.0, action.into()) })
    }

    /// Returns what a policy would play, or `None` if the round is over. Only `Random` uses the seed.
    pub fn choose(&self, policy: Policy, seed: u64) -> Option<Action> {
        let mut rng = ffi::hf_rng_new(seed, 0);
        let action = unsafe { ffi::hf_policy_action(&self.0, policy as c_int, &mut rng) };
        action.try_into().ok()
    }

    /// Finishes the round with a policy in every seat.
    pub fn play_out(&mut self, policy: Policy, seed: u64) {
        unsafe { ffi::hf_play_out(&mut self.0, policy as c_int, &mut ffi::hf_rng_new(seed, 0)) };
    }

    /// Returns what a team scores in this round, or would score if it ended now.
    pub fn score(&self, team: usize) -> i32 {
        unsafe { ffi::hf_score(&self.0, team as c_int) }
    }
}

/// Deals the cards that a view does not show.
pub struct Sampler(ffi::Sampler);

impl Sampler {
    pub fn new(rules: &pb::Rules, view: &pb::View, known: &KnownCards) -> Result<Self, String> {
        let mut sampler = ffi::Sampler([0; 3584]);
        let view = protocol::convert_view(rules, view, known);
        check(unsafe { ffi::hf_sampler_init(&mut sampler, &view) })?;
        Ok(Self(sampler))
    }

    /// Returns a round that agrees with the view, with its hidden cards dealt at random.
    pub fn sample(&self, seed: u64) -> Result<Round, String> {
        let mut state = ffi::State([0; 2560]);
        check(unsafe { ffi::hf_sample(&self.0, &mut ffi::hf_rng_new(seed, 0), &mut state) })?;
        Ok(Round(state))
    }

    /// Plays each action to the end of the round, on the same sampled cards. In the result,
    /// `[sample][action]` is the round's score for the team of the view's seat, minus the other team's.
    pub fn rollouts(
        &self,
        actions: &[Action],
        samples: usize,
        policy: Policy,
        seed: u64,
    ) -> Result<Vec<Vec<i32>>, String> {
        collect_margins(actions, samples, |action_count, samples, margins| unsafe {
            ffi::hf_rollouts(
                &self.0,
                actions.as_ptr(),
                action_count,
                policy as c_int,
                seed,
                0,
                samples,
                margins,
            )
        })
    }
}

/// Calls `play` with the numbers of actions and samples, and with room for their margins.
fn collect_margins(
    actions: &[Action],
    samples: usize,
    play: impl FnOnce(i32, i32, *mut i32) -> c_int,
) -> Result<Vec<Vec<i32>>, String> {
    let too_many = |_| "too many rollouts";
    let action_count = actions.len().try_into().map_err(too_many)?;
    let sample_count = samples.try_into().map_err(too_many)?;
    let mut margins = vec![0; samples * actions.len()];
    check(play(action_count, sample_count, margins.as_mut_ptr()))?;
    Ok(margins
        .chunks(actions.len().max(1))
        .map(Vec::from)
        .collect())
}

fn check(status: c_int) -> Result<(), String> {
    if status == 0 {
        return Ok(());
    }
    let text = unsafe { CStr::from_ptr(ffi::hf_status_text(status)) };
    Err(text.to_string_lossy().into_owned())
}
