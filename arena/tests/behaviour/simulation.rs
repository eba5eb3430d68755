use damzero_arena::PairCounts;
use damzero_env::Random;
use rand::RngExt;

/// The chance of each class of pair at a lead of `elo`. `draws` is the share of the possible draws that occur, and
/// `bias` how far the opening favours one colour, as a share of the room there is.
pub fn pair_chances(elo: f64, draws: f64, bias: f64) -> [f64; 5] {
    let score = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
    let game = |sign: f64| {
        let score = score + sign * bias * score.min(1.0 - score);
        let draw = draws * 2.0 * score.min(1.0 - score);
        [1.0 - score - draw / 2.0, draw, score - draw / 2.0]
    };
    let mut chances = [0.0; 5];
    for (first, second) in (0..9).map(|both| (both / 3, both % 3)) {
        chances[first + second] += game(1.0)[first] * game(-1.0)[second];
    }
    chances
}

pub fn sample(chances: &[f64; 5], pairs: u64, random: &mut Random) -> PairCounts {
    let mut counts = PairCounts::default();
    for _ in 0..pairs {
        let mut left: f64 = random.random();
        let is_reached = |chance: &f64| {
            left -= chance;
            left < 0.0
        };
        counts.0[chances.iter().position(is_reached).unwrap_or(4)] += 1;
    }
    counts
}
