//! Converts the protocol's messages to the core's types.

use super::{Action, ffi};
use crate::pb::{self, ActionKind, Card, event::Kind};

/// Remembers the cards that each seat took with a pile and has not played since.
#[derive(Default)]
pub struct KnownCards([ffi::Counts; 4]);

impl KnownCards {
    /// Must be given the events of every question in a game, in order.
    pub fn observe(&mut self, events: &[pb::Event]) {
        for event in events {
            match &event.kind {
                Some(Kind::RoundStarted(_)) => *self = Self::default(),
                Some(Kind::Played(played)) => self.track(played),
                _ => {}
            }
        }
    }

    fn track(&mut self, played: &pb::Played) {
        let action = action_of(&played.action.unwrap_or_default());
        let cards: Vec<u8> = played.cards.iter().map(|&card| card_number(card)).collect();
        let (seat, size) = (played.seat as i32, cards.len() as i32);
        unsafe { ffi::hf_track_known(&mut self.0, seat, action.into(), cards.as_ptr(), size) };
    }
}

/// Returns the core's number for an action of the protocol.
pub fn action_of(action: &pb::Action) -> Action {
    let rank = || card_number(action.card);
    let wild = match action.wild() {
        Card::Two => 11,
        Card::Joker => 22,
        _ => 0,
    };
    match action.kind() {
        ActionKind::Draw | ActionKind::Unspecified => 0,
        ActionKind::Take => 1,
        ActionKind::Meld => 2 + wild + rank(),
        ActionKind::Add => 35 + wild + rank(),
        ActionKind::Red => 68,
        ActionKind::Ask => 69 + rank(),
        ActionKind::Yes => 80,
        ActionKind::No => 81,
        ActionKind::Discard => 82 + rank(),
    }
}

/// The protocol counts its enums from 1, and keeps 0 for "unspecified". The core counts from 0.
fn card_number(card: i32) -> u8 {
    (card - 1) as u8
}

/// A missing setting has its usual value, because an older referee sends no house rules.
fn convert_rules(rules: &pb::Rules) -> ffi::Rules {
    ffi::Rules {
        players: rules.players as i32,
        decks: rules.decks as i32,
        hand_size: rules.hand_size as i32,
        rounds: rules.rounds as i32,
        out_bonus: rules.out_bonus as i32,
        out_clean: rules.out_clean as i32,
        out_dirty: rules.out_dirty as i32,
        take_cards: rules.take_cards as i32,
        upcard: rules.upcard.into(),
        final_discard: rules.final_discard.into(),
        asking: rules.asking.unwrap_or(true).into(),
        red_threes: (rules.red_threes - 1).max(0),
        wilds: (rules.wilds - 1).max(0),
        red_three_points: rules.red_three_points.unwrap_or(100) as i32,
        black_three_points: rules.black_three_points.unwrap_or(5) as i32,
        clean_bonus: rules.clean_bonus.unwrap_or(500) as i32,
        dirty_bonus: rules.dirty_bonus.unwrap_or(300) as i32,
        threshold_count: rules.thresholds.len() as i32,
        thresholds: padded(rules.thresholds.iter().map(|&points| points as i32)),
    }
}

pub fn convert_view(rules: &pb::Rules, view: &pb::View, known: &KnownCards) -> ffi::View {
    let mut known = known.0;
    known[view.seat as usize] = [0; 16]; // the view shows this seat's own hand
    ffi::View {
        rules: convert_rules(rules),
        round: view.round as i32,
        seat: view.seat as i32,
        turn: view.turn as i32,
        phase: view.phase - 1,
        question: view.question - 1,
        asked: rank_mask(&view.asked),
        refused: rank_mask(&view.refused),
        stock_size: view.stock_size as i32,
        pile_size: view.pile.len() as i32,
        hand_sizes: padded(view.hand_sizes.iter().map(|&size| size as i32)),
        has_back_hand: padded(view.has_back_hand.iter().map(|&has| has.into())),
        hand: card_counts(&view.hand),
        due: card_counts(&view.due),
        known,
        teams: [convert_team(&view.teams[0]), convert_team(&view.teams[1])],
        pile: padded(view.pile.iter().map(|&card| card_number(card))),
    }
}

fn convert_team(team: &pb::Team) -> ffi::TeamView {
    let melds = team.canastas.iter().chain(&team.melds);
    ffi::TeamView {
        melds: padded(melds.map(|meld| ffi::Meld {
            rank: card_number(meld.rank),
            naturals: meld.naturals as u8,
            twos: meld.twos as u8,
            jokers: meld.jokers as u8,
        })),
        meld_count: (team.canastas.len() + team.melds.len()) as i32,
        red_threes: team.red_threes as i32,
        total: team.total,
    }
}

/// Returns the items as an array, with zeros after them.
fn padded<T: Default, const N: usize>(mut items: impl Iterator<Item = T>) -> [T; N] {
    std::array::from_fn(|_| items.next().unwrap_or_default())
}

fn card_counts(cards: &[i32]) -> ffi::Counts {
    let mut counts = [0; 16];
    for &card in cards {
        counts[usize::from(card_number(card))] += 1;
    }
    counts
}

fn rank_mask(ranks: &[i32]) -> u16 {
    ranks.iter().map(|&rank| 1 << card_number(rank)).sum()
}
