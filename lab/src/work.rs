use damzero_train::Totals;
use damzero_train::durations::time_unit;

use crate::charts::Axis;

/// A measure of how far a run has trained, which a chart has on its x axis.
#[derive(Clone, Copy, Debug, Default)]
pub enum Work {
    #[default]
    CpuTime,
    Evaluations,
    Games,
}

impl Work {
    pub const ALL: [Self; 3] = [Self::CpuTime, Self::Evaluations, Self::Games];

    /// As flags and the names of files have it.
    pub fn name(self) -> &'static str {
        ["cpu", "evaluations", "games"][self as usize]
    }

    pub(crate) fn of(self, totals: Totals) -> f64 {
        match self {
            Self::CpuTime => totals.cpu_s,
            Self::Evaluations => totals.evaluations as f64,
            Self::Games => totals.games as f64,
        }
    }

    /// An axis whose unit suits values up to `most`.
    pub(crate) fn axis(self, most: f64, is_logarithmic: bool) -> Axis {
        let count = [(1e6, "millions"), (1e3, "thousands")].into_iter().find(|unit| most >= 3.0 * unit.0);
        let (label, column, (unit, name)) = match self {
            Self::CpuTime => ("CPU time", "cpu_s", time_unit(most)),
            Self::Evaluations => ("Network evaluations", "evaluations", count.unwrap_or((1.0, "count"))),
            Self::Games => ("Self-play games", "games", count.unwrap_or((1.0, "count"))),
        };
        if is_logarithmic {
            Axis::new(format!("{label} ({name}, log scale)"), column).in_units_of(unit).logarithmic()
        } else {
            Axis::new(format!("{label} ({name})"), column).in_units_of(unit).showing(&[0.0])
        }
    }
}
