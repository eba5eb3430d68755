//! Holding whatever plays or learns in place of `forward` on the CPU to that: the integer kernel, or a GPU.

use burn::tensor::activation::softmax;
use damzero_env::{Move, Position, Rules, seeded};
use damzero_search::Request;
use rand::RngExt;

use crate::weights::Checked;
use crate::{Architecture, Array, Batch, Device, Model, ModelError, Network, NetworkKind, Weights};

/// The largest difference that rounding explains, as a share of the largest number. Half precision needs most of it.
const TOLERANCE: f32 = 0.02;
/// Enough for random games to reach every value head.
const KERNEL_POSITIONS: usize = 500;

/// A network in which every weight matters, and positions from random games.
struct Probe<'a> {
    rules: &'a Rules,
    architecture: &'a Architecture,
    weights: Weights,
    positions: Vec<(Position, Vec<Move>)>,
}

impl<'a> Probe<'a> {
    fn new(rules: &'a Rules, architecture: &'a Architecture, count: usize) -> Self {
        let random = &mut seeded(&[]);
        let mut weights = architecture.initial_weights(rules.board(), random);
        for Array { shape, values } in weights.values_mut() {
            // The noise must show in the answers without swelling them, so a layer with many inputs gets less.
            let is_table = values.iter().all(|&value| value == 0.0);
            let fan = (values.len() / shape[0]).max(if is_table { 0 } else { shape[0] });
            let bound = (fan as f32).sqrt().recip().min(0.15);
            values.iter_mut().for_each(|value| *value += random.random_range(-bound..bound));
        }
        let (mut position, mut positions) = (rules.start(), Vec::new());
        // An odd stride takes positions of both sides.
        for ply in 0..7 * count {
            let moves = rules.legal_moves(&position);
            let next = match moves.len() {
                0 => rules.start(),
                choices => position.after(moves[random.random_range(0..choices)]),
            };
            if ply % 7 == 0 {
                positions.push((position, moves));
            }
            position = next;
        }
        Self { rules, architecture, weights, positions }
    }

    fn checked(&self) -> Checked<'_> {
        Checked { board: self.rules.board(), architecture: self.architecture, weights: &self.weights }
    }

    fn batch(&self, model: &Model) -> Batch {
        let mut batch = model.batch();
        self.positions.iter().for_each(|(position, moves)| batch.push(position, moves));
        batch
    }

    /// The chances and the logits that `forward` gives on the CPU.
    fn expected(&self) -> [Vec<f32>; 2] {
        let model = Model::for_play(self.checked(), &Device::default());
        let batch = self.batch(&model);
        let output = model.forward(&batch);
        let padded = Device::download(output.policy);
        let rows = padded.chunks_exact(batch.columns()).zip(&self.positions);
        let logits = rows.flat_map(|(row, (_, moves))| &row[..moves.len()]).copied().collect();
        [Device::download(softmax(output.value, 1)), logits]
    }

    /// The same numbers as a search gets them, from a full batch, since a GPU has other kernels for other sizes.
    fn played(&self, network: &mut Network) -> [Vec<f32>; 2] {
        let count = self.positions.len();
        let filled = self.positions.iter().cycle().take(count.max(network.batch_size() as usize));
        let mut logits: Vec<_> = filled.clone().map(|(_, moves)| vec![0.0; moves.len()]).collect();
        let mut requests: Vec<_> =
            filled.zip(&mut logits).map(|((position, moves), logits)| Request { position, moves, logits }).collect();
        let chances = network.evaluate_batch(&mut requests).into_iter().take(count).flat_map(|it| it.chances());
        [chances.collect(), logits[..count].concat()]
    }

    /// The gradient of a sum over all the answers, for one parameter after another.
    fn gradients(&self, device: &Device) -> Vec<f32> {
        let model = Model::new(self.architecture, self.rules.board(), device);
        let matrices = model.matrices(&self.weights, device);
        let leaves: Vec<_> = matrices.into_iter().map(|matrix| matrix.autodiff().require_grad()).collect();
        let output = model.with_parameters(&leaves).forward(&self.batch(&model));
        let gradients = (softmax(output.policy, 1).square().sum() + output.value.square().sum()).backward();
        leaves.iter().filter_map(|leaf| leaf.grad(&gradients)).flat_map(Device::download).collect()
    }
}

