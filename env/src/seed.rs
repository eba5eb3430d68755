use rand::{Rng, SeedableRng};

/// The generator behind all randomness. It is a named algorithm, so a library update cannot change a stream.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// An independent stream for each list of numbers, such as `[seed, generation, game]`.
pub fn seeded(parts: &[u64]) -> Random {
    parts.iter().fold(Random::seed_from_u64(0), |mut stream, part| Random::seed_from_u64(stream.next_u64() ^ part))
}
