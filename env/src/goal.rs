//! When a game is over on the board, and who has won it. Games, searches and tables all ask here.

use crate::{Goal, Position, Rules, Side};

impl Rules {
    /// The winner, if the position ends the game. That is so exactly when it has no legal move, and in
    /// breakthrough a position with a king has none. Draws depend on the moves that led here, so
    /// [`Game::outcome`](crate::Game::outcome) adds them.
    #[inline]
    pub fn winner(&self, position: &Position) -> Option<Side> {
        let stuck = position.turn();
        (!self.can_move(position)).then(|| if self.is_giveaway() { stuck } else { !stuck })
    }

    /// Whether the goal is breakthrough, and the position has the king that ends the game.
    pub fn is_won_by_crowning(&self, position: &Position) -> bool {
        self.spec().goal == Goal::Breakthrough && !position.kings().is_empty()
    }

    /// Whether the side with no move wins.
    #[inline]
    pub fn is_giveaway(&self) -> bool {
        self.spec().goal == Goal::Giveaway
    }
}
