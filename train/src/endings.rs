//! Rows that teach endings from the endgame tables, which follow from the rules alone.

use damzero_env::endgame::{Tables, Value};
use damzero_env::{Move, Position, Random, Rules};
use damzero_models::Rows;
use damzero_search::Evaluation;
use rand::RngExt;

use crate::Config;
use crate::seeds::Stream;

/// Even a generation with few rows of self-play gets this many.
const FEWEST_ROWS: usize = 64;
/// Drawn lines never end, and teach little after their first plies.
const DRAWN_PLIES: u16 = 3;
/// A move's share of the policy is multiplied by this for each ply by which it falls short of the best.
const SHARE_PER_PLY_LOST: f32 = 0.7;
/// What an endless win loses of its value, and the plies at which a win has lost half of that. With a larger discount,
/// a far win would be nearer to a draw.
const FAR_DISCOUNT: f32 = 0.5;
const HALF_DISCOUNT_PLIES: f32 = 40.0;

/// The rows that go with this many from a generation's self-play.
pub(crate) fn beside(rules: &Rules, tables: &Tables, played: usize, config: &Config, generation: u32) -> Rows {
    let count = played as f32 * config.selfplay.endgame_share;
    rows(rules, tables, (count as usize).max(FEWEST_ROWS), &mut Stream::Endings { generation }.of(config.seed))
}

/// About `count` rows, along the best lines from random positions. Few random positions are near the end of a long
/// win, but every line passes there.
fn rows(rules: &Rules, tables: &Tables, count: usize, random: &mut Random) -> Rows {
    let mut rows = Rows::default();
    // Under odd rules, few positions may be worth a row.
    for start in tables.samples(random.random()).take(4 * count) {
        if rows.len() >= count {
            break;
        }
        follow(rules, tables, start, &mut rows, random);
    }
    rows
}

fn follow(rules: &Rules, tables: &Tables, mut position: Position, rows: &mut Rows, random: &mut Random) -> Option<()> {
    for _ in 0..tables.probe(&position)?.plies().unwrap_or(DRAWN_PLIES) {
        let moves = tables.valued_moves(rules, &position);
        let best = moves.iter().map(|&(_, value)| value).max()?;
        // A search also meets the positions after bad moves.
        if random.random() {
            teach(rules, position, &moves, rows);
        } else {
            let beside = position.after(moves[random.random_range(0..moves.len() as u32) as usize].0);
            teach(rules, beside, &tables.valued_moves(rules, &beside), rows);
        }
        let equals: Vec<_> = moves.iter().filter(|&&(_, value)| value == best).collect();
        position = position.after(equals[random.random_range(0..equals.len() as u32) as usize].0);
    }
    Some(())
}

/// Adds a row, unless the game is over or the search would play out a capture.
fn teach(rules: &Rules, position: Position, moves: &[(Move, Value)], rows: &mut Rows) {
    let Some(best) = moves.iter().map(|&(_, value)| value).max() else { return };
    if rules.spec().must_capture && moves[0].0.is_capture() {
        return;
    }
    let weight = |value: Value| {
        let plies_lost = value.plies().unwrap_or(0).abs_diff(best.plies().unwrap_or(0));
        f32::from(value.sign() == best.sign()) * SHARE_PER_PLY_LOST.powi(plies_lost.into())
    };
    let total: f32 = moves.iter().map(|&(_, value)| weight(value)).sum();
    rows.push(position, moves.iter().map(|&(next, value)| (next, weight(value) / total)), forecast(best));
}

/// A far win counts for less than a near one, so that a search can tell when it makes progress.
fn forecast(value: Value) -> Evaluation {
    let plies = f32::from(value.plies().unwrap_or(0));
    let value = f32::from(value.sign()) * (1.0 - FAR_DISCOUNT * plies / (plies + HALF_DISCOUNT_PLIES));
    Evaluation { value, draw: 1.0 - value.abs() }
}

#[cfg(test)]
mod tests {
    use damzero_env::seeded;

    use super::*;

    #[test]
    fn rows_hold_exact_results_and_only_moves_that_keep_them() {
        for name in ["russian", "english", "suicide", "frisian", "breakthrough"] {
            let rules = &Rules::named(name).unwrap();
            let tables = &Tables::build(rules, 3).unwrap();
            let rows = rows(rules, tables, 2000, &mut seeded(&[1]));
            assert!((2000..2200).contains(&rows.len()), "{name}: {}", rows.len());
            let mut wins = Vec::new();
            for sample in (0..rows.len()).map(|row| rows.sample(row)) {
                let exact = tables.probe(&sample.position).unwrap();
                let value = sample.chances[0] - sample.chances[2];
                assert_eq!(i8::from(value > 0.01) - i8::from(value < -0.01), exact.sign(), "{name}");
                if let Value::Win(plies) = exact {
                    wins.push((plies, value));
                }
                let mut moves = tables.valued_moves(rules, &sample.position);
                moves.sort();
                for ((_, worth), share) in moves.into_iter().zip(sample.probabilities()) {
                    assert!(if worth == exact { share > 0.0 } else { share == 0.0 || worth.sign() == exact.sign() });
                }
            }
            wins.sort_by_key(|win| win.0);
            wins.dedup_by_key(|win| win.0);
            assert!(wins.len() > 2 && wins.is_sorted_by(|near, far| near.1 > far.1), "{name}: {wins:?}");
        }
    }
}
