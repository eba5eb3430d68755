//! A row of self-play: a position with its targets, in memory and as bytes.
//!
//! A policy is one byte for each legal move, in sorted order. The byte is the square root of the move's probability,
//! which keeps more digits for unlikely moves.

use damzero_env::{Move, Position, Rules};
use damzero_search::Evaluation;

const VALUE_UNIT: f32 = i16::MAX as f32;

/// A position and what the network should say about it.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The position.
    pub position: Position,
    /// The chances of a win, a draw and a loss.
    pub chances: [f32; 3],
    /// For each legal move in sorted order, a number whose square is in proportion to its target probability.
    pub policy: &'a [u8],
    /// The generation that made it. The bytes of a row leave this out.
    pub generation: u32,
    /// Its place in a game of self-play, unless it is from a lesson or an endgame table. They leave this out too.
    pub note: Option<Note>,
}

/// What self-play did in a row's position, and what came of it. Values are for the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Note {
    /// The game's place in its run, from 1.
    pub game: u64,
    /// The moves before this position.
    pub ply: u16,
    /// The moves from here until the game ended or was stopped. Older files lack this.
    pub plies_left: Option<u16>,
    /// The place of the move that was played, among the sorted legal ones.
    pub played: u32,
    /// The search's value after its move.
    pub search_value: f32,
    /// 1, 0 or -1.
    pub result: i8,
    /// Whether the game stopped early, so that its result is the search's verdict.
    pub is_adjudicated: bool,
}

impl Sample<'_> {
    /// The target probability of each legal move, in sorted order.
    #[inline(always)]
    pub fn probabilities(&self) -> impl Iterator<Item = f32> {
        let weights = self.policy.iter().map(|&root| f32::from(root).powi(2));
        let share = 1.0 / weights.clone().sum::<f32>().max(1.0);
        weights.map(move |weight| weight * share)
    }

    /// Replaces `moves` by the moves of the policy.
    pub fn list_moves(&self, rules: &Rules, moves: &mut Vec<Move>) {
        moves.clear();
        rules.append_moves(&self.position, moves);
        moves.sort_unstable();
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    position: Position,
    value: i16,
    draw: i16,
    /// Its policy runs from the end of the row before's.
    policy_end: u32,
    generation: u32,
    note: Option<Note>,
}

/// [`Sample`]s, stored in about 100 bytes each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    rows: Vec<Row>,
    policies: Vec<u8>,
}

impl Rows {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Adds a row. The `policy` has each legal move with its probability, in any order.
    pub fn push(&mut self, position: Position, policy: impl Iterator<Item = (Move, f32)>, target: Evaluation) {
        let mut roots: Vec<_> = policy.map(|(legal, share)| (legal, (share.sqrt() * 255.0 + 0.5) as u8)).collect();
        roots.sort_unstable_by_key(|root| root.0);
        self.policies.extend(roots.iter().map(|root| root.1));
        self.end_row(position, [0, 0]);
        self.set_value(self.len() - 1, target);
    }

    /// Completes the row whose policy was just added.
    fn end_row(&mut self, position: Position, [value, draw]: [i16; 2]) {
        let policy_end = self.policies.len() as u32;
        self.rows.push(Row { position, value, draw, policy_end, generation: 0, note: None });
    }

    /// The note of each row.
    pub fn notes_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Option<Note>> {
        self.rows.iter_mut().map(|row| &mut row.note)
    }

    /// The same rows, as those of this generation.
    #[must_use]
    pub fn of_generation(mut self, generation: u32) -> Self {
        self.rows.iter_mut().for_each(|row| row.generation = generation);
        self
    }

