//! How the bot plays: it takes every pile and lays whatever it can.

use crate::params;
use crate::pb::ActionKind::{self, Add, Discard, Draw, Meld, Red, Take, Yes};
use crate::pb::{self, Action, ActionPattern, Card, GameStart, Question, Rules, View};

/// The kinds of action that this bot plays whenever it can.
const EAGER: [ActionKind; 5] = [Take, Meld, Add, Red, Yes];
/// The smallest meld that may become a clean canasta.
const KEEP_CLEAN_FROM: u32 = 4;

/// Plays one seat of one game. Keep what you want to remember here.
pub struct Strategy {
    /// The smallest pile that it takes.
    take_from: usize,
    rules: Rules,
}

impl Strategy {
    /// Called off the clock, with the rules, your seat and a seed.
    pub fn new(start: &GameStart) -> Self {
        Self {
            take_from: params::count("take_from", 0),
            rules: start.rules.clone().expect("a game has rules"),
        }
    }

    /// Lists what the referee may play after `act`'s action without asking again, which saves time.
    /// `act` does not see those decisions. Return an empty list to make every decision in `act`.
    pub fn follow_ups(&self) -> Vec<ActionPattern> {
        if self.rules.out_clean > 0 {
            return Vec::new(); // `act` chooses where each wild goes
        }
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

        let on_offer = match self.rules.take_cards {
            0 => view.pile.len(),
            limit => view.pile.len().min(limit as usize),
        };
        if legal[0].kind() == Draw && on_offer < self.take_from {
            return legal[0];
        }
        let eager = legal.iter().find(|action| {
            EAGER.contains(&action.kind()) && !self.spoils_needed_canasta(view, action)
        });
        // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
        let discard = legal
            .iter()
            .rev()
            .filter(|action| action.kind() == Discard)
            .min_by_key(|action| held(action.card));

        *eager.or(discard).unwrap_or(&legal[0])
    }

    /// Whether it adds a wild to a clean meld, while the team needs a clean canasta to go out.
    fn spoils_needed_canasta(&self, view: &View, action: &Action) -> bool {
        let us = &view.teams[view.seat as usize % 2];
        let is_clean = |meld: &&pb::Meld| meld.twos + meld.jokers == 0;
        let mut clean_melds = us.melds.iter().filter(is_clean);

        action.kind() == Add
            && action.wild() != Card::Unspecified
            && us.canastas.iter().filter(is_clean).count() < self.rules.out_clean as usize
            && clean_melds.any(|meld| meld.rank == action.card && meld.naturals >= KEEP_CLEAN_FROM)
    }
}
