//! The three-move deck of the American Checker Federation.

use rand::RngExt;

use crate::{Game, Random, Rules, RulesError};

/// The 156 ballots in play, one to a line: the federation's number, then three plies.
const DECK: &str = include_str!("three-move-deck.txt");

impl Rules {
    /// The games that the ballots start, each three plies long. Empty unless the rule set uses ballots.
    pub fn ballots(&self) -> Vec<Game> {
        self.deck().filter_map(|ballot| self.play_ballot(ballot)).collect()
    }

    /// A game ready for its first free move: the start position, or a random ballot where the rule set uses them.
    pub fn new_game(&self, random: &mut Random) -> Game {
        let ballots = self.deck().count();
        let drawn = (ballots > 0).then(|| random.random_range(0..ballots as u32) as usize);
        let ballot = drawn.and_then(|index| self.play_ballot(self.deck().nth(index)?));
        ballot.unwrap_or_else(|| Game::new(self, self.start()))
    }

    pub(crate) fn check_ballots(&self) -> Result<(), RulesError> {
        match self.deck().find(|ballot| self.play_ballot(ballot).is_none()) {
            None => Ok(()),
            Some(ballot) => Err(RulesError::Invalid(format!(
                "three_move_ballots = true contradicts the capture rules, which make ballot {ballot} illegal: \
                 set three_move_ballots = false"
            ))),
        }
    }

    fn deck(&self) -> impl Iterator<Item = &'static str> {
        if self.spec().three_move_ballots { DECK } else { "" }.lines()
    }

    fn play_ballot(&self, ballot: &str) -> Option<Game> {
        let mut game = Game::new(self, self.start());
        for ply in ballot.split(' ').skip(1) {
            game.play_text(ply).ok()?;
        }
        Some(game)
    }
}
