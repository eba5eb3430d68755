//! The openings that a bot finds sound. Random plies would hide the first mover's edge, and the best ones give one line.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::{Game, Move};
use damzero_models::{Bot, Network};
use damzero_search::{Engine, Limits, Line};
use rayon::prelude::*;

/// Good openings are counted after this many plies. It is even, so that both sides have given away as much.
pub(super) const COUNTED_PLIES: usize = 4;
/// Only games with next to no choice get this far.
const MOST_PLIES: usize = 40;
/// A move is good if a search of so many simulations finds it within this much value of the best: 5% of the score.
const SIMULATIONS: u64 = 400;
const MARGIN: f32 = 0.1;

/// The number of positions that good moves reach in [`COUNTED_PLIES`], and the lines to them. Those go on by whole moves
/// until there are `wanted`. The result is useless if `stop` is set.
pub(super) fn good_openings(bot: &Bot, wanted: usize, stop: &AtomicBool) -> (usize, Vec<Game>) {
    let rules = bot.rules();
    let network = bot.network();
    let mut lines = rules.ballots();
    if lines.is_empty() {
        lines.push(Game::new(rules, rules.start()));
    }
    let mut count = 0;
    for plies in lines[0].moves().len() + 1..=MOST_PLIES {
        let engine = || Engine::new(network.clone(), bot.settings());
        let moves: Vec<_> = lines.par_iter().map_init(engine, |engine, line| good_moves(engine, line, stop)).collect();
        let mut longer = Vec::new();
        let mut seen = HashSet::new();
        for (line, moves) in lines.iter().zip(moves) {
            for played in moves {
                let mut next = line.clone();
                next.play(played);
                if next.outcome().is_none() && seen.insert(*next.position()) {
                    longer.push(next);
                }
            }
        }
        if longer.is_empty() {
            break;
        }
        lines = longer;
        if plies == COUNTED_PLIES {
            count = lines.len();
        }
        if plies >= COUNTED_PLIES && plies.is_multiple_of(2) && lines.len() >= wanted {
            break;
        }
    }
    (count, lines)
}

fn good_moves(engine: &mut Engine<Network>, game: &Game, stop: &AtomicBool) -> Vec<Move> {
    engine.new_game(0);
    let lines = engine.analyze_while(game, Limits::simulations(SIMULATIONS), |_| !stop.load(Ordering::Relaxed)).lines;
    let value = |line: &Line| line.forecast.map_or(f32::NEG_INFINITY, |forecast| forecast.value);
    lines.iter().filter(|line| value(line) >= value(&lines[0]) - MARGIN).map(|line| line.moves[0]).collect()
}
