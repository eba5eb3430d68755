//! What the learner must do for every network.

use burn::optim::{LionConfig, SgdConfig};
use damzero_env::{Position, seeded};
use damzero_models::{Bot, NetworkKind, Origin, Weights};
use rand::RngExt;

use super::*;

const KINDS: [NetworkKind; 3] = [NetworkKind::Sparse, NetworkKind::Resnet, NetworkKind::Transformer];
const RATE: f32 = 0.003;

/// A network whose every weight matters, and rows from random games.
struct Case {
    rules: Rules,
    config: Config,
    weights: Weights,
    rows: Vec<(Position, Vec<u8>)>,
}

impl Case {
    fn new(kind: NetworkKind) -> Self {
        let (rules, random) = (Rules::named("english").unwrap(), &mut seeded(&[1]));
        let mut config = Config::default();
        let is_sparse = kind == NetworkKind::Sparse;
        if !is_sparse {
            config.network = Architecture::of_kind(kind);
            (config.network.width, config.network.blocks) = (16, 1);
        }
        let mut weights = config.network.initial_weights(rules.board(), random);
        for value in weights.values_mut().flat_map(|array| &mut array.values) {
            *value += random.random_range(-0.05..0.05);
        }
        let (mut position, mut rows) = (rules.start(), Vec::new());
        while rows.len() < if is_sparse { 600 } else { 24 } {
            let moves = rules.legal_moves(&position);
            if moves.is_empty() {
                position = rules.start();
                continue;
            }
            rows.push((position, moves.iter().map(|_| random.random_range(1..=255)).collect()));
            position = position.after(moves[random.random_range(0..moves.len())]);
        }
        Self { rules, config, weights, rows }
    }

    fn samples(&self) -> Vec<Sample<'_>> {
        let chances = |position: &Position| [[0.7, 0.2, 0.1], [0.0, 0.4, 0.6]][position.key() as usize % 2];
        self.rows
            .iter()
            .map(|(position, policy)| Sample {
                position: *position,
                chances: chances(position),
                policy,
                generation: 0,
                note: None,
            })
            .collect()
    }

    fn learner(&self) -> Learner {
        self.resume(&LearnerState::of(self.weights.clone()), optimiser(&self.config.learner)).unwrap()
    }

    fn resume(&self, state: &LearnerState, optimiser: Box<dyn DynOptimizer>) -> Result<Learner, ModelError> {
        let settings = (&self.config.network, &self.config.learner);
        Learner::new(&self.rules, settings, optimiser, state, &Device::default())
    }

    /// Takes the same steps with a learner and with one that is resumed after the first.
    fn learn_and_resume(&self, optimiser: impl Fn() -> Box<dyn DynOptimizer>, steps: usize) -> LearnerState {
        let samples = self.samples();
        let mut learner = self.resume(&LearnerState::of(self.weights.clone()), optimiser()).unwrap();
        let before = learner.step(&samples, RATE).unwrap();
        learner.pull_average(0.5).unwrap();
        let mut resumed = self.resume(&learner.state().unwrap(), optimiser()).unwrap();
        for _ in 0..steps {
            assert_eq!(learner.step(&samples, RATE), resumed.step(&samples, RATE));
        }
        assert!(learner.state() == resumed.state());
        let after = learner.losses(&samples).unwrap();
        assert!(after.policy < before.policy - 0.05 && after.value < before.value - 0.05, "{before:?} to {after:?}");
        learner.state().unwrap()
    }
}

#[test]
fn the_loss_is_the_cross_entropy_of_the_answers_that_a_search_gets() {
    for case in KINDS.map(Case::new) {
        let bot =
            Bot::new(&case.rules, &case.config.network, &case.weights, case.config.play, Origin::default()).unwrap();
        let case = Case { weights: bot.weights().clone(), ..case };
        let (samples, mut learner) = (case.samples(), case.learner());
        let expected = Losses::of(bot.network(), &case.rules, &samples);
        for found in [learner.losses(&samples), learner.step(&samples, RATE)] {
            let found = found.unwrap();
            let error = (found.policy - expected.policy).abs() + (found.value - expected.value).abs();
            assert!(error < 1e-3, "{found:?} is not {expected:?}");
        }
    }
}

