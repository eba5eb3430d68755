//! Openings that follow from the rules: random ones that do not repeat, and ballots.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use damzero_env::{Game, Move, Position, Random, Rules};
use damzero_search::Yardstick;
use rand::seq::{IndexedRandom, SliceRandom};

/// Failures in a row after which lines of the current length count as used up.
const PATIENCE: usize = 100;

/// Only cramped house rules get this far. Openings then start to repeat.
const MOST_PLIES: usize = 40;

/// A search of this many plies finds no lead in a level opening.
const LEVEL_DEPTH: u32 = 6;
/// On 8x8 a deeper search takes only milliseconds.
const SMALL_BOARD_DEPTH: u32 = 10;
/// Only this many openings of a deal get that search, since it would hold up a long match of quick games.
const DEEPLY_SEARCHED: usize = 1000;
const SHORTEST_PLIES: usize = 4;

/// Which positions the deeper search found level. The matches of a tournament deal the same ones again and again.
pub(super) type Verdicts = Mutex<HashMap<Position, bool>>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Balance {
    Level,
    /// Level after one ply and its captures. That is far cheaper to find, but lets some forced losses through.
    RoughlyLevel,
    Uneven,
}

impl Balance {
    /// Stored games are keyed by this, so its number must rise whenever the openings of a seed change.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Level => "balanced 2",
            Self::RoughlyLevel => "balanced 1",
            Self::Uneven => "unbalanced 1",
        }
    }

    fn fits(self, game: &Game, dealt: usize, verdicts: &Verdicts) -> bool {
        let lead = |depth| Yardstick::new(depth).score(game.rules(), game.position());
        match self {
            Self::Level if lead(1) != 0 || lead(LEVEL_DEPTH) != 0 => false,
            Self::Level if game.rules().board().size() > 8 || dealt >= DEEPLY_SEARCHED => true,
            Self::Level => {
                let mut verdicts = verdicts.lock().unwrap_or_else(PoisonError::into_inner);
                *verdicts.entry(*game.position()).or_insert_with(|| lead(SMALL_BOARD_DEPTH) == 0)
            }
            Self::RoughlyLevel => lead(1) == 0,
            Self::Uneven => lead(1).abs() == 1 && lead(4) == lead(1),
        }
    }
}

pub(super) struct Generator<'a> {
    balance: Balance,
    verdicts: &'a Verdicts,
    random: Random,
    /// Ballots not yet dealt.
    deck: Vec<Game>,
    /// What random plies are added to: the ballots, or the start.
    roots: Vec<Game>,
    /// The lengths of line that are not used up.
    lengths: RangeInclusive<usize>,
    seen: HashSet<Position>,
    /// The number of random openings so far.
    dealt: usize,
}

impl<'a> Generator<'a> {
    pub(super) fn new(rules: &Rules, balance: Balance, verdicts: &'a Verdicts, mut random: Random) -> Self {
        let mut deck = rules.ballots();
        deck.shuffle(&mut random);
        let roots = if deck.is_empty() { vec![Game::new(rules, rules.start())] } else { deck.clone() };
        let seen = deck.iter().map(|ballot| *ballot.position()).collect();
        let (deck, shortest) = match balance {
            Balance::Level | Balance::RoughlyLevel => (deck, SHORTEST_PLIES.max(roots[0].moves().len() + 2)),
            Balance::Uneven => (Vec::new(), 8),
        };
        let lengths = shortest..=MOST_PLIES;
        Self { balance, verdicts, random, deck, roots, lengths, seen, dealt: 0 }
    }

    fn attempt(&mut self) -> Option<Game> {
        let mut game = self.roots.choose(&mut self.random)?.clone();
        while game.moves().len() < *self.lengths.start() {
            game.play(*game.legal_moves().choose(&mut self.random)?);
        }
        let is_fresh = game.outcome().is_none() && self.seen.insert(*game.position());
        (is_fresh && self.balance.fits(&game, self.dealt, self.verdicts)).then_some(game)
    }
}

impl Iterator for Generator<'_> {
    type Item = Game;

    fn next(&mut self) -> Option<Game> {
        if let Some(ballot) = self.deck.pop() {
            return Some(ballot);
        }
        while !self.lengths.is_empty() {
            if let Some(game) = (0..PATIENCE).find_map(|_| self.attempt()) {
                self.dealt += 1;
                return Some(game);
            }
            self.lengths.next();
        }
        self.roots.choose(&mut self.random).cloned()
    }
}

pub(super) fn ballots(rules: &Rules) -> Vec<Game> {
    let after = |game: &Game, moves: &[Move]| {
        let mut game = game.clone();
        moves.iter().for_each(|&played| game.play(played));
        game
    };
    let mut games = vec![Game::new(rules, rules.start())];
    if let Some(deck) = Rules::named("three-move").ok().filter(|deck| deck.is_same_game(rules)) {
        return deck.ballots().iter().map(|ballot| after(&games[0], ballot.moves())).collect();
    }
    for _ in 0..3 {
        let continuations = |game| {
            // The order in which moves are generated must not decide a seed's openings.
            let mut moves = Game::legal_moves(game);
            moves.sort_unstable();
            moves.into_iter().map(move |next| after(game, &[next]))
        };
        games = games.iter().flat_map(continuations).collect();
    }
    let mut seen = HashSet::new();
    let mut search = Yardstick::new(4);
    games.retain(|game| {
        game.outcome().is_none() && seen.insert(*game.position()) && search.score(rules, game.position()) == 0
    });
    games
}
