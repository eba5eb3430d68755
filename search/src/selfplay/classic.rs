//! AlphaZero's root: Dirichlet noise, PUCT, and visit counts as the target (Silver et al. 2018).

use damzero_env::Random;
use rand_distr::{Distribution, Gamma};
use serde::{Deserialize, Serialize};

use crate::softmax::{best_index, sample};
use crate::tree::Tree;
use crate::{Proof, softmax};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClassicSettings {
    /// The Dirichlet concentration. The paper uses about 10 over the usual number of moves: 0.3 in chess.
    pub dirichlet_alpha: f32,
    /// The share of each root prior that is noise. The paper uses 0.25.
    pub noise_share: f32,
    /// Moves are drawn in proportion to visits raised to one over this. The paper uses 1.
    pub temperature: f32,
    /// After this many plies the most visited move is played. The paper uses 30.
    pub temperature_plies: u32,
}

impl Default for ClassicSettings {
    fn default() -> Self {
        Self { dirichlet_alpha: 1.0, noise_share: 0.25, temperature: 1.0, temperature_plies: 30 }
    }
}

pub(super) fn add_noise(settings: &ClassicSettings, tree: &mut Tree, random: &mut Random) {
    let Ok(gamma) = Gamma::new(settings.dirichlet_alpha, 1.0) else { return };
    let mut priors: Vec<f32> = tree.choices().map(|_| gamma.sample(random).max(1e-30)).collect();
    let sum: f32 = priors.iter().sum();
    for (noise, choice) in priors.iter_mut().zip(tree.choices()) {
        *noise = choice.prior + settings.noise_share * (*noise / sum - choice.prior);
    }
    tree.set_priors(&priors);
}

pub(super) fn finish(settings: &ClassicSettings, tree: &Tree, random: &mut Random, policy: &mut Vec<f32>) -> usize {
    // A trace of the prior breaks ties, and decides if only proven losses were visited.
    policy.extend(tree.choices().map(|choice| match choice.proof {
        Some(Proof::Loss(_)) => -1e9,
        _ => (choice.visits as f32 + 1e-3 * choice.prior).ln(),
    }));
    let mut weights = policy.clone();
    softmax(policy, 1.0);
    if tree.game.moves().len() >= settings.temperature_plies as usize {
        return best_index(weights.into_iter());
    }
    softmax(&mut weights, settings.temperature);
    sample(&weights, random)
}
