//! Several lines at once. PUCT spends next to nothing on a move once it looks worse, so its value would be a guess.

use super::score::Tally;
use super::search::Search;
use super::store::{Edge, Node};

impl<'a> Search<'a> {
    /// As [`step`](Self::step) at the root, but the best `lines` moves share half of the visits equally. Once the root
    /// is proven, they share all. Nothing is done if they are proven too.
    pub(super) fn step_for_lines(&mut self, root: Node<'a>, tally: &mut Tally, room: u32, lines: usize) -> Option<u32> {
        let share = self.settings.minimax;
        let value = |edge: &Edge<'_>| edge.tally().value(share);
        let mut best: Vec<Edge<'a>> = root.edges().collect();
        best.sort_by(|a, b| value(b).total_cmp(&value(a)));
        best.truncate(lines);
        let due = if tally.can_grow() { tally.visits / (2 * best.len() as u32) } else { u32::MAX };
        let open = best.iter().copied().filter(|edge| edge.tally().can_grow() && edge.tally().visits < due);
        let untried = root.edges().find(|edge| edge.tally().visits == 0);
        let Some(edge) = untried.or_else(|| open.min_by_key(|edge| edge.tally().visits)) else {
            // The root's own value now holds many visits of worse moves.
            return tally.can_grow().then(|| self.step(root, 0, tally, room, value(&best[0])));
        };
        // An untried move starts from the root's tally, and must not inherit its proof.
        tally.minimax = tally.minimax.unproven();
        let visits = tally.visits;
        let made = self.follow(root, edge, 0, tally, room, value(&edge));
        self.look_if_due(root, 0, visits, tally);
        Some(made)
    }
}