/// The largest difference within any pair of lists, as a share of the largest number that the list should have.
fn distance(expected: &[Vec<f32>], found: &[Vec<f32>]) -> f32 {
    // Unlike `f32::max`, this order lets no NaN pass.
    let largest = |values: &mut dyn Iterator<Item = f32>| values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0);
    largest(&mut expected.iter().zip(found).map(|(expected, found)| {
        let scale = largest(&mut expected.iter().copied()).max(f32::MIN_POSITIVE);
        largest(&mut expected.iter().zip(found).map(|(expected, found)| expected - found)) / scale
    }))
}

fn within_tolerance(distance: f32, problem: impl FnOnce() -> String) -> Result<(), ModelError> {
    if distance <= TOLERANCE { Ok(()) } else { Err(ModelError::Unavailable(problem())) }
}

fn wrong_device(device: &Device, what: &str, distance: f32) -> String {
    let remedy = if device.precision() == burn::tensor::DType::F16 { "leave out :f16" } else { "update its driver" };
    format!("{device} gives {what} that are {:.1}% from the CPU's: {remedy}, or use the device cpu", 100.0 * distance)
}

/// Compares a small ResNet's answers and gradients on a GPU with the CPU's.
pub(crate) fn check_device(device: &Device) -> Result<(), ModelError> {
    let rules = Rules::named("english").expect("it is a named rule set");
    Architecture { width: 16, blocks: 1, ..Architecture::of_kind(NetworkKind::Resnet) }.check_on(&rules, device)
}

impl Architecture {
    /// Checks that the network which learns and plays with `device` is the one that `forward` states.
    ///
    /// # Errors
    /// If the integer kernel has not followed a change of the Module, or a GPU gives wrong numbers.
    pub fn check_on(&self, rules: &Rules, device: &Device) -> Result<(), ModelError> {
        if self.is_python() {
            return Ok(());
        }
        self.check_play(rules, device)?;
        if device.is_cpu() {
            return Ok(());
        }
        let probe = Probe::new(rules, self, 16);
        let distance = distance(&[probe.gradients(&Device::default())], &[device.guard(|| probe.gradients(device))?]);
        within_tolerance(distance, || wrong_device(device, "gradients", distance))
    }

    fn check_play(&self, rules: &Rules, device: &Device) -> Result<(), ModelError> {
        if !self.has_kernel() && device.is_cpu() {
            return Ok(());
        }
        let stale_kernel = |problem: String| {
            let remedy = "change models/src/export/kernel to match, or make the changed network a kind of its own";
            format!("the integer kernel does not match the network's `forward` ({problem}): {remedy}")
        };
        let probe = Probe::new(rules, self, if self.has_kernel() { KERNEL_POSITIONS } else { 32 });
        let fits = self.check_weights(rules.board(), &probe.weights);
        fits.map_err(|error| ModelError::Unavailable(stale_kernel(error.to_string())))?;
        let played = probe.played(&mut Network::on(probe.checked(), device)?);
        let distance = device.guard(|| distance(&probe.expected(), &played))?;
        // The wider the layer, the fewer digits the kernel's integers have left for each weight.
        within_tolerance(distance / (self.width as f32 / 1024.0).max(1.0), || match self.has_kernel() {
            true => stale_kernel(format!("their answers are {:.1}% apart", 100.0 * distance)),
            false => wrong_device(device, "answers", distance),
        })
    }
}

#[cfg(test)]
mod tests;
