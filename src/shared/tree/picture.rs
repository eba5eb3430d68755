//! The most visited moves of a tree, on a slide.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use damzero_env::Side;
use damzero_lab::charts::{BoardSquare, TreeChart, TreeNode};

use super::{SearchTree, result_in_words};

/// The moves at the root that are shown however few their visits.
const ROOT_MOVES: usize = 4;

impl SearchTree {
    pub fn svg(&self) -> String {
        let (rules, position) = (self.game.rules(), self.game.position());
        let board = rules.board();
        let square = |square| {
            let (file, rank) = board.coordinates(square);
            let piece = position.piece_at(square).map(|piece| (piece.side == Side::White, piece.king));
            BoardSquare { place: (file, board.size() - 1 - rank), name: rules.square_name(square), piece }
        };
        let shown = self.shown();
        let turn = position.turn();
        let title = match self.search {
            "play" => "The search tree in play",
            "gumbel" => "The search tree in self-play, by Gumbel search",
            _ => "The search tree in self-play, by AlphaZero's search",
        };
        let arrow = if self.targets.is_empty() { "" } else { " After the arrow is the policy's training target." };
        let roots: Vec<_> = (0..self.roots).collect();
        let chart = TreeChart {
            title: title.into(),
            notes: vec![
                format!("{turn} to move, in {}", rules.name()),
                format!("{} simulations, {} evaluations", self.effort.simulations, self.effort.evaluations),
                format!(
                    "{} of {} first moves are shown",
                    shown[..self.roots].iter().filter(|&&is| is).count(),
                    self.roots
                ),
            ],
            key: format!(
                "Each move has its value for {turn} (−1 to +1), its visits and its prior.{arrow} Blue is the main line."
            ),
            board_size: board.size(),
            squares: board.squares().map(square).collect(),
            moves: self.drawn(&roots, &shown, true),
        };
        chart.svg()
    }

    /// Whether each node is among the most visited that fit.
    fn shown(&self) -> Vec<bool> {
        let mut shown = vec![false; self.nodes.len()];
        let entry = |node: usize, is_first: bool| (self.nodes[node].branch.visits, Reverse(node), is_first);
        let mut open: BinaryHeap<_> = (ROOT_MOVES..self.roots).map(|node| entry(node, false)).collect();
        let mut leaves = self.roots.min(ROOT_MOVES);
        open.extend((0..leaves).map(|node| (u32::MAX, Reverse(node), true)));
        while let Some((visits, Reverse(node), is_first)) = open.pop() {
            // A first reply goes on in its parent's row, and any other needs a new one.
            if is_first || leaves < TreeChart::MOST_LEAVES && visits > 0 {
                leaves += usize::from(!is_first);
                shown[node] = true;
                open.extend(self.nodes[node].children.iter().enumerate().map(|(rank, &child)| entry(child, rank == 0)));
            }
        }
        shown
    }

    fn drawn(&self, places: &[usize], shown: &[bool], is_main: bool) -> Vec<TreeNode> {
        let all: u32 = self.nodes[..self.roots].iter().map(|node| node.branch.visits).fold(0, u32::saturating_add);
        let draw = |(rank, &place): (usize, &usize)| {
            let node = &self.nodes[place];
            let branch = node.branch;
            let is_own = node.line.len() % 2 == 1;
            let value = match (branch.proof, branch.forecast) {
                (Some(proof), _) => result_in_words(if is_own { proof } else { proof.for_parent() }).into(),
                (None, Some(forecast)) => format!("{:+.2}", if is_own { forecast.value } else { -forecast.value }),
                (None, None) => String::new(),
            };
            let target = self.target(node).map(|target| format!(" → {:.0}%", 100.0 * target)).unwrap_or_default();
            let plural = if branch.visits == 1 { "" } else { "s" };
            let is_highlighted = is_main && rank == 0;
            TreeNode {
                heading: [self.name(node), value.replace("-0.00", "+0.00").replace('-', "−")],
                details: format!("{} visit{plural}, {:.0}%{target}", branch.visits, 100.0 * branch.prior),
                is_white: (self.game.position().turn() == Side::White) == is_own,
                weight: (f64::from(branch.visits) / f64::from(all.max(1))).min(1.0),
                is_highlighted,
                children: self.drawn(&node.children, shown, is_highlighted),
            }
        };
        places.iter().enumerate().filter(|entry| shown[*entry.1]).map(draw).collect()
    }
}
