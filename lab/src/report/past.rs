//! The curves of the runs that a branch comes from.

use damzero_train::{Metrics, Run, StrengthPoint, Totals, strength_curve};

/// Its ancestors' generations, oldest first, with totals that run on from each run to the next.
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
            let mut lines = ancestor.metrics().unwrap_or_default().0;
            lines.iter_mut().for_each(|line| line.totals = past.added_to(line.totals));
            if ancestor.config().rating.simulations == run.config().rating.simulations {
                past.strength.extend(strength_curve(&lines, &ancestor.inherited_results()));
            }
            past.lines.extend(lines);
        }
        past
    }

    /// The work that a chart shows for a generation of the branch with these `own` totals.
    pub(super) fn added_to(&self, own: Totals) -> Totals {
        let Totals { cpu_s, evaluations, games, .. } = self.lines.last().map(|line| line.totals).unwrap_or_default();
        Totals { cpu_s: cpu_s + own.cpu_s, evaluations: evaluations + own.evaluations, games: games + own.games, ..own }
    }
}
