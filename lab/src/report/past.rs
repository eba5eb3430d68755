//! The curves of the runs that a branch comes from.

use damzero_train::{Metrics, Run, StrengthPoint, strength_curve};

/// Its ancestors' generations, oldest first, with CPU time that runs on from each run to the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    pub(super) lines: Vec<Metrics>,
    /// Only from runs whose rating games have the branch's search.
    pub(super) strength: Vec<StrengthPoint>,
}

impl Past {
    pub(super) fn of(run: &Run) -> Self {
        let ancestors: Vec<Run> = std::iter::successors(run.ancestor(), Run::ancestor).collect();
        let mut past = Self::default();
        for ancestor in ancestors.iter().rev() {
            let start_s = past.cpu_s();
            let mut lines = ancestor.metrics().unwrap_or_default().0;
            lines.iter_mut().for_each(|line| line.totals.cpu_s += start_s);
            if ancestor.config().rating.simulations == run.config().rating.simulations {
                past.strength.extend(strength_curve(&lines, &ancestor.inherited_results()));
            }
            past.lines.extend(lines);
        }
        past
    }

    /// Where the branch's own curves begin.
    pub(super) fn cpu_s(&self) -> f64 {
        self.lines.last().map_or(0.0, |line| line.totals.cpu_s)
    }
}
