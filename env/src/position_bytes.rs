use crate::king_run::KingRun;
use crate::{Position, Rules, Side, SquareSet};

/// Where the two king runs are. Only the 12x12 board has squares there, and it has no runs.
const RUNS: usize = 29;

impl Position {
    /// A fixed binary form: the turn (0 for White), then the mover's pieces, the opponent's and the kings, each as 80
    /// little-endian bits, one for each [slot](crate::Square::slot). Where the rules limit king steps, the last
    /// two bytes are White's and Black's count of them plus three times that king's slot, or 0.
    pub fn to_bytes(&self) -> [u8; 31] {
        let mut bytes = [self.turn() as u8; 31];
        for (set, out) in [self.own(), self.enemy(), self.kings()].iter().zip(bytes[1..].chunks_exact_mut(10)) {
            out[..8].copy_from_slice(&set.low.to_le_bytes());
            out[8..].copy_from_slice(&set.high.to_le_bytes());
        }
        for (byte, run) in bytes[RUNS..].iter_mut().zip(self.king_runs()) {
            *byte |= KingRun::code(run);
        }
        bytes
    }
}

impl Rules {
    /// Reads [`Position::to_bytes`]. `None` unless it is a possible position of this rule set.
    pub fn position_from_bytes(&self, bytes: &[u8; 31]) -> Option<Position> {
        let limit = self.spec().king_step_limit;
        if limit == 0 {
            return self.pieces_from_bytes(bytes);
        }
        let runs = [bytes[RUNS], bytes[RUNS + 1]].map(KingRun::from_code);
        let mut pieces = *bytes;
        pieces[RUNS..].fill(0);
        let position = self.pieces_from_bytes(&pieces)?.with_king_runs(runs);
        (position.king_runs() == runs && runs.iter().flatten().all(|run| run.steps <= limit)).then_some(position)
    }

    fn pieces_from_bytes(&self, bytes: &[u8; 31]) -> Option<Position> {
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
