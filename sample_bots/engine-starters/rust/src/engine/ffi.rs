//! The declarations of engine/handfoot.h that this binding uses. The header explains each one.

use std::ffi::{c_char, c_int, c_void};

pub type Counts = [u8; 16];

pub const EVALUATOR_OFF: c_int = 14;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Meld {
    pub rank: u8,
    pub naturals: u8,
    pub twos: u8,
    pub jokers: u8,
}

#[repr(C)]
pub struct TeamView {
    pub melds: [Meld; 88],
    pub meld_count: i32,
    pub red_threes: i32,
    pub total: i32,
}

#[repr(C)]
pub struct Rules {
    pub players: i32,
    pub decks: i32,
    pub hand_size: i32,
    pub rounds: i32,
    pub out_bonus: i32,
    pub out_clean: i32,
    pub out_dirty: i32,
    pub take_cards: i32,
    pub upcard: i32,
    pub final_discard: i32,
    pub asking: i32,
    pub red_threes: i32,
    pub wilds: i32,
    pub red_three_points: i32,
    pub black_three_points: i32,
    pub clean_bonus: i32,
    pub dirty_bonus: i32,
    pub threshold_count: i32,
    pub thresholds: [i32; 20],
}

#[repr(C)]
pub struct View {
    pub rules: Rules,
    pub round: i32,
    pub seat: i32,
    pub turn: i32,
    pub phase: i32,
    pub question: i32,
    pub asked: u16,
    pub refused: u16,
    pub stock_size: i32,
    pub pile_size: i32,
    pub hand_sizes: [i32; 4],
    pub has_back_hand: [u8; 4],
    pub hand: Counts,
    pub due: Counts,
    pub known: [Counts; 4],
    pub teams: [TeamView; 2],
    pub pile: [u8; 540],
}

// engine/rust_sizes.c checks the same sizes on the C side.
const _: () = assert!(size_of::<View>() == 1568);

/// Room for an `hf_state`, which only the core reads and writes.
#[repr(C, align(8))]
#[derive(Clone)]
pub struct State(pub [u8; 2560]);

/// Room for an `hf_sampler`.
#[repr(C, align(8))]
pub struct Sampler(pub [u8; 3584]);

#[repr(C)]
pub struct Rng(u64);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ActionValue {
    pub action: i32,
    pub points: f32,
    pub win_chance: f32,
}

unsafe extern "C" {
    pub safe fn hf_status_text(status: c_int) -> *const c_char;
    pub safe fn hf_rng_new(seed: u64, stream: u64) -> Rng;
    pub fn hf_to_act(state: &State) -> c_int;
    pub fn hf_legal_actions(state: &State, actions: &mut [u8; 97]) -> c_int;
    pub fn hf_apply(state: &mut State, action: c_int) -> c_int;
    pub fn hf_score(state: &State, team: c_int) -> i32;
    pub fn hf_policy_action(state: &State, policy: c_int, rng: &mut Rng) -> c_int;
    pub fn hf_play_out(state: &mut State, policy: c_int, rng: &mut Rng) -> i32;
    pub fn hf_track_known(
        known: &mut [Counts; 4],
        seat: c_int,
        action: c_int,
        taken: *const u8,
        taken_size: i32,
    ) -> c_int;
    pub fn hf_sampler_init(sampler: &mut Sampler, view: &View) -> c_int;
    pub fn hf_sample(sampler: &Sampler, rng: &mut Rng, state: &mut State) -> c_int;
    pub fn hf_rollouts(
        sampler: &Sampler,
        actions: *const u8,
        action_count: i32,
        policy: c_int,
        seed: u64,
        first_sample: u64,
        samples: i32,
        margins: *mut i32,
    ) -> c_int;
    pub fn hf_evaluator_load(path: *const c_char, evaluator: &mut *const c_void) -> c_int;
    pub fn hf_evaluate_actions(
        evaluator: *const c_void,
        sampler: &Sampler,
        values: &mut [ActionValue; 97],
        count: &mut i32,
    ) -> c_int;
    pub fn hf_expert_rollouts(
        evaluator: *const c_void,
        sampler: &Sampler,
        actions: *const u8,
        action_count: i32,
        turns: i32,
        seed: u64,
        first_sample: u64,
        samples: i32,
        margins: *mut i32,
    ) -> c_int;
}
