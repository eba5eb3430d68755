//! Gumbel root selection with sequential halving (Danihelka et al. 2022, "Policy improvement by planning with Gumbel").

use damzero_env::Random;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::softmax::best_index;
use crate::tree::Tree;
use crate::{Branch, Proof, softmax};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GumbelSettings {
    /// Moves sampled for sequential halving. The paper uses 16.
    pub considered: u32,
    /// Added to the highest visit count in the weight of values against logits. The paper uses 50.
    pub visit_offset: f32,
    /// Multiplies that weight. The paper uses 0.1 on rescaled values.
    pub value_scale: f32,
    /// Whether a node's values are stretched to [0, 1], which in a drawish game turns noise into a sharp target.
    pub rescale_values: bool,
    /// Multiplies the Gumbel noise. The paper uses 1; less plays nearer to the best move.
    pub noise: f32,
}

impl Default for GumbelSettings {
    fn default() -> Self {
        Self { considered: 8, visit_offset: 50.0, value_scale: 0.5, rescale_values: false, noise: 1.0 }
    }
}

#[derive(Default)]
pub(super) struct Gumbel {
    logits: Vec<f32>,
    noise: Vec<f32>,
    /// This search's visits; a reused subtree brings others.
    visits: Vec<u32>,
    /// For each simulation, the visit count that a move needs to be chosen.
    schedule: Vec<u32>,
    bonus: Vec<f32>,
}

impl Gumbel {
    pub(super) fn start(&mut self, settings: &GumbelSettings, tree: &Tree, simulations: u32, random: &mut Random) {
        let count = tree.choices().len();
        self.logits.clear();
        self.logits.extend(tree.choices().map(|choice| choice.prior.max(f32::MIN_POSITIVE).ln()));
        self.noise.clear();
        self.noise.extend((0..count).map(|_| -settings.noise * (-random.random::<f32>().max(1e-9).ln()).ln()));
        self.visits.clear();
        self.visits.resize(count, 0);
        write_schedule(count.min(settings.considered as usize), simulations as usize, &mut self.schedule);
    }

    /// The move for simulation number `simulation`.
    pub(super) fn next(&mut self, settings: &GumbelSettings, tree: &Tree, simulation: usize) -> usize {
        // The moves of a round are ranked when it starts.
        if simulation == 0 || self.schedule[simulation] != self.schedule[simulation - 1] {
            write_bonus(settings, tree.estimate(), tree.choices(), &mut self.bonus);
        }
        let chosen = self.best_with_visits(self.schedule[simulation]);
        self.visits[chosen] += 1;
        chosen
    }

    pub(super) fn finish(&mut self, settings: &GumbelSettings, tree: &Tree, policy: &mut Vec<f32>) -> usize {
        write_bonus(settings, tree.estimate(), tree.choices(), &mut self.bonus);
        for (bonus, choice) in self.bonus.iter_mut().zip(tree.choices()) {
            if let Some(Proof::Loss(_)) = choice.proof {
                *bonus = -1e9;
            }
        }
        policy.extend(self.logits.iter().zip(&self.bonus).map(|(logit, bonus)| logit + bonus));
        softmax(policy, 1.0);
        let open_visits = self.visits.iter().zip(&self.bonus).filter(|(_, bonus)| **bonus > -1e9);
        self.best_with_visits(open_visits.map(|(&visits, _)| visits).max().unwrap_or(0))
    }

    fn best_with_visits(&self, wanted: u32) -> usize {
        let score = |index: usize| self.noise[index] + self.logits[index] + self.bonus[index];
        best_index(
            self.visits
                .iter()
                .enumerate()
                .map(|(index, &visits)| if visits == wanted { score(index) } else { f32::MIN }),
        )
    }
}

