//! MCTS as the player.

use damzero_env::{Game, Random, Rules};

use super::helpers::{Helper, beside};
use super::task::Task;
use crate::graph::{Choice, Meter, Scratch, Search, Store, choices, consult_policy, is_known, untried};
use crate::softmax::sample;
use crate::{Analysis, Branch, Effort, EngineSettings, Proof, softmax};

/// Variety applies in this many plies, to moves within `variety` times this much value of the best.
const VARIED_PLIES: usize = 12;
const VARIED_MARGIN: f32 = 0.2;
/// In sharp openings, such as English ones, no other move is that close. So the second best gets a quarter of a share
/// if it is within this many margins, and this much value.
const RUNNER_UP: (f32, f32) = (3.5, 0.085);

/// How much worse than the best a move may be, if variety applies. A client may send a position without its history,
/// so the material must look like an opening too.
pub(super) fn margin(settings: &EngineSettings, game: &Game) -> Option<f32> {
    let is_full = game.position().occupied().len() + 6 >= game.rules().start().occupied().len();
    let is_opening = game.moves().len() < VARIED_PLIES && is_full;
    settings.variety.filter(|&variety| variety > 0.0 && is_opening).map(|variety| variety * VARIED_MARGIN)
}

/// What lasts from one search of a game to the next.
pub(super) struct MonteCarlo {
    rules: Rules,
    store: Store,
    scratch: Scratch,
}

impl MonteCarlo {
    pub(super) fn new(rules: &Rules, memory: usize) -> Self {
        Self { rules: rules.clone(), store: Store::new(memory - Scratch::BYTES), scratch: Scratch::default() }
    }

    pub(super) fn clear(&mut self) {
        self.store.clear();
        self.scratch.clear();
    }

    pub(super) fn branches(&self, game: &Game, settings: &EngineSettings) -> Vec<Branch> {
        let branch = |Choice { line, prior, .. }| Branch {
            played: line.moves[0],
            visits: line.visits,
            prior,
            forecast: line.forecast,
            proof: line.proof,
        };
        choices(&self.store, &settings.tree, game).into_iter().map(branch).collect()
    }

    pub(super) fn run(&mut self, mut task: Task<'_>, settings: &EngineSettings, random: &mut Random) -> Analysis {
        let game = task.game;
        let limits = task.limits;
        let handicap = settings.level.handicap.map(|handicap| handicap.for_move(game, task.evaluator, random));
        // The analysis of an unrelated position should not depend on what came before, nor a level's strength on
        // whether a program keeps its engine between moves.
        if *game.rules() != self.rules || handicap.is_some() || !is_known(&self.store, game) {
            self.rules.clone_from(game.rules());
            self.clear();
            task.helpers.iter_mut().for_each(Helper::clear);
        }
        let by_depth = limits.depth.map(|depth| 4 << depth.min(40));
        let simulations = [limits.simulations, by_depth, handicap.map(|handicap| handicap.0)].into_iter().flatten();
        let simulations = simulations.min().unwrap_or(u64::MAX);
        // A level draws its move by the search's own priors, on which its rating rests.
        let (mut choices, mut effort) = if simulations == 0 && handicap.is_none() {
            (untried(game), Effort::default())
        } else {
            self.search(&mut task, settings, simulations)
        };
        let visits: u64 = choices.iter().map(|choice| u64::from(choice.line.visits)).sum();
        if handicap.is_none() && visits < choices.len() as u64 && is_open(&choices) {
            consult_policy(&mut choices, game, task.evaluator);
            effort.evaluations += 1;
        }
        let mut analysis = report(&choices, effort);
        let temperature = handicap.map_or(0.0, |handicap| handicap.1);
        if is_open(&choices) {
            let mut drawn = if temperature > 0.0 { sample(&by_visits(&choices, temperature), random) } else { 0 };
            // A level keeps its mistakes, so variety replaces only the best move.
            if let Some(margin) = margin(settings, game).filter(|_| drawn == 0) {
                drawn = sample(&by_soundness(&choices, margin), random);
            }
            analysis.chosen = Some(choices[drawn].line.moves[0]);
        }
        analysis
    }

    fn search(&mut self, task: &mut Task<'_>, settings: &EngineSettings, simulations: u64) -> (Vec<Choice>, Effort) {
        let EngineSettings { tree: settings, lines, .. } = *settings;
        let Task { game, ref mut evaluator, ref mut helpers, endgames, limits, ref mut watch } = *task;
        let evaluator = &mut **evaluator;
        let Self { store, scratch, .. } = self;
        let meter = &mut Meter::default();
        let path = &mut game.clone();
        let budget = limits.evaluations.unwrap_or(u64::MAX);
        let mut helped = 0;
        store.new_search();
        loop {
            let shared = &*store;
            let help = |helper: &mut Helper, _, goes_on: &dyn Fn() -> bool| {
                let scratch = &mut helper.scratch;
                let evaluator = &mut *helper.evaluator;
                let game = &mut game.clone();
                let meter = &mut Meter::default();
                let budget = u64::MAX;
                let watch = &mut |_| goes_on();
                Search { store: shared, scratch, settings, game, evaluator, endgames, meter, budget, watch }
                    .run(budget, lines);
                meter.effort.evaluations
            };
            let total = |effort: Effort, helped: u64| Effort { evaluations: effort.evaluations + helped, ..effort };
            let lead = || {
                let watch = &mut |effort| watch(&|| report(&choices(shared, &settings, game), total(effort, helped)));
                Search { store: shared, scratch, settings, game: path, evaluator, endgames, meter, budget, watch }
                    .run(simulations, lines);
            };
            helped += beside(helpers, help, lead).1;
            let choices = choices(shared, &settings, game);
            let effort = total(meter.effort, helped);
            // Without a root there is no move yet, so the search cannot stop.
            let goes_on = &mut || choices.is_empty() || watch(&|| report(&choices, effort));
            // Room can be made only here, while no other thread has the store.
            if !store.is_full() || !store.make_room(goes_on) {
                return (choices, effort);
            }
        }
    }
}

fn report(choices: &[Choice], effort: Effort) -> Analysis {
    Analysis::of_lines(choices.iter().map(|choice| choice.line.clone()).collect(), effort)
}

/// Whether the result is still to be proven.
fn is_open(choices: &[Choice]) -> bool {
    let mut proofs = choices.iter().map(|choice| choice.line.proof);
    proofs.clone().any(|proof| proof.is_none()) && !proofs.any(|proof| matches!(proof, Some(Proof::Win(_))))
}

/// How likely variety is to play each move.
fn by_soundness(choices: &[Choice], margin: f32) -> Vec<f32> {
    let weight = |(rank, choice): (usize, &Choice)| match choices[0].merit - choice.merit {
        gap if gap <= margin => 1.0,
        gap => 0.25 * f32::from(rank == 1 && gap <= (RUNNER_UP.0 * margin).min(RUNNER_UP.1)),
    };
    choices.iter().enumerate().map(weight).collect()
}

/// How likely a level is to play each move.
fn by_visits(choices: &[Choice], temperature: f32) -> Vec<f32> {
    let mut weights: Vec<f32> =
        choices.iter().map(|choice| libm::logf(choice.line.visits as f32 + choice.prior)).collect();
    softmax(&mut weights, temperature);
    weights
}
