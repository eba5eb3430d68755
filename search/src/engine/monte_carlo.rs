//! MCTS as the player.

use damzero_env::{Game, Random};

use super::Watch;
use crate::softmax::{best_index, sample};
use crate::tree::Tree;
use crate::{Analysis, Effort, EngineSettings, Evaluator, Limits, softmax};

/// Variety applies in this many plies, to moves within `variety` times this much value of the best.
const VARIED_PLIES: usize = 12;
const VARIED_MARGIN: f32 = 0.2;
/// Simulations between calls to the watcher. A ResNet needs a millisecond or more for each.
const POLL_INTERVAL: u64 = 4;

/// Whether variety applies. A client may send a position without its history, so the material must look like an
/// opening too.
pub(super) fn is_varied(settings: &EngineSettings, game: &Game) -> bool {
    settings.variety > 0.0
        && game.moves().len() < VARIED_PLIES
        && game.position().occupied().len() + 6 >= game.rules().start().occupied().len()
}

/// Searches the tree's root.
pub(super) fn run(
    tree: &mut Tree,
    evaluator: &mut dyn Evaluator,
    settings: &EngineSettings,
    limits: Limits,
    random: &mut Random,
    watch: &mut Watch<'_>,
) -> Analysis {
    let handicap = settings.level.handicap();
    let by_depth = limits.depth.map(|depth| 4 << depth.min(40));
    let simulations = [limits.simulations, by_depth, handicap.map(|handicap| handicap.0)].into_iter().flatten().min();
    let before = tree.effort();
    let spent = |tree: &Tree| Effort {
        simulations: tree.effort().simulations - before.simulations,
        evaluations: tree.effort().evaluations - before.evaluations,
    };
    if !tree.is_expanded() {
        tree.simulate_with(evaluator);
    }
    // Simulations that end in a proven draw cost no evaluation, so they too must use up a limit on evaluations.
    let is_spent = |done: Effort| {
        simulations.is_some_and(|limit| done.simulations >= limit)
            || limits.evaluations.is_some_and(|limit| done.evaluations.max(done.simulations / 4) >= limit)
    };
    while tree.proof().is_none() && !is_spent(spent(tree)) {
        tree.simulate_with(evaluator);
        if spent(tree).simulations % POLL_INTERVAL == 0 && !watch(&|| Analysis::of_tree(tree, spent(tree))) {
            break;
        }
    }
    let mut analysis = Analysis::of_tree(tree, spent(tree));
    let temperature = handicap.map_or(0.0, |handicap| handicap.1);
    if tree.proof().is_none() && (temperature > 0.0 || is_varied(settings, tree.game())) {
        let chosen = draw_move(tree, temperature, settings.variety, random);
        analysis.chosen = tree.choices().nth(chosen).map(|choice| choice.played);
    }
    analysis
}

fn draw_move(tree: &Tree, temperature: f32, variety: f32, random: &mut Random) -> usize {
    if temperature > 0.0 {
        let mut weights: Vec<f32> = tree.choices().map(|choice| (choice.visits as f32 + choice.prior).ln()).collect();
        softmax(&mut weights, temperature);
        return sample(&weights, random);
    }
    let merits: Vec<f32> = tree.choices().map(|choice| choice.merit()).collect();
    let floor = merits[best_index(merits.iter().copied())] - variety * VARIED_MARGIN;
    sample(&merits.iter().map(|&merit| f32::from(merit >= floor)).collect::<Vec<_>>(), random)
}
