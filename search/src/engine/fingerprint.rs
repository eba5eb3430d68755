//! A hash of how the engine plays, so that a change to it cannot go unnoticed in stored results.

use std::sync::LazyLock;

use damzero_env::{Game, Rules};

use super::level::Handicap;
use crate::{Algorithm, Engine, EngineSettings, Evaluation, Level, Limits, Proof, Request};

/// Rule sets and first positions. The endings run into repetitions and the counts that draw a game.
const GAMES: [(&str, Option<&str>); 8] = [
    ("international", None),
    ("english", None),
    ("frisian", None),
    ("suicide", None),
    ("breakthrough", None),
    ("english", Some("W:WK14,K15,29:BK32,K5")),
    ("russian", Some("W:WKa1,Kc1,Ke1:BKh6")),
    ("frisian", Some("W:WK46,K48,45:BK2,6")),
];
const MOST_PLIES: usize = 80;
/// The simulations of one move after another.
const BUDGETS: [u64; 7] = [24, 0, 8, 1, 60, 2, 16];
/// Enough simulations to fill a graph of one MiB.
const LONG_SEARCH: u64 = 5000;

/// A hash of what the engine does in a few games with a fixed evaluator. It takes in no result of the platform's
/// mathematical library, and does not cover clocks, threads or endgame tables. The first call takes some milliseconds.
pub fn fingerprint() -> &'static str {
    static KNOWN: LazyLock<String> = LazyLock::new(|| fingerprint_with(EngineSettings::default()));
    &KNOWN
}

fn fingerprint_with(usual: EngineSettings) -> String {
    let usual = EngineSettings { memory_mb: 1, ..usual };
    let handicap = Some(Handicap { simulations: 8, temperature: 300, lapses: 200 });
    let rivals = [
        EngineSettings { variety: Some(0.5), ..usual },
        EngineSettings { algorithm: Algorithm::AlphaBeta, ..usual },
        EngineSettings { level: Level { number: 4, elo: None, handicap }, variety: Some(0.5), ..usual },
    ];
    let mut hash = 0;
    for (number, (name, fen)) in GAMES.into_iter().enumerate() {
        let rules = Rules::named(name).expect("these rule sets are built in");
        let start = fen.map_or(Ok(rules.start()), |fen| rules.parse_fen(fen)).expect("these positions are legal");
        let mut game = Game::new(&rules, start);
        let mut engines = [usual, rivals[number % rivals.len()]].map(|settings| Engine::new(evaluate, settings));
        while game.moves().len() < MOST_PLIES && game.bounded_outcome().is_none() {
            let ply = game.moves().len();
            let budget = if (number, ply) == (0, 0) { LONG_SEARCH } else { BUDGETS[ply % BUDGETS.len()] };
            let analysis = engines[ply % 2].analyze(&game, Limits::simulations(budget));
            for line in &analysis.lines {
                let proof = match line.proof {
                    Some(Proof::Win(plies) | Proof::Loss(plies)) => 2 + u64::from(plies),
                    other => u64::from(other.is_some()),
                };
                hash = mix(mix(hash, line.visits.into()), proof);
            }
            game.play(analysis.chosen.unwrap_or_else(|| game.legal_moves()[0]));
            hash = mix(mix(hash, analysis.effort.evaluations), game.position().key());
        }
    }
    format!("{hash:016x}")
}

fn mix(hash: u64, number: u64) -> u64 {
    (hash.rotate_left(23) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Material, with noise that stands in for a network's judgement.
fn evaluate(Request { position, moves, logits }: Request<'_>) -> Evaluation {
    let noise = |key: u64| f32::from(key as u8) / 256.0;
    for (logit, &played) in logits.iter_mut().zip(moves) {
        *logit = 3.0 * noise(position.after(played).key());
    }
    let lead = position.own().len() as f32 - position.enemy().len() as f32 + noise(position.key()) - 0.5;
    let value = lead / (lead.abs() + 1.5);
    Evaluation { value, draw: (1.0 - value.abs()) * noise(position.key() >> 8) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::TreeSettings;

    #[test]
    fn it_repeats_and_shows_a_small_change_to_any_part_of_the_search() {
        assert_eq!(fingerprint_with(EngineSettings::default()), fingerprint());
        let changes: [fn(&mut TreeSettings); 8] = [
            |tree| tree.softness *= 1.02,
            |tree| tree.exploration *= 1.02,
            |tree| tree.exploration_growth += 0.002,
            |tree| tree.minimax *= 1.02,
            |tree| tree.unvisited_penalty += 0.01,
            |tree| tree.minimax_penalty += 0.01,
            |tree| tree.play_out_captures ^= true,
            |tree| tree.play_out_shots ^= true,
        ];
        for (number, change) in changes.into_iter().enumerate() {
            let mut settings = EngineSettings::default();
            change(&mut settings.tree);
            assert_ne!(fingerprint_with(settings), fingerprint(), "change {number}");
        }
    }
}
