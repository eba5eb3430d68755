//! Training rows: one shard for each generation of self-play, and the window of the newest.

use std::collections::VecDeque;
use std::sync::Arc;

use damzero_env::{Move, Position, Random, Rules};
use damzero_models::Sample;
use damzero_search::{Decision, Evaluation};
use rand::RngExt;

const MAGIC: &[u8; 8] = b"damzrows";
const VERSION: u32 = 1;
const UNIT: f32 = i16::MAX as f32;
/// About 10 MB. Memory that is given back costs page faults when it is used again.
const ROWS_WORTH_RELEASING: u64 = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Row {
    position: Position,
    value: i16,
    draw: i16,
    /// Its policy runs from the end of the row before's.
    policy_end: u32,
}

/// Positions with their targets, in game order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Shard {
    rows: Vec<Row>,
    /// In the form of [`Sample::policy`].
    policies: Vec<u8>,
}

impl Shard {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Adds a row whose value target is still to be set. `order` is working memory.
    pub(crate) fn push(&mut self, position: Position, decision: &Decision<'_>, order: &mut Vec<u32>) {
        order.clear();
        order.extend(0..decision.moves.len() as u32);
        order.sort_unstable_by_key(|&index| decision.moves[index as usize]);
        self.policies.extend(order.iter().map(|&index| (decision.policy[index as usize].sqrt() * 255.0 + 0.5) as u8));
        self.rows.push(Row { position, value: 0, draw: 0, policy_end: self.policies.len() as u32 });
    }

    pub(crate) fn set_target(&mut self, row: usize, target: Evaluation) {
        (self.rows[row].value, self.rows[row].draw) = ((target.value * UNIT) as i16, (target.draw * UNIT) as i16);
    }

    pub(crate) fn concat<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut whole = Self {
            rows: Vec::with_capacity(parts.clone().map(Self::len).sum()),
            policies: Vec::with_capacity(parts.clone().map(|part| part.policies.len()).sum()),
        };
        for part in parts {
            let offset = whole.policies.len() as u32;
            whole.rows.extend(part.rows.iter().map(|&row| Row { policy_end: row.policy_end + offset, ..row }));
            whole.policies.extend_from_slice(&part.policies);
        }
        whole
    }

    pub(crate) fn sample(&self, index: usize) -> Sample<'_> {
        let Row { position, value, draw, .. } = self.rows[index];
        let chances = Evaluation { value: f32::from(value) / UNIT, draw: f32::from(draw) / UNIT }.chances();
        Sample { position, chances, policy: self.policy(index) }
    }

    fn policy(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.rows[before].policy_end);
        &self.policies[start as usize..self.rows[index].policy_end as usize]
    }

    /// The file's bytes, which end with their CRC-32C.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(16 + self.rows.len() * 39 + self.policies.len());
        bytes.extend(MAGIC.iter().chain(&VERSION.to_le_bytes()));
        for (index, row) in self.rows.iter().enumerate() {
            let policy = self.policy(index);
            let count = (policy.len() as u32).to_le_bytes();
            for part in
                [&row.position.to_bytes()[..], &row.value.to_le_bytes(), &row.draw.to_le_bytes(), &count, policy]
            {
                bytes.extend_from_slice(part);
            }
        }
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        bytes
    }

    /// The checksum at the end of a file's bytes.
    pub(crate) fn checksum(bytes: &[u8]) -> u32 {
        bytes.last_chunk().map_or(0, |&last| u32::from_le_bytes(last))
    }

    /// Errors read on from the file's name.
    pub(crate) fn from_bytes(bytes: &[u8], rules: &Rules) -> Result<Self, String> {
        let body = &bytes[..bytes.len().saturating_sub(4)];
        let parts = body.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
        let Some((&version, mut rest)) = parts.filter(|_| crc32c::crc32c(body) == Self::checksum(bytes)) else {
            return Err("is damaged: its checksum does not match".into());
        };
        if u32::from_le_bytes(version) != VERSION {
            return Err(format!("has format version {}: upgrade damzero", u32::from_le_bytes(version)));
        }
        let (mut shard, mut moves) = (Self::default(), Vec::new());
        while !rest.is_empty() {
            rest = shard
                .read_row(rest, rules, &mut moves)
                .ok_or_else(|| format!("has a bad row {} for {}", shard.len() + 1, rules.name()))?;
        }
        shard.rows.shrink_to_fit();
        shard.policies.shrink_to_fit();
        Ok(shard)
    }

    fn read_row<'a>(&mut self, bytes: &'a [u8], rules: &Rules, moves: &mut Vec<Move>) -> Option<&'a [u8]> {
        let (position, rest) = bytes.split_first_chunk()?;
        let (&[v0, v1, d0, d1, c0, c1, c2, c3], rest) = rest.split_first_chunk()?;
        let (policy, rest) = rest.split_at_checked(u32::from_le_bytes([c0, c1, c2, c3]) as usize)?;
        let (position, value, draw) =
            (rules.position_from_bytes(position)?, i16::from_le_bytes([v0, v1]), i16::from_le_bytes([d0, d1]));
        moves.clear();
        rules.append_moves(&position, moves);
        if moves.len() != policy.len() || policy.is_empty() {
            return None;
        }
        self.policies.extend_from_slice(policy);
        self.rows.push(Row { position, value, draw, policy_end: self.policies.len().try_into().ok()? });
        Some(rest)
    }
}

