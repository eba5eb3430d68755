//! The stored form of a position.

use crate::{Position, Rules, Side, SquareSet};

impl Position {
    /// A fixed binary form: the turn (0 for White), then the mover's pieces, the opponent's and the kings, each as 80
    /// little-endian bits, one for each [slot](crate::Square::slot).
    pub fn to_bytes(&self) -> [u8; 31] {
        let mut bytes = [self.turn() as u8; 31];
        for (set, out) in [self.own(), self.enemy(), self.kings()].iter().zip(bytes[1..].chunks_exact_mut(10)) {
            out[..8].copy_from_slice(&set.low.to_le_bytes());
            out[8..].copy_from_slice(&set.high.to_le_bytes());
        }
        bytes
    }
}

impl Rules {
    /// Reads [`Position::to_bytes`]. `None` unless it is a possible position of this rule set.
    pub fn position_from_bytes(&self, bytes: &[u8; 31]) -> Option<Position> {
        let set = |start: usize| SquareSet {
            low: u64::from_le_bytes(std::array::from_fn(|byte| bytes[start + byte])),
            high: u16::from_le_bytes([bytes[start + 8], bytes[start + 9]]),
        };
        let (own, enemy, kings) = (set(1), set(11), set(21));
        let position = match bytes[0] {
            0 => self.position(Side::White, own, enemy, kings),
            1 => self.position(Side::Black, enemy, own, kings),
            _ => return None,
        };
        position.ok().filter(|position| (position.occupied() - self.played).is_empty())
    }
}
