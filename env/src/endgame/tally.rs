//! Counting the results of each material.

use super::tables::MaterialTable;
use super::value::Code;
use super::{Material, Tables, Value};

/// The results of every placement of one material, with a fixed colour to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The pieces.
    pub material: Material,
    /// Positions that the side to move wins.
    pub wins: u64,
    /// Drawn positions.
    pub draws: u64,
    /// Positions that the side to move loses.
    pub losses: u64,
    /// The plies of the longest win, if there is a win.
    pub longest_win: Option<u16>,
    /// The wins that take more plies than the rule set's no-progress count. That count cannot cut any other win short.
    pub long_wins: u64,
}

impl Tables {
    /// The results of each material, from the fewest pieces up. This reads every entry.
    pub fn tallies(&self) -> Vec<Tally> {
        self.iter().map(|table| self.tally(table)).collect()
    }

    fn tally(&self, table: &MaterialTable) -> Tally {
        let mut histogram = vec![0; 1 << if table.wide { Code::BITS } else { u8::BITS }];
        for code in (0..).map_while(|index| table.code(index)) {
            histogram[usize::from(code)] += 1;
        }
        let no_progress = self.rules.spec().draws.no_progress;
        let mut wins = 0;
        let mut losses = 0;
        let mut long_wins = 0;
        let mut longest_win = None;
        for (code, count) in (0..=Code::MAX).zip(histogram).filter(|&(_, count)| count > 0) {
            match Value::from_code(code, self.rules.is_giveaway()) {
                Value::Win(plies) => {
                    wins += count;
                    long_wins += if no_progress > 0 && plies > no_progress { count } else { 0 };
                    longest_win = Some(plies);
                }
                Value::Loss(_) => losses += count,
                // Impossible indices are stored as draws too, so draws are found by subtraction.
                Value::Draw => {}
            }
        }
        let draws = table.shape.positions(self.rules.board()) - wins - losses;
        Tally { material: table.shape.material, wins, draws, losses, longest_win, long_wins }
    }
}
