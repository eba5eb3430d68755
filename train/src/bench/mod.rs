//! Benchmarks of the training loop.

mod cores;
mod rates;

pub use self::cores::{Measurement, Scaling, bench_cores};
pub use self::rates::{Rates, bench};
