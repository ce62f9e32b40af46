//! How the bot plays: it takes every pile and lays whatever it can.

use crate::pb::{Action, ActionKind, GameStart, Question};

/// Plays one seat of one game. Keep what you want to remember here.
pub struct Strategy {}

impl Strategy {
    /// Called off the clock, with the rules, your seat and a seed.
    pub fn new(_start: &GameStart) -> Self {
        Self {}
    }

    /// Chooses one of `question.legal`.
    pub fn act(&mut self, question: &Question) -> Action {
        use ActionKind::{Add, Discard, Meld, Red, Take, Yes};

        let legal = &question.legal;
        let view = question.view.as_ref().expect("a question has a view");
        let held = |card| view.hand.iter().filter(|&&other| other == card).count();

        let eager = legal
            .iter()
            .find(|action| matches!(action.kind(), Take | Meld | Add | Red | Yes));
        // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
        let discard = legal
            .iter()
            .rev()
            .filter(|action| action.kind() == Discard)
            .min_by_key(|action| held(action.card));

        *eager.or(discard).unwrap_or(&legal[0])
    }
}