/// Sequential halving over `considered` moves (the paper's section 3.4).
fn write_schedule(considered: usize, simulations: usize, schedule: &mut Vec<u32>) {
    let phases = considered.next_power_of_two().ilog2().max(1) as usize;
    let mut left = considered;
    let mut round = 0;
    schedule.clear();
    while schedule.len() < simulations {
        for _ in 0..(simulations / (phases * left)).max(1) {
            schedule.extend(std::iter::repeat_n(round, left));
            round += 1;
        }
        left = (left / 2).max(2).min(considered);
    }
    schedule.truncate(simulations);
}

/// The paper's σ of each move's completed value: an unvisited move counts as a mix of the estimate and its siblings.
fn write_bonus(
    settings: &GumbelSettings,
    estimate: f32,
    choices: impl Iterator<Item = Branch> + Clone,
    bonus: &mut Vec<f32>,
) {
    let mut total = 0.0;
    let mut most = 0;
    let mut mass = 0.0;
    let mut weighted = 0.0;
    for (choice, forecast) in choices.clone().filter_map(|choice| Some((choice, choice.forecast?))) {
        let prior = choice.prior.max(1e-30);
        total += choice.visits as f32;
        most = most.max(choice.visits);
        mass += prior;
        weighted += prior * forecast.value;
    }
    let mixed = if most == 0 { estimate } else { (estimate + total * weighted / mass) / (1.0 + total) };
    bonus.clear();
    bonus.extend(choices.map(|choice| choice.forecast.map_or(mixed, |forecast| forecast.value)));
    let mut lowest = 0.0;
    let mut scale = (settings.visit_offset + most as f32) * settings.value_scale;
    if settings.rescale_values {
        lowest = bonus.iter().copied().fold(mixed, f32::min);
        scale /= (bonus.iter().copied().fold(mixed, f32::max) - lowest).max(1e-8);
    }
    bonus.iter_mut().for_each(|value| *value = (*value - lowest) * scale);
}

#[cfg(test)]
mod tests {
    use damzero_env::Rules;

    use super::*;
    use crate::Evaluation;

    fn schedule(considered: usize, simulations: usize) -> String {
        let mut schedule = Vec::new();
        write_schedule(considered, simulations, &mut schedule);
        schedule.iter().map(u32::to_string).collect()
    }

    #[test]
    fn schedules_match_mctx() {
        assert_eq!(schedule(8, 24), "000000001111222233445566");
        assert_eq!(schedule(7, 24), "000000011122233445566778");
        assert_eq!(schedule(1, 5), "01234");
    }

    fn improved(moves: &[(f32, u32, f32)], estimate: f32, rescale_values: bool) -> (Vec<f32>, Vec<f32>) {
        let rules = Rules::named("english").unwrap();
        let played = rules.legal_moves(&rules.start())[0];
        let choices = moves.iter().map(|&(prior, visits, value)| Branch {
            played,
            prior,
            visits,
            forecast: (visits > 0).then_some(Evaluation { value, draw: 0.0 }),
            proof: None,
        });
        let mut bonus = Vec::new();
        write_bonus(
            &GumbelSettings { value_scale: 0.1, rescale_values, ..Default::default() },
            estimate,
            choices,
            &mut bonus,
        );
        let mut policy: Vec<f32> = moves.iter().zip(&bonus).map(|(choice, bonus)| choice.0.ln() + bonus).collect();
        softmax(&mut policy, 1.0);
        (bonus, policy)
    }

    fn assert_near(found: &[f32], expected: &[f32]) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-4), "{found:?} is not {expected:?}");
    }

    #[test]
    fn completed_values_give_the_published_policy() {
        let (bonus, policy) = improved(&[(0.5, 3, 0.1), (0.3, 1, 0.4), (0.2, 0, 0.0)], 0.2, true);
        assert_near(&bonus, &[0.0, 5.3, 1.9433]);
        assert_near(&policy, &[0.0081, 0.9694, 0.0225]);
    }

    #[test]
    fn rescaling_sharpens_noise() {
        let moves = [(0.5, 8, 0.0), (0.5, 8, 0.002)];
        assert_near(&improved(&moves, 0.0, true).1, &[0.0030, 0.9970]);
        assert_near(&improved(&moves, 0.0, false).1, &[0.4971, 0.5029]);
    }
}
