//! Seeded damage to valid input. The tests of the binary use this too.

use damzero_env::Random;
use rand::RngExt;

/// `usual` rounds, times `DAMZERO_FUZZ` for a longer search.
pub fn rounds(usual: usize) -> std::ops::Range<usize> {
    0..usual * std::env::var("DAMZERO_FUZZ").map_or(1, |factor| factor.parse().unwrap())
}

pub fn pick<T: Clone>(random: &mut Random, items: &[T]) -> T {
    items[random.random_range(0..items.len() as u32) as usize].clone()
}

/// `text` with a few bytes changed, dropped, repeated or added.
pub fn mutate(text: impl AsRef<[u8]>, splices: &[&str], random: &mut Random) -> Vec<u8> {
    let mut bytes = text.as_ref().to_vec();
    for _ in 0..random.random_range(1..6) {
        let start = random.random_range(0..=bytes.len() as u32) as usize;
        let end = bytes.len().min(start + pick(random, &[0, 0, 1, 1, 3, 20]));
        let insert = match random.random_range(0..4) {
            0 => vec![random.random()],
            1 => bytes[start..end].repeat(pick(random, &[0, 2, 9])),
            _ => pick(random, splices).into(),
        };
        bytes.splice(start..end, insert);
    }
    bytes
}