/// With plain gradient descent, a small step lowers the loss by the rate times the square of the gradient.
#[test]
fn the_shards_add_up_to_the_gradient_of_the_mean_loss() {
    for case in KINDS.map(Case::new) {
        let samples = case.samples().repeat(SHARDS_AT_ONCE);
        let mut learner =
            case.resume(&LearnerState::of(case.weights.clone()), Box::new(SgdConfig::new().build())).unwrap();
        let total = |losses: Losses| losses.policy + case.config.learner.value_weight * losses.value;
        // The sparse network's gradient is so small that a lower rate would drown in rounding.
        let rate = if case.config.network.has_kernel() { 2e-3 } else { 1e-4 };
        let fall = total(learner.step(&samples, rate).unwrap()) - total(learner.losses(&samples).unwrap());
        let mut expected = 0.0;
        for (name, after) in &learner.state().unwrap().weights {
            let squares = after.values.iter().zip(&case.weights[name].values).map(|(new, old)| (new - old).powi(2));
            expected += squares.sum::<f32>() / (rate * learner.model.rate_factor(name));
        }
        assert!((fall / expected - 1.0).abs() < 0.1, "{}: {fall} is not {expected}", case.config.network.kind);
    }
}

#[test]
fn threads_change_no_byte() {
    for case in KINDS.map(Case::new) {
        let [one, many] = [1, 5].map(|threads| {
            let mut learner = case.learner();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| (0..10).for_each(|_| _ = learner.step(&case.samples(), RATE).unwrap()));
            learner.state().unwrap()
        });
        assert!(one == many);
    }
}

#[test]
fn every_network_learns_and_resumes_exactly() {
    for case in KINDS.map(Case::new) {
        case.learn_and_resume(|| optimiser(&case.config.learner), 70);
    }
}

#[test]
fn another_optimiser_does_too_and_the_first_refuses_its_state() {
    let case = Case::new(NetworkKind::Sparse);
    let state = case.learn_and_resume(|| Box::new(LionConfig::new().build()), 20);
    let refusal = case.resume(&state, optimiser(&case.config.learner)).err().unwrap();
    assert!(refusal.to_string().contains("another optimiser"), "{refusal}");
}

#[test]
fn the_moments_of_unused_rows_never_become_subnormal() {
    let mut case = Case::new(NetworkKind::Sparse);
    (case.config.network.width, case.config.network.patterns) = (32, false);
    case.weights = case.config.network.initial_weights(case.rules.board(), &mut seeded(&[1]));
    let (samples, mut learner) = (case.samples(), case.learner());
    learner.step(&samples, RATE).unwrap();
    (0..1000).for_each(|_| _ = learner.step(&samples[..1], RATE).unwrap());
    assert!(
        !learner.state().unwrap().optimiser.values().flat_map(|array| &array.values).any(|value| value.is_subnormal())
    );
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU or a software driver: run tests/gpu/run"]
fn a_gpu_learns_as_the_cpu_does() {
    let gpu = Device::open(&std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())).unwrap();
    for case in [NetworkKind::Sparse, NetworkKind::Resnet].map(Case::new) {
        let [cpu, gpu] = [&Device::default(), &gpu].map(|device| {
            let mut learner = open(&case.rules, &case.config, &LearnerState::of(case.weights.clone()), device).unwrap();
            (0..5).for_each(|_| _ = learner.step(&case.samples()[..24], RATE).unwrap());
            learner.pull_average(0.5).unwrap();
            let state = learner.state().unwrap();
            let changes =
                state.average.iter().flat_map(|(name, after)| after.values.iter().zip(&case.weights[name].values));
            changes.map(|(new, old)| new - old).collect::<Vec<_>>()
        });
        let square: f32 = cpu.iter().zip(gpu).map(|(cpu, gpu)| (cpu - gpu).powi(2)).sum();
        let error = (square / cpu.iter().map(|change| change * change).sum::<f32>()).sqrt();
        println!("{}: five steps are {error:.1e} from the CPU's", case.config.network.kind);
        assert!(error < 1e-2);
    }
}
