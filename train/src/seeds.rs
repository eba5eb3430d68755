//! The independent uses of a run's seed.

use damzero_env::{Random, seeded};

pub(crate) enum Stream {
    Weights,
    SelfPlay { generation: u32, game: u32 },
    Learner { generation: u32 },
    Rating { generation: u32 },
    Endings { generation: u32 },
    Data { epoch: u64 },
    Opponent { generation: u32 },
}

impl Stream {
    pub(crate) fn of(self, seed: u64) -> Random {
        match self {
            Self::Weights => seeded(&[seed, 0]),
            Self::SelfPlay { generation, game } => seeded(&[seed, 1, generation.into(), game.into()]),
            Self::Learner { generation } => seeded(&[seed, 2, generation.into()]),
            Self::Rating { generation } => seeded(&[seed, 3, generation.into()]),
            Self::Endings { generation } => seeded(&[seed, 4, generation.into()]),
            Self::Data { epoch } => seeded(&[seed, 5, epoch]),
            Self::Opponent { generation } => seeded(&[seed, 6, generation.into()]),
        }
    }
}
