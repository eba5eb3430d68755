//! One descent of the tree and the way back up. It is a loop, as games can be long and have cycles.

use super::{AVOID, Edge, Node, ROOT, Tree};
use crate::softmax::best_index;
use crate::{Evaluation, Proof, Request, softmax};

/// Captures and shots are played out only while a position has this few, and a simulation has cost this little.
const MAX_PLAYED_OUT_CHOICES: usize = 8;
const MAX_PLAYED_OUT_EVALUATIONS: u64 = 24;

impl Tree {
    /// Starts a simulation, through the root's move number `first` if given.
    pub(crate) fn simulate(&mut self, first: Option<usize>) {
        self.make_room();
        self.effort.simulations += u64::from(self.is_expanded());
        self.evaluations_before = self.effort.evaluations;
        if let Some(first) = first {
            self.enter(self.root().edges().start + first);
        }
        self.descend();
    }

    #[inline]
    pub(crate) fn is_waiting(&self) -> bool {
        !self.logits.is_empty()
    }

    #[inline]
    pub(crate) fn request(&mut self) -> Option<Request<'_>> {
        let moves = &self.live.moves[self.live.edges.len()..];
        (!moves.is_empty()).then(|| Request { position: self.game.position(), moves, logits: &mut self.logits })
    }

    /// Takes the evaluation that was requested, and goes on until the simulation ends or needs another.
    pub(crate) fn answer(&mut self, evaluation: Evaluation) {
        if !self.is_waiting() {
            return;
        }
        let evaluation = evaluation.sanitised();
        let shot = self.find_shot();
        self.effort.evaluations += 1;
        if let Some(shot) = shot {
            self.logits[shot] = self.logits.iter().copied().fold(f32::MIN, f32::max) + self.settings.softness;
        }
        softmax(&mut self.logits, self.settings.softness);
        let minimax = evaluation.value - self.settings.minimax_penalty;
        self.live.edges.extend(self.logits.drain(..).map(|prior| Edge::unvisited(prior, minimax)));
        let leaf = &mut self.live.nodes[self.leaf as usize];
        leaf.estimate = evaluation.value;
        leaf.minimax = evaluation.value;
        if let Some(shot) = shot.filter(|_| self.leaf != ROOT) {
            // With a visit of its own, the leaf is no play-out, and its other moves wait for later simulations.
            leaf.record(evaluation);
            let edge = leaf.edges().start + shot;
            self.enter(edge);
        } else if self.back_up(evaluation) {
            return;
        }
        self.descend();
    }

    /// The place of a move of the waiting leaf that wins material by force.
    #[inline]
    fn find_shot(&mut self) -> Option<usize> {
        if !self.settings.play_out_shots || !self.can_afford_more() {
            return None;
        }
        let shot = self.game.rules().find_shot(self.game.position(), &mut self.live.moves)?;
        self.live.moves[self.live.edges.len()..].iter().position(|&legal| legal == shot)
    }

    #[inline]
    fn can_afford_more(&self) -> bool {
        self.effort.evaluations - self.evaluations_before < MAX_PLAYED_OUT_EVALUATIONS
    }

    fn descend(&mut self) {
        loop {
            let node = self.live.nodes[self.leaf as usize];
            if let Some(proof) = node.proof {
                if self.back_up(proof.evaluation()) {
                    return;
                }
            } else if node.edge_count == 0 {
                self.expand();
                if self.is_waiting() {
                    return;
                }
            } else {
                self.enter(self.select(&node));
            }
        }
    }

    /// PUCT.
    #[inline]
    fn select(&self, node: &Node) -> usize {
        let edges = node.edges();
        if node.edge_count == 1 {
            return edges.start;
        }
        let settings = &self.settings;
        let root_of_visits = (node.visits as f32).sqrt();
        let reach = (settings.exploration + settings.exploration_growth * root_of_visits) * root_of_visits;
        let unvisited = node.value(settings.minimax) - settings.unvisited_penalty;
        let score = |edge: &Edge| {
            let value = std::hint::select_unpredictable(edge.visits == 0, unvisited, edge.value);
            value + reach * edge.prior / (1.0 + edge.visits as f32)
        };
        // Shifted to be positive, scores order as their bits do. An integer maximum needs no branch to mispredict.
        let keys = self.live.edges[edges.clone()]
            .iter()
            .zip(0u32..)
            .map(|(edge, index)| i64::from((score(edge) + 4.0).to_bits().cast_signed()) << 32 | i64::from(!index));
        edges.start + !(keys.fold(i64::MIN, i64::max) as u32) as usize
    }

    #[inline]
    fn enter(&mut self, index: usize) {
        self.path.push((self.leaf, index as u32));
        self.game.play(self.live.moves[index]);
        let edge = &mut self.live.edges[index];
        if edge.node == ROOT {
            edge.node = self.live.nodes.len() as u32;
            self.live.nodes.push(Node::default());
        }
        self.leaf = edge.node;
    }

    /// Lists the leaf's moves. It is then proven, or waiting for its evaluation, or has begun a play-out.
    fn expand(&mut self) {
        let rules = self.game.rules();
        let first = self.live.moves.len();
        rules.append_moves(self.game.position(), &mut self.live.moves);
        let count = self.live.moves.len() - first;
        let leaf = &mut self.live.nodes[self.leaf as usize];
        if count == 0 {
            leaf.proof = Proof::at_end(rules, self.game.position());
            return;
        }
        if self.game.draw().is_some() {
            leaf.proof = Some(Proof::Draw);
            self.live.moves.truncate(first);
            return;
        }
        leaf.first_edge = first as u32;
        leaf.edge_count = count as u32;
        let must_capture = rules.spec().must_capture && self.live.moves[first].is_capture();
        let is_affordable = count <= MAX_PLAYED_OUT_CHOICES && self.can_afford_more();
        // Under rules that set no bound, forced moves could go round for ever.
        let is_forced = count == 1 && !self.game.is_stalled();
        if self.settings.play_out_captures && self.leaf != ROOT && (is_forced || must_capture && is_affordable) {
            self.live.edges.resize(first + count, Edge::unvisited(1.0 / count as f32, -1.0));
            self.enter(first);
        } else {
            self.logits.resize(count, 0.0);
        }
    }

    /// Carries the leaf's result to the root and returns true, or stops at a play-out that has another capture to try,
    /// enters that, and returns false.
    fn back_up(&mut self, mut result: Evaluation) -> bool {
        let minimax_share = self.settings.minimax;
        loop {
            let node = &mut self.live.nodes[self.leaf as usize];
            node.record(result);
            let child = *node;
            let Some((parent, index)) = self.path.pop() else {
                self.game.truncate(self.root_ply);
                return true;
            };
            let edge = &mut self.live.edges[index as usize];
            edge.visits = child.visits;
            edge.minimax = -child.minimax;
            edge.value = if matches!(child.proof, Some(Proof::Win(_))) { AVOID } else { -child.value(minimax_share) };
            self.leaf = parent;
            result = result.flipped();

            let mut node = self.live.nodes[parent as usize];
            let edges = &self.live.edges[node.edges()];
            node.minimax = edges.iter().fold(-1.0, |best, edge| if edge.minimax > best { edge.minimax } else { best });
            if child.proof.is_some() {
                node.proof = self.solve(&node);
            }
            if node.visits == 0 && node.proof.is_none() {
                if index as usize + 1 < node.edges().end {
                    self.game.truncate(self.root_ply + self.path.len());
                    self.enter(index as usize + 1);
                    return false;
                }
                let best = &edges[best_index(edges.iter().map(|edge| edge.minimax))];
                result = self.child(best).map_or(result, |best| best.mean.flipped());
                node.estimate = result.value;
            }
            result = node.proof.map_or(result, Proof::evaluation);
            self.live.nodes[parent as usize] = node;
        }
    }

    /// One winning move proves a node; otherwise all its moves must be proven.
    pub(super) fn solve(&self, node: &Node) -> Option<Proof> {
        let proofs = self.live.edges[node.edges()].iter().map(|edge| Some(self.child(edge)?.proof?.for_parent()));
        let best = proofs.clone().flatten().max_by(|a, b| a.merit().total_cmp(&b.merit()))?;
        (matches!(best, Proof::Win(_)) || proofs.into_iter().all(|proof| proof.is_some())).then_some(best)
    }
}

impl Node {
    #[inline]
    fn record(&mut self, result: Evaluation) {
        self.visits = self.visits.saturating_add(1);
        if self.proof.is_some() {
            self.mean = result;
            self.minimax = result.value;
        } else {
            let weight = 1.0 / self.visits as f32;
            self.mean.value += weight * (result.value - self.mean.value);
            self.mean.draw += weight * (result.draw - self.mean.draw);
        }
    }
}

impl Edge {
    #[inline]
    fn unvisited(prior: f32, minimax: f32) -> Self {
        Self { prior, visits: 0, value: 0.0, minimax, node: ROOT }
    }
}
