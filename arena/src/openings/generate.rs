//! Random openings that do not repeat.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use damzero_env::{Game, Position, Random, Rules};
use rand::seq::{IndexedRandom, SliceRandom};

/// Failures in a row after which lines of the current length count as used up.
const PATIENCE: usize = 100;

/// Only cramped house rules get this far. Openings then start to repeat.
const MOST_PLIES: usize = 40;

/// How the two sides stand after an opening.
#[derive(Clone, Copy, Debug)]
pub(super) enum Balance {
    Level,
}

impl Balance {
    /// Stored games are keyed by this, so its number must rise whenever the openings of a seed change.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Level => "balanced 1",
        }
    }
}

pub(super) struct Generator {
    balance: Balance,
    random: Random,
    /// Ballots not yet dealt.
    deck: Vec<Game>,
    /// What random plies are added to: the ballots, or the start.
    roots: Vec<Game>,
    /// The lengths of line that are not used up.
    lengths: RangeInclusive<usize>,
    seen: HashSet<Position>,
}

impl Generator {
    pub(super) fn new(rules: &Rules, balance: Balance, mut random: Random) -> Self {
        let mut deck = rules.ballots();
        deck.shuffle(&mut random);
        let roots = if deck.is_empty() { vec![Game::new(rules, rules.start())] } else { deck.clone() };
        let seen = deck.iter().map(|ballot| *ballot.position()).collect();
        let lengths = roots[0].moves().len().max(2) + 2..=MOST_PLIES;
        Self { balance, random, deck, roots, lengths, seen }
    }

    fn attempt(&mut self) -> Option<Game> {
        let mut game = self.roots.choose(&mut self.random)?.clone();
        while game.moves().len() < *self.lengths.start() {
            game.play(*game.legal_moves().choose(&mut self.random)?);
        }
        let is_fresh = game.outcome().is_none() && self.seen.insert(*game.position());
        let fits = |balance| match balance {
            Balance::Level => settled_lead(game.rules(), game.position()) == 0,
        };
        (is_fresh && fits(self.balance)).then_some(game)
    }
}

impl Iterator for Generator {
    type Item = Game;

    fn next(&mut self) -> Option<Game> {
        if let Some(ballot) = self.deck.pop() {
            return Some(ballot);
        }
        while !self.lengths.is_empty() {
            if let Some(game) = (0..PATIENCE).find_map(|_| self.attempt()) {
                return Some(game);
            }
            self.lengths.next();
        }
        self.roots.choose(&mut self.random).cloned()
    }
}

/// The mover's lead in pieces once the captures are played out.
fn settled_lead(rules: &Rules, position: &Position) -> i32 {
    let mut captures = Vec::new();
    rules.append_captures(position, &mut captures);
    let lead = position.own().len() as i32 - position.enemy().len() as i32;
    let standing = if rules.is_giveaway() { -lead } else { lead };
    let best = captures.iter().map(|&capture| -settled_lead(rules, &position.after(capture))).max();
    best.map_or(standing, |best| if rules.spec().must_capture { best } else { best.max(standing) })
}
