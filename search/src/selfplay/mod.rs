//! The search that makes training targets.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

mod classic;
mod gumbel;

use damzero_env::{Game, Move, Random};

pub use self::classic::ClassicSettings;
use self::gumbel::Gumbel;
pub use self::gumbel::GumbelSettings;
use crate::softmax::best_index;
use crate::tree::Tree;
use crate::{Branch, Effort, Evaluation, Proof, Request, TreeSettings};

const MEMORY: usize = 64 << 20;

/// How the root spends its simulations and what it teaches the policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RootRule {
    /// Sequential halving, with the improved policy as the target.
    Gumbel(GumbelSettings),
    /// PUCT with noise, with visit counts as the target.
    Classic(ClassicSettings),
}

#[derive(Debug)]
pub struct Decision<'a> {
    pub played: Move,
    /// The search's forecast after that move, for the side that makes it.
    pub forecast: Evaluation,
    /// The network's value of the position before the search.
    pub estimate: f32,
    pub moves: &'a [Move],
    /// The policy target: a probability for each legal move.
    pub policy: &'a [f32],
}

/// Searches the positions of one game in turn.
///
/// Call [`begin`](Self::begin), answer each [`request`](Self::request), take the [`decision`](Self::decision), then
/// [`play`](Self::play) a move.
pub struct SelfPlaySearch {
    tree: Tree,
    rule: RootRule,
    gumbel: Gumbel,
    simulations: u32,
    /// Simulations started in this search, once the root's noise is drawn.
    started: Option<u32>,
    moves: Vec<Move>,
    policy: Vec<f32>,
}

impl SelfPlaySearch {
    /// A search at the current position of `game`.
    pub fn new(settings: TreeSettings, rule: RootRule, game: &Game) -> Self {
        let tree = Tree::new(settings, game, MEMORY);
        Self { tree, rule, gumbel: Gumbel::default(), simulations: 0, started: None, moves: vec![], policy: vec![] }
    }

    /// The game so far. While a request is open it also holds the line that led there.
    pub fn game(&self) -> &Game {
        &self.tree.game
    }

    pub fn effort(&self) -> Effort {
        self.tree.effort
    }

    /// Begins a search, from an empty tree unless `reuse` is set.
    pub fn begin(&mut self, simulations: u32, reuse: bool) {
        if !reuse {
            self.tree.clear();
        }
        self.simulations = simulations;
        self.started = None;
    }

    /// The next position to evaluate, or `None` once the search is over.
    pub fn request(&mut self, random: &mut Random) -> Option<Request<'_>> {
        while !self.tree.is_waiting() && self.tree.proof().is_none() {
            match (self.started, &self.rule) {
                _ if !self.tree.is_expanded() => self.tree.simulate(None),
                (None, rule) => {
                    match rule {
                        RootRule::Gumbel(settings) => self.gumbel.start(settings, &self.tree, self.simulations, random),
                        RootRule::Classic(settings) => classic::add_noise(settings, &mut self.tree, random),
                    }
                    self.started = Some(0);
                }
                (Some(started), _) if started == self.simulations => break,
                (Some(started), rule) => {
                    let first = match rule {
                        RootRule::Gumbel(settings) => Some(self.gumbel.next(settings, &self.tree, started as usize)),
                        RootRule::Classic(_) => None,
                    };
                    self.started = Some(started + 1);
                    self.tree.simulate(first);
                }
            }
        }
        self.tree.request()
    }

    /// Gives the evaluation of the last request.
    pub fn answer(&mut self, evaluation: Evaluation) {
        self.tree.answer(evaluation);
    }

    /// The result of a search that is over, or `None` if the game had already ended.
    pub fn decision(&mut self, random: &mut Random) -> Option<Decision<'_>> {
        self.policy.clear();
        let chosen = match (self.tree.proof(), &self.rule) {
            (Some(proof), _) => self.follow_proof(proof),
            (None, _) if self.started.is_none() => return None,
            (None, RootRule::Gumbel(settings)) => self.gumbel.finish(settings, &self.tree, &mut self.policy),
            (None, RootRule::Classic(settings)) => classic::finish(settings, &self.tree, random, &mut self.policy),
        };
        let choice = self.tree.choices().nth(chosen)?;
        let estimate = self.tree.estimate();
        let forecast = choice.forecast.unwrap_or(Evaluation { value: estimate, draw: 0.0 });
        self.moves.clear();
        self.moves.extend(self.tree.choices().map(|choice| choice.played));
        Some(Decision { played: choice.played, forecast, estimate, moves: &self.moves, policy: &self.policy })
    }

    /// What the tree holds on the moves that follow `line` from its root.
    pub fn branches(&self, line: &[Move]) -> Vec<Branch> {
        self.tree.branches(line).unwrap_or_default()
    }

    pub fn play(&mut self, played: Move) {
        self.tree.advance(played);
        self.started = None;
    }

    /// Spreads the target over the moves that reach the proven result, and returns the best of them.
    fn follow_proof(&mut self, proof: Proof) -> usize {
        let reaches = |choice: Branch| choice.proof.is_some_and(|own| own.evaluation() == proof.evaluation());
        let share = 1.0 / self.tree.choices().filter(|&choice| reaches(choice)).count().max(1) as f32;
        self.policy.extend(self.tree.choices().map(|choice| if reaches(choice) { share } else { 0.0 }));
        best_index(self.tree.choices().map(|choice| choice.merit()))
    }
}
