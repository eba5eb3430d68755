mod cores;
mod rates;

pub use self::cores::{Measurement, Scaling, bench_cores};
pub use self::rates::{Rates, bench};