    /// Replaces the value target of a row.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn set_value(&mut self, row: usize, target: Evaluation) {
        self.rows[row].value = (target.value * VALUE_UNIT) as i16;
        self.rows[row].draw = (target.draw * VALUE_UNIT) as i16;
    }

    /// The rows of all `parts`, in order.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().flat_map(Self::samples).collect()
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn sample(&self, row: usize) -> Sample<'_> {
        let Row { position, value, draw, generation, note, .. } = self.rows[row];
        let target = Evaluation { value: f32::from(value) / VALUE_UNIT, draw: f32::from(draw) / VALUE_UNIT };
        Sample { position, chances: target.chances(), policy: self.policy(row), generation, note }
    }

    /// All rows, in order.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample<'_>> {
        (0..self.len()).map(|row| self.sample(row))
    }

    #[inline]
    fn policy(&self, row: usize) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.rows[before].policy_end);
        &self.policies[start as usize..self.rows[row].policy_end as usize]
    }

    /// Appends each row's position, value, chance of a draw, number of moves and policy, in little-endian order.
    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        for (index, row) in self.rows.iter().enumerate() {
            let policy = self.policy(index);
            bytes.extend_from_slice(&row.position.to_bytes());
            bytes.extend_from_slice(&row.value.to_le_bytes());
            bytes.extend_from_slice(&row.draw.to_le_bytes());
            bytes.extend_from_slice(&(policy.len() as u32).to_le_bytes());
            bytes.extend_from_slice(policy);
        }
    }

    /// Reads what [`write_bytes`](Self::write_bytes) wrote.
    ///
    /// # Errors
    /// If a row is cut short, or does not fit the rules. The message reads on from the name of their file.
    pub fn from_bytes(mut bytes: &[u8], rules: &Rules) -> Result<Self, String> {
        let mut rows = Self::default();
        let mut moves = Vec::new();
        while !bytes.is_empty() {
            let rest = rows.read_row(bytes, rules, &mut moves);
            bytes = rest.ok_or_else(|| format!("has a bad row {} for {}", rows.len() + 1, rules.name()))?;
        }
        rows.rows.shrink_to_fit();
        rows.policies.shrink_to_fit();
        Ok(rows)
    }

    fn read_row<'a>(&mut self, bytes: &'a [u8], rules: &Rules, moves: &mut Vec<Move>) -> Option<&'a [u8]> {
        let (position, rest) = bytes.split_first_chunk()?;
        let (&value, rest) = rest.split_first_chunk()?;
        let (&draw, rest) = rest.split_first_chunk()?;
        let (&count, rest) = rest.split_first_chunk()?;
        let (policy, rest) = rest.split_at_checked(u32::from_le_bytes(count) as usize)?;
        let position = rules.position_from_bytes(position)?;
        moves.clear();
        rules.append_moves(&position, moves);
        if moves.len() != policy.len() || policy.is_empty() {
            return None;
        }
        self.policies.extend_from_slice(policy);
        u32::try_from(self.policies.len()).ok()?;
        self.end_row(position, [value, draw].map(i16::from_le_bytes));
        Some(rest)
    }
}

impl<'a> FromIterator<Sample<'a>> for Rows {
    fn from_iter<I: IntoIterator<Item = Sample<'a>>>(samples: I) -> Self {
        let mut all = Self::default();
        for Sample { position, chances: [win, draw, loss], policy, generation, note } in samples {
            all.policies.extend_from_slice(policy);
            let [value, draw] = [win - loss, draw].map(|target| (target * VALUE_UNIT).round() as i16);
            all.rows.push(Row { position, value, draw, policy_end: all.policies.len() as u32, generation, note });
        }
        all.rows.shrink_to_fit();
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_gives_back_its_targets_in_the_order_of_the_sorted_moves() {
        let rules = Rules::named("english").unwrap();
        let mut moves = rules.legal_moves(&rules.start());
        moves.sort();
        let shares = [0.5, 0.25, 0.15, 0.06, 0.03, 0.01, 0.0];
        let mut rows = Rows::default();
        rows.push(rules.start(), moves.iter().copied().zip(shares).rev(), Evaluation { value: 0.5, draw: 0.3 });
        let mut bytes = Vec::new();
        Rows::concat([&rows, &rows]).write_bytes(&mut bytes);

        let read = Rows::from_bytes(&bytes, &rules).unwrap();
        let found: Vec<f32> = read.sample(1).probabilities().chain(read.sample(1).chances).collect();
        assert_eq!(found.len(), 10);
        assert!(found.iter().zip(shares.iter().chain(&[0.6, 0.3, 0.1])).all(|(a, b)| (a - b).abs() < 0.003));
        assert_eq!(Rows::from_bytes(&bytes[..bytes.len() - 1], &rules), Err("has a bad row 2 for english".into()));
    }
}
