//! How the bot plays: by the engine's quick policy, unless rollouts show that another action is
//! clearly better.

use std::sync::LazyLock;

use crate::engine::{KnownCards, Policy, Sampler};
use crate::params;
use crate::pb::{Action, GameStart, Question, Rules};

/// For each legal action. More samples play better, and take longer.
static SAMPLES: LazyLock<usize> = LazyLock::new(|| params::count("samples", 200));
/// By how many standard errors an action must beat the quick policy's.
const CONFIDENCE: f64 = 2.0;
/// With less than this on the clock, it does not search.
const RESERVE_SECONDS: f64 = 1.0;

/// Plays one seat of one game.
pub struct Strategy {
    rules: Rules,
    seed: u64,
    known: KnownCards,
}

impl Strategy {
    /// Called off the clock, with the rules, your seat and a seed.
    pub fn new(start: &GameStart) -> Self {
        Self {
            rules: start.rules.clone().expect("a game has rules"),
            seed: start.seed,
            known: KnownCards::default(),
        }
    }

    /// Lists what the referee may play after `act`'s action without asking again.
    /// This bot searches at every decision, so it lists nothing.
    pub fn follow_ups(&self) -> Vec<crate::pb::ActionPattern> {
        Vec::new()
    }

    /// Chooses one of `question.legal`.
    pub fn act(&mut self, question: &Question) -> Action {
        self.known.observe(&question.events);
        let choice = self.search(question);
        question.legal[choice.expect("the engine accepts the referee's view")]
    }

    /// Returns the position of the best action. The engine lists actions in the protocol's order.
    fn search(&mut self, question: &Question) -> Result<usize, String> {
        let view = question.view.as_ref().ok_or("a question has no view")?;
        let sampler = Sampler::new(&self.rules, view, &self.known)?;
        let round = sampler.sample(0)?;
        let (legal, quick) = (round.legal(), round.choose(Policy::Quick, 0));
        let usual = legal
            .iter()
            .position(|&action| Some(action) == quick)
            .ok_or("the round is over")?;
        let hurried = question
            .clock
            .is_some_and(|clock| clock.limit_seconds < RESERVE_SECONDS);
        if legal.len() == 1 || hurried {
            return Ok(usual);
        }

        self.seed += 1;
        let margins = sampler.rollouts(&legal, *SAMPLES, Policy::Quick, self.seed)?;
        let (mut best, mut best_gain) = (usual, 0.0);
        for action in 0..legal.len() {
            let gain = likely_gain(&margins, action, usual);
            if gain > best_gain {
                (best, best_gain) = (action, gain);
            }
        }
        Ok(best)
    }
}

/// Returns the mean gain of one action over another, less some standard errors.
fn likely_gain(margins: &[Vec<i32>], action: usize, usual: usize) -> f64 {
    let gains = || {
        margins
            .iter()
            .map(|sample| f64::from(sample[action] - sample[usual]))
    };
    let count = margins.len() as f64;
    let mean = gains().sum::<f64>() / count;
    let variance = gains().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean - CONFIDENCE * (variance / count).sqrt()
}
