//! How the bot plays: the first of its candidates, unless rollouts show that another is clearly
//! better. With one candidate from the evaluator, it plays as `expert` does.

use std::sync::LazyLock;

use crate::engine::{self, Evaluator, KnownCards, Policy, Sampler};
use crate::params;
use crate::pb::{Action, GameStart, Question, Rules};

/// How many of the evaluator's best actions to compare.
static CANDIDATES: LazyLock<usize> = LazyLock::new(|| params::count("candidates", 1));
/// For each candidate. More samples play better, and take longer.
static SAMPLES: LazyLock<usize> = LazyLock::new(|| params::count("samples", 200));
/// By how many standard errors a candidate must beat the first.
const CONFIDENCE: f64 = 2.0;
/// With less than this on the clock, it plays no rollouts.
const RESERVE_SECONDS: f64 = 1.0;

/// This is `None` where a league withholds the evaluator.
pub static EVALUATOR: LazyLock<Option<Evaluator>> = LazyLock::new(|| {
    let loaded = Evaluator::load().expect("the evaluator cannot be loaded");
    if loaded.is_none() {
        eprintln!("Playing without the evaluator, which is withheld.");
    }
    loaded
});

/// Plays one seat of one game.
pub struct Strategy {
    rules: Rules,
    seed: u64,
    known: KnownCards,
    evaluator: Option<&'static Evaluator>,
}

impl Strategy {
    /// Called off the clock, with the rules, your seat and a seed.
    pub fn new(start: &GameStart) -> Self {
        Self {
            rules: start.rules.clone().expect("a game has rules"),
            seed: start.seed,
            known: KnownCards::default(),
            evaluator: EVALUATOR.as_ref(),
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
        if let [only] = question.legal[..] {
            return only;
        }
        let best = self.search(question);
        let best = best.expect("the engine accepts the referee's view");
        let mut legal = question.legal.iter();
        *legal
            .find(|action| engine::action_of(action) == best)
            .expect("the engine lists only legal actions")
    }

    fn search(&mut self, question: &Question) -> Result<engine::Action, String> {
        let view = question.view.as_ref().ok_or("a question has no view")?;
        let sampler = Sampler::new(&self.rules, view, &self.known)?;
        let actions = self.candidates(&sampler)?;
        let hurried = question
            .clock
            .is_some_and(|clock| clock.limit_seconds < RESERVE_SECONDS);
        if actions.len() == 1 || hurried {
            return Ok(actions[0]);
        }

        self.seed = self.seed.wrapping_add(1);
        let turns = Some(self.rules.players); // up to this seat's next turn
        let margins = match self.evaluator {
            Some(evaluator) => evaluator.rollouts(&sampler, &actions, *SAMPLES, turns, self.seed),
            None => sampler.rollouts(&actions, *SAMPLES, Policy::Quick, self.seed),
        }?;
        let (mut best, mut best_gain) = (actions[0], 0.0);
        for (index, &action) in actions.iter().enumerate() {
            let gain = likely_gain(&margins, index);
            if gain > best_gain {
                (best, best_gain) = (action, gain);
            }
        }
        Ok(best)
    }

    /// Returns the evaluator's best actions, or else the quick policy's and then all the others.
    fn candidates(&self, sampler: &Sampler) -> Result<Vec<engine::Action>, String> {
        if let Some(evaluator) = self.evaluator {
            let best = evaluator.evaluate(sampler)?.into_iter().take(*CANDIDATES);
            return Ok(best.map(|value| value.action).collect());
        }
        let round = sampler.sample(0)?;
        let (mut actions, usual) = (round.legal(), round.choose(Policy::Quick, 0));
        actions.sort_by_key(|&action| Some(action) != usual);
        Ok(actions)
    }
}

/// Returns the mean gain of a candidate over the first, less some standard errors.
fn likely_gain(margins: &[Vec<i32>], index: usize) -> f64 {
    let gains = || {
        margins
            .iter()
            .map(|sample| f64::from(sample[index] - sample[0]))
    };
    let count = margins.len() as f64;
    let mean = gains().sum::<f64>() / count;
    let variance = gains().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    mean - CONFIDENCE * (variance / count).sqrt()
}
