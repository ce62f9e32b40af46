//! How the bot plays: it takes every pile and lays whatever it can.

use crate::params;
use crate::pb::ActionKind::{self, Add, Discard, Draw, Meld, Red, Take, Yes};
use crate::pb::{Action, ActionPattern, GameStart, Question};

/// The kinds of action that this bot plays whenever it can.
const EAGER: [ActionKind; 5] = [Take, Meld, Add, Red, Yes];

/// Plays one seat of one game. Keep what you want to remember here.
pub struct Strategy {
    /// The smallest pile that it takes.
    take_from: usize,
}

impl Strategy {
    /// Called off the clock, with the rules, your seat and a seed.
    pub fn new(_start: &GameStart) -> Self {
        Self {
            take_from: params::count("take_from", 0),
        }
    }

    /// Lists what the referee may play after `act`'s action without asking again, which saves time.
    /// `act` does not see those decisions. Return an empty list to make every decision in `act`.
    pub fn follow_ups(&self) -> Vec<ActionPattern> {
        let pattern = |kind: ActionKind| ActionPattern {
            kind: Some(kind.into()),
            ..Default::default()
        };
        EAGER.map(pattern).to_vec()
    }

    /// Chooses one of `question.legal`.
    pub fn act(&mut self, question: &Question) -> Action {
        let legal = &question.legal;
        let view = question.view.as_ref().expect("a question has a view");
        let held = |card| view.hand.iter().filter(|&&other| other == card).count();

        if legal[0].kind() == Draw && view.pile.len() < self.take_from {
            return legal[0];
        }
        let eager = legal.iter().find(|action| EAGER.contains(&action.kind()));
        // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
        let discard = legal
            .iter()
            .rev()
            .filter(|action| action.kind() == Discard)
            .min_by_key(|action| held(action.card));

        *eager.or(discard).unwrap_or(&legal[0])
    }
}
