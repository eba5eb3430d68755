//! Moving the root and bounding memory. Both copy the part that is kept to the spare storage and swap the two.

use damzero_env::Move;

use super::{Edge, Node, ROOT, Storage, Tree};

impl Storage {
    fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.moves.clear();
    }
}

fn bytes(nodes: usize, edges: usize) -> usize {
    nodes * size_of::<Node>() + edges * (size_of::<Edge>() + size_of::<Move>())
}

impl Tree {
    pub(crate) fn clear(&mut self) {
        self.live.clear();
        self.live.nodes.push(Node::default());
    }

    /// Plays a legal move, and keeps what is known of the position after it.
    pub(crate) fn advance(&mut self, played: Move) {
        let index = self.root().edges().find(|&index| self.live.moves[index] == played);
        let reached = index.and_then(|index| self.child(&self.live.edges[index]).copied());
        self.game.play(played);
        self.root_ply = self.game.moves().len();
        match reached {
            // Pruning may have taken the moves that a proof rests on.
            Some(node) if node.edge_count > 0 && self.solve(&node) == node.proof => self.keep(node, 0),
            _ => self.clear(),
        }
    }

    /// Once the live storage holds half the allowance, drops the least visited subtrees until it holds half of that.
    #[inline]
    pub(super) fn make_room(&mut self) {
        if bytes(self.live.nodes.len(), self.live.edges.len()) > self.memory / 2 {
            self.prune();
        }
    }

    #[cold]
    fn prune(&mut self) {
        let mut bytes_by_magnitude = [0; 33];
        for node in &self.live.nodes {
            bytes_by_magnitude[node.visits.max(1).ilog2() as usize] += bytes(1, node.edge_count as usize);
        }
        let fits = |&magnitude: &usize| bytes_by_magnitude[magnitude..].iter().sum::<usize>() <= self.memory / 4;
        self.keep(*self.root(), 1 << (1..32).find(fits).unwrap_or(31));
    }

    /// Makes `root` the root. Below its own moves, one with fewer than `min_visits` keeps its value but loses its
    /// subtree. A proven one is reopened as well, so that it can be proven again.
    fn keep(&mut self, root: Node, min_visits: u32) {
        let old = &self.live;
        let new = &mut self.spare;
        new.clear();
        new.nodes.push(root);
        let mut next = 0;
        while let Some(node) = new.nodes.get_mut(next) {
            let edges = node.edges();
            let first = new.edges.len();
            node.first_edge = first as u32;
            new.moves.extend_from_slice(&old.moves[edges.clone()]);
            new.edges.extend_from_slice(&old.edges[edges]);
            for edge in new.edges[first..].iter_mut().filter(|edge| edge.node != ROOT) {
                let child = old.nodes[edge.node as usize];
                if child.visits >= min_visits || next == 0 {
                    edge.node = new.nodes.len() as u32;
                    new.nodes.push(child);
                } else {
                    edge.node = ROOT;
                    edge.value = edge.value.max(-1.0);
                }
            }
            next += 1;
        }
        std::mem::swap(&mut self.live, &mut self.spare);
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::{Game, Rules};

    use super::*;
    use crate::{Evaluation, TreeSettings};

    fn simulate(tree: &mut Tree) {
        tree.simulate(None);
        while let Some(key) = tree.request().map(|request| request.position.key()) {
            tree.answer(Evaluation { value: (key % 200) as f32 / 500.0 - 0.2, draw: 0.3 });
        }
    }

    #[test]
    fn memory_stays_bounded_and_the_root_keeps_its_counts() {
        for (name, fen) in
            [("international", "W:W31-50:B1-20"), ("english", "W:WK1:BK32"), ("suicide", "B:W21-24:B9-12")]
        {
            let rules = Rules::named(name).unwrap();
            let mut tree =
                Tree::new(TreeSettings::default(), &Game::new(&rules, rules.parse_fen(fen).unwrap()), 1 << 20);
            while tree.effort.simulations < 60_000 && tree.proof().is_none() {
                simulate(&mut tree);
                assert!(bytes(tree.live.nodes.len(), tree.live.edges.len()) < 600_000, "{name}");
            }
            assert_eq!(tree.choices().map(|choice| u64::from(choice.visits)).sum::<u64>(), tree.effort.simulations);
        }
    }

    #[test]
    fn the_subtree_of_a_played_move_is_kept() {
        let rules = Rules::named("international").unwrap();
        let mut game = Game::new(&rules, rules.start());
        let mut tree = Tree::new(TreeSettings::default(), &game, 1 << 30);
        (0..500).for_each(|_| simulate(&mut tree));
        let best = tree.choices().max_by_key(|choice| choice.visits).unwrap();
        game.play(best.played);
        tree.advance(best.played);
        assert_eq!(tree.root().visits, best.visits);
        assert_eq!(tree.choices().map(|choice| choice.played).collect::<Vec<_>>(), game.legal_moves());
    }
}
