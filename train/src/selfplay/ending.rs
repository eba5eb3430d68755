//! Random endings to start games in. Whole games reach few that are open, and search too little to win the long ones.

use std::ops::RangeInclusive;

use damzero_env::{Game, Goal, Random, Rules, Side, SquareSet};
use rand::RngExt;

/// Such a game has this many times the simulations of the others.
pub(super) const SEARCH_FACTOR: u32 = 2;
/// A draw is clear only after this many plies of king moves. A long win that is called a draw at once is never learned.
pub(super) const QUIET_PLIES_FOR_DRAW: usize = 12;
const PIECES: RangeInclusive<u32> = 5..=8;
/// Each ending has its own chance that a piece is a king, up to this.
const MOST_KINGS: f32 = 0.8;
const TRIES: usize = 100;

/// A game from a position with no capture, in which the sides differ by a piece at most. Odd rules may have none.
pub(super) fn random_ending(rules: &Rules, random: &mut Random) -> Option<Game> {
    let squares: Vec<_> = rules.board().squares().collect();
    let king_chance = if rules.spec().goal == Goal::Breakthrough { 0.0 } else { MOST_KINGS * random.random::<f32>() };
    let count = random.random_range(PIECES);
    (0..TRIES).find_map(|_| {
        let (mut sides, mut kings) = ([SquareSet::default(); 2], SquareSet::default());
        let first = random.random_range(0..2u32);
        for piece in first..first + count {
            let square = SquareSet::from(squares[random.random_range(0..squares.len() as u32) as usize]);
            sides[piece as usize % 2] = sides[piece as usize % 2] | square;
            if random.random::<f32>() < king_chance {
                kings = kings | square;
            }
        }
        let turn = if random.random() { Side::White } else { Side::Black };
        let position = rules.position(turn, sides[0], sides[1], kings).ok()?;
        let is_fit = position.occupied().len() == count as usize && !rules.can_capture(&position);
        (is_fit && rules.legal_moves(&position).len() > 1).then(|| Game::new(rules, position))
    })
}

#[cfg(test)]
mod tests {
    use damzero_env::seeded;

    use super::*;

    #[test]
    fn every_game_has_level_endings_with_a_choice() {
        let random = &mut seeded(&[1]);
        for name in ["english", "international", "canadian", "frysk", "suicide", "breakthrough"] {
            let rules = &Rules::named(name).unwrap();
            let games: Vec<_> = (0..200).filter_map(|_| random_ending(rules, random)).collect();
            assert!(games.len() > 170, "{name}: {}", games.len());
            for game in &games {
                let position = game.position();
                assert_eq!(rules.parse_fen(&rules.fen(position)).as_ref(), Ok(position));
                assert!(position.own().len().abs_diff(position.enemy().len()) <= 1 && game.outcome().is_none());
            }
            let with_kings = games.iter().filter(|game| !game.position().kings().is_empty()).count();
            assert!(if name == "breakthrough" { with_kings == 0 } else { (100..200).contains(&with_kings) }, "{name}");
        }
    }
}
