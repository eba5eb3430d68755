//! Noticing that a call left cores idle, and naming the setting that would fill them.

use crate::{Metrics, Totals};

/// A shorter call says little, and loses little.
const SHORTEST_S: f64 = 10.0;
/// Cores that were busy for less than this share of the time are worth a notice.
const BUSY_ENOUGH: f64 = 0.75;
/// With fewer groups of games than this for each core, the wait for the last one is long.
const GROUPS_PER_CORE: u32 = 8;

/// Where the time of a call's generations went.
#[derive(Default)]
pub(super) struct Usage {
    before: Totals,
    after: Totals,
    /// The time in which the learner went on after the last game.
    learner_wait_s: f64,
    /// The time in which rating games did.
    rating_wait_s: f64,
    /// The time in which the disk held up the next generation.
    disk_wait_s: f64,
}

impl Usage {
    pub(super) fn since(totals: Totals) -> Self {
        Self { before: totals, after: totals, ..Self::default() }
    }

    pub(super) fn add(&mut self, metrics: &Metrics) {
        self.after = metrics.totals;
        let after_games_s = (metrics.generation_s - metrics.selfplay_s).max(0.0);
        self.learner_wait_s += f64::from((after_games_s - metrics.rating_s).max(0.0));
        self.rating_wait_s += f64::from(after_games_s.min(metrics.rating_s));
        self.disk_wait_s += f64::from((metrics.save_s - metrics.generation_s).max(0.0));
    }

    /// A generation now has this many `groups` of games, of which a thread plays one at a time.
    pub(super) fn advice(&self, cores: usize, groups: u32) -> Option<String> {
        let elapsed_s = self.after.elapsed_s - self.before.elapsed_s;
        let busy = (self.after.cpu_s - self.before.cpu_s) / elapsed_s;
        if elapsed_s < SHORTEST_S || cores == 1 || busy >= BUSY_ENOUGH * cores as f64 {
            return None;
        }
        let is_long = |wait_s: f64| wait_s > 0.1 * elapsed_s;
        let cause = if is_long(self.learner_wait_s) {
            "They waited for the learner. In a new run, raise learner.batch_size or lower learner.reuse"
        } else if is_long(self.disk_wait_s) {
            "They waited for the disk. In a new run, raise selfplay.games"
        } else if is_long(self.rating_wait_s) {
            "They waited for rating games. In a new run, lower rating.share"
        } else if groups < GROUPS_PER_CORE * cores as u32 {
            "They waited for each generation's last game. In a new run, raise selfplay.games"
        } else {
            "The run had work for them, so other programs probably held them"
        };
        Some(format!("only {busy:.1} of {cores} cores were busy. {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_names_what_the_cores_waited_for() {
        let advice = |elapsed_s: f64, busy: f64, [selfplay_s, learner_s, rating_s, save_s]: [f32; 4], groups| {
            let mut usage = Usage::since(Totals { elapsed_s: 500.0, cpu_s: 500.0, ..Totals::default() });
            let totals = Totals { elapsed_s: 500.0 + elapsed_s, cpu_s: 500.0 + busy * elapsed_s, ..Totals::default() };
            let generation_s = selfplay_s.max(learner_s + rating_s);
            usage.add(&Metrics { totals, selfplay_s, learner_s, rating_s, save_s, generation_s, ..Metrics::default() });
            usage.advice(16, groups).unwrap_or_default()
        };
        assert_eq!(advice(60.0, 14.0, [60.0, 20.0, 0.0, 1.0], 500), "");
        assert_eq!(advice(5.0, 2.0, [1.0, 5.0, 0.0, 1.0], 500), "");
        let waited = advice(60.0, 5.0, [15.0, 60.0, 0.0, 1.0], 500);
        assert!(waited.starts_with("only 5.0 of 16 cores") && waited.contains("learner.batch_size"), "{waited}");
        assert!(advice(60.0, 5.0, [20.0, 10.0, 0.0, 60.0], 500).contains("the disk"));
        assert!(advice(60.0, 5.0, [20.0, 10.0, 50.0, 1.0], 500).contains("rating.share"));
        assert!(advice(60.0, 5.0, [60.0, 10.0, 0.0, 1.0], 20).contains("last game"));
        assert!(advice(60.0, 5.0, [60.0, 10.0, 0.0, 1.0], 500).contains("other programs"));
    }
}