/// The newest rows, as whole shards of which the oldest may count only in part.
#[derive(Default)]
pub(crate) struct Window {
    shards: VecDeque<Arc<Shard>>,
    /// The rows of all shards up to and including each.
    ends: Vec<u64>,
    len: u64,
    /// Rows dropped since memory was last given back.
    dropped: u64,
}

impl Window {
    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn shard_count(&self) -> usize {
        self.shards.len()
    }

    pub(crate) fn newest(&self) -> Option<&Shard> {
        self.shards.back().map(Arc::as_ref)
    }

    /// Adds the newest shard, and drops those that `wanted` rows no longer reach. All of the newest counts, up to
    /// `most` rows.
    pub(crate) fn push(&mut self, shard: Arc<Shard>, wanted: u64, most: u64) {
        let wanted = wanted.max(shard.len() as u64).min(most);
        self.shards.push_back(shard);
        let mut held: u64 = self.shards.iter().map(|shard| shard.len() as u64).sum();
        while self.shards.len() > 1 && held - self.shards[0].len() as u64 >= wanted {
            let rows = self.shards.pop_front().map_or(0, |oldest| oldest.len() as u64);
            (held, self.dropped) = (held - rows, self.dropped + rows);
        }
        if self.dropped >= ROWS_WORTH_RELEASING {
            self.dropped = 0;
            crate::heap::release_unused();
        }
        let running_total = |total: &mut u64, shard: &Arc<Shard>| {
            *total += shard.len() as u64;
            Some(*total)
        };
        self.ends = self.shards.iter().scan(0, running_total).collect();
        self.len = held.min(wanted);
    }

    /// Uniform draws, with replacement, from a window that is not empty.
    pub(crate) fn draw(&self, count: usize, random: &mut Random) -> Vec<Sample<'_>> {
        let held = self.ends.last().copied().unwrap_or(0);
        let locate = |_| {
            let row = random.random_range(held - self.len..held);
            let shard = self.ends.partition_point(|&end| end <= row);
            (&self.shards[shard], self.shards[shard].len() - (self.ends[shard] - row) as usize)
        };
        // Locating first leaves a short loop whose cache misses overlap.
        let places: Vec<_> = (0..count).map(locate).collect();
        places.into_iter().map(|(shard, row)| shard.sample(row)).collect()
    }
}

#[cfg(test)]
mod tests {
    use damzero_env::seeded;

    use super::*;

    fn shard(rows: u32, value: i16) -> Shard {
        let position = Rules::named("canadian").unwrap().start();
        let row = |index| Row { position, value, draw: 7, policy_end: 11 * (index + 1) };
        Shard { rows: (0..rows).map(row).collect(), policies: vec![value as u8; 11 * rows as usize] }
    }

    #[test]
    fn a_file_reads_back_and_any_damage_is_found() {
        let (rules, shard) = (Rules::named("canadian").unwrap(), shard(3, -5));
        let bytes = shard.to_bytes();
        assert_eq!(Shard::from_bytes(&bytes, &rules), Ok(shard));
        assert!(Shard::from_bytes(&bytes, &Rules::named("english").unwrap()).is_err());
        for at in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[at] ^= 4;
            assert!(Shard::from_bytes(&flipped, &rules).is_err() && Shard::from_bytes(&bytes[..at], &rules).is_err());
        }
    }

    #[test]
    fn the_window_draws_evenly_from_the_newest_rows() {
        let mut window = Window::default();
        (1..=4).for_each(|number| window.push(Arc::new(shard(100, number)), 250, 1000));
        let mut counts = [0i32; 5];
        window.draw(10_000, &mut seeded(&[1])).iter().for_each(|sample| counts[sample.policy[0] as usize] += 1);
        assert_eq!((window.len(), window.shard_count(), counts[1]), (250, 3, 0));
        assert!(counts[2..].iter().zip([2000, 4000, 4000]).all(|(found, due)| (found - due).abs() < 200), "{counts:?}");
        window.push(Arc::new(shard(100, 1)), 10, 1000);
        assert_eq!(window.len(), 100);
        window.push(Arc::new(shard(100, 2)), 250, 30);
        assert_eq!((window.len(), window.shard_count()), (30, 1));
    }
}
