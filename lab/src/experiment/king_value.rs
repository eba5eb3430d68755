//! What a king is worth in men, by a logistic regression of results on material.

use damzero_arena::PlayedGame;
use damzero_env::{Position, Side};

/// Newton's method needs about eight.
const STEPS: usize = 30;
/// It keeps the weights finite if a lead in material always wins.
const RIDGE: f64 = 0.1;

/// White's lead in men and in kings at some point of a game, and White's points from that game.
pub(super) type Balance = ([f64; 2], f64);

/// Takes each material of the game once, if it lasts for a move by each side. A long ending would otherwise outweigh
/// whole games, and an exchange would pass for a lead. Endings with under a quarter of the pieces are left out, since
/// their results follow from which few pieces can force a win.
pub(super) fn balances_of(played: &PlayedGame) -> Vec<Balance> {
    let count = |position: &Position| {
        [Side::White, Side::Black].map(|side| {
            let (pieces, kings) = (position.pieces(side), position.kings());
            [(pieces - kings).len(), (pieces & kings).len()]
        })
    };
    let pieces = played.game.start().occupied().len();
    let positions = played.game.history().map(|ply| ply.0).take_while(|it| 4 * it.occupied().len() >= pieces);
    let materials: Vec<_> = positions.map(count).collect();
    let lasting = materials.chunk_by(PartialEq::eq).filter(|spell| spell.len() > 2).map(|spell| spell[0]);
    let points = played.winner().map_or(0.5, |winner| f64::from(winner == Side::White));
    let lead = |[white, black]: [[usize; 2]; 2]| [0, 1].map(|kind| white[kind] as f64 - black[kind] as f64);
    lasting.map(|material| (lead(material), points)).collect()
}

/// There is none if no side was ever a king ahead, or if men do not win games.
pub(super) fn king_in_men(balances: &[Balance]) -> Option<f64> {
    let (mut man, mut king) = (0.0, 0.0);
    for _ in 0..STEPS {
        let mut gradient = [-RIDGE * man, -RIDGE * king];
        let [mut men_squared, mut mixed, mut kings_squared] = [RIDGE, 0.0, RIDGE];
        for &([men, kings], points) in balances {
            let expected = 1.0 / (1.0 + f64::exp(-man * men - king * kings));
            gradient[0] += (points - expected) * men;
            gradient[1] += (points - expected) * kings;
            let slope = expected * (1.0 - expected);
            men_squared += slope * men * men;
            mixed += slope * men * kings;
            kings_squared += slope * kings * kings;
        }
        let determinant = men_squared * kings_squared - mixed * mixed;
        man += (kings_squared * gradient[0] - mixed * gradient[1]) / determinant;
        king += (men_squared * gradient[1] - mixed * gradient[0]) / determinant;
    }
    (man > 0.0 && king != 0.0).then_some(king / man)
}

#[cfg(test)]
mod tests {
    use super::king_in_men;

    #[test]
    fn the_fit_finds_the_weights_that_made_the_results() {
        let leads = (-4..=4).flat_map(|men| (-2..=2).map(move |kings| [men, kings].map(f64::from)));
        let sample = |[men, kings]: [f64; 2]| ([men, kings], 1.0 / (1.0 + f64::exp(-0.8 * men - 2.0 * kings)));
        let worth = king_in_men(&leads.map(sample).collect::<Vec<_>>().repeat(20)).unwrap();
        assert!((worth - 2.5).abs() < 0.01, "{worth}");
    }
}
