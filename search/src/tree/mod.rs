//! The Monte Carlo search tree of self-play, with a solver. It can pause at any evaluation, so that many games share a
//! batch.
//!
//! A simulation starts with [`Tree::simulate`]. While [`Tree::request`] yields a position, the owner evaluates it and
//! calls [`Tree::answer`]. Draw rules apply along the path, so proofs live in nodes and never in a table of positions.

mod reuse;
mod settings;
mod simulation;

use std::ops::{AddAssign, Range};

use damzero_env::{Game, Move};

pub use self::settings::TreeSettings;
use crate::{Branch, Evaluation, Proof};

/// Work done by a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Visits of the root.
    pub simulations: u64,
    /// Positions given to the evaluator.
    pub evaluations: u64,
}

impl AddAssign for Effort {
    fn add_assign(&mut self, other: Self) {
        self.simulations += other.simulations;
        self.evaluations += other.evaluations;
    }
}

/// A position that has been visited. Its values are for its side to move.
#[derive(Clone, Copy, Debug, Default)]
struct Node {
    first_edge: u32,
    edge_count: u32,
    visits: u32,
    mean: Evaluation,
    minimax: f32,
    /// The network's value, or the result of playing out the captures.
    estimate: f32,
    proof: Option<Proof>,
}

impl Node {
    #[inline]
    fn edges(&self) -> Range<usize> {
        self.first_edge as usize..self.first_edge as usize + self.edge_count as usize
    }

    #[inline]
    fn value(&self, minimax_share: f32) -> f32 {
        self.mean.value + minimax_share * (self.minimax - self.mean.value)
    }
}

/// A move, with a copy of what selection needs from its node, so that a scan reads one short run of memory.
#[derive(Clone, Copy, Debug)]
struct Edge {
    prior: f32,
    visits: u32,
    /// For the side that makes the move; `AVOID` if it is a proven loss.
    value: f32,
    minimax: f32,
    /// `ROOT` until the move is visited.
    node: u32,
}

const ROOT: u32 = 0;
/// Lower than any score that an open move can have.
const AVOID: f32 = -1e30;

#[derive(Default)]
struct Storage {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// The move of each edge.
    moves: Vec<Move>,
}

impl Branch {
    /// A cautious value to choose by: a move with few visits has to be better by a margin.
    pub(crate) fn merit(&self) -> f32 {
        match (self.proof, self.forecast) {
            (Some(proof), _) => proof.merit(),
            (None, None) => self.prior - 3.0,
            (None, Some(forecast)) => forecast.value - 0.5 / (self.visits as f32).sqrt(),
        }
    }
}

pub(crate) struct Tree {
    settings: TreeSettings,
    /// The game up to the root, followed by the path of the current simulation.
    pub(crate) game: Game,
    root_ply: usize,
    live: Storage,
    spare: Storage,
    memory: usize,
    path: Vec<(u32, u32)>,
    leaf: u32,
    /// One for each of the leaf's moves while it waits for its evaluation; otherwise empty.
    logits: Vec<f32>,
    /// Evaluations before the current simulation.
    evaluations_before: u64,
    pub(crate) effort: Effort,
}

impl Tree {
    /// A tree for the game's current position, which keeps to about `memory` bytes.
    pub(crate) fn new(settings: TreeSettings, game: &Game, memory: usize) -> Self {
        let mut tree = Self {
            settings,
            game: game.clone(),
            root_ply: game.moves().len(),
            live: Storage::default(),
            spare: Storage::default(),
            memory,
            path: Vec::new(),
            leaf: ROOT,
            logits: Vec::new(),
            evaluations_before: 0,
            effort: Effort::default(),
        };
        tree.clear();
        tree
    }

    pub(crate) fn is_expanded(&self) -> bool {
        self.root().visits > 0
    }

    pub(crate) fn proof(&self) -> Option<Proof> {
        self.root().proof
    }

    /// The root's value before any search.
    pub(crate) fn estimate(&self) -> f32 {
        self.root().estimate
    }

    pub(crate) fn choices(&self) -> impl ExactSizeIterator<Item = Branch> + Clone {
        self.choices_at(self.root())
    }

    /// The moves that follow `line` from the root, or `None` if the tree does not reach so far.
    pub(crate) fn branches(&self, line: &[Move]) -> Option<Vec<Branch>> {
        let mut node = self.root();
        for played in line {
            let place = node.edges().find(|&place| self.live.moves[place] == *played)?;
            node = self.child(self.live.edges.get(place)?)?;
        }
        // A leaf that waits for its evaluation has moves, but no edges yet.
        self.live.edges.get(node.edges())?;
        Some(self.choices_at(node).collect())
    }

    #[inline]
    fn choices_at(&self, node: &Node) -> impl ExactSizeIterator<Item = Branch> + Clone {
        let edges = node.edges();
        self.live.edges[edges.clone()].iter().zip(&self.live.moves[edges]).map(|(edge, &played)| {
            let child = self.child(edge);
            let draw = child.map_or(0.0, |child| child.mean.draw);
            Branch {
                played,
                prior: edge.prior,
                visits: edge.visits,
                forecast: (edge.visits > 0).then_some(Evaluation { value: edge.value.max(-1.0), draw }),
                proof: child.and_then(|child| child.proof).map(Proof::for_parent),
            }
        })
    }

    /// Replaces the root's priors.
    pub(crate) fn set_priors(&mut self, priors: &[f32]) {
        let edges = self.root().edges();
        self.live.edges[edges].iter_mut().zip(priors).for_each(|(edge, &prior)| edge.prior = prior);
    }

    fn root(&self) -> &Node {
        &self.live.nodes[ROOT as usize]
    }

    #[inline]
    fn child(&self, edge: &Edge) -> Option<&Node> {
        (edge.node != ROOT).then(|| &self.live.nodes[edge.node as usize])
    }
}
