//! The kernels against burn on the CPU. `tests/gpu/run` runs these, on the device that `DAMZERO_DEVICE` names.

use std::io::Write;

use damzero_env::{Move, Position, Rules, seeded};
use damzero_search::{Evaluation, Evaluator, Request};
use rand::RngExt;

use crate::device::adapter::open_anew;
use crate::device::context::quietly;
use crate::device::terms::Choice;
use crate::{Architecture, Bot, Device, Learner, Network, NetworkKind, Sample, StepSettings};

const SETTINGS: StepSettings = StepSettings { learning_rate: 1e-3, weight_decay: 5.0, value_weight: 8.0 };

fn device_name() -> String {
    std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())
}

/// Both precisions, each with its tolerance as a share of an array's size.
fn devices() -> Vec<(Device, f32)> {
    let open = |precision| Device::open(&format!("{}:{precision}", device_name()));
    let half = open("f16").inspect_err(|problem| {
        assert!(std::env::var_os("DAMZERO_REQUIRE_F16").is_none(), "{problem}");
        // Unlike `eprintln!`, this is not captured by the test harness.
        writeln!(std::io::stderr(), "skipped: {problem}").unwrap();
    });
    [(open("f32").unwrap(), 1e-4)].into_iter().chain(half.map(|device| (device, 2e-2))).collect()
}

struct Case {
    bot: Bot,
    rows: Vec<(Position, Vec<Move>, Vec<u8>)>,
}

/// Boards of each size, widths that fill no whole tile or several, and batches that end inside a tile. The first has more
/// positions than a batch holds.
fn cases() -> [Case; 5] {
    [
        Case::new("international", 64, 2, &[32], if device_name() == "software" { 37 } else { 1100 }),
        Case::new("english", 4, 1, &[16, 48], 70),
        Case::new("canadian", 72, 1, &[128], 3),
        Case::new("junior", 24, 3, &[16], 1),
        Case::new("frisian", 4, 1, &[16], 70),
    ]
}

impl Case {
    /// A bot with no weight at zero, and the positions of random games with targets for their moves.
    fn new(variant: &str, width: usize, blocks: usize, hidden: &[usize], positions: usize) -> Self {
        let (rules, mut random) = (Rules::named(variant).unwrap(), seeded(&[7]));
        let architecture =
            Architecture { width, blocks, hidden: hidden.into(), ..Architecture::of_kind(NetworkKind::Resnet) };
        let mut weights = architecture.initial_weights(rules.board(), &mut random);
        for value in weights.values_mut().flat_map(|array| &mut array.values) {
            *value += random.random_range(-0.05..0.05);
        }
        let bytes = Bot::encode(&rules, &architecture, &weights, Default::default(), Default::default()).unwrap();
        let (mut position, mut rows) = (rules.start(), Vec::new());
        while rows.len() < positions {
            let moves = rules.legal_moves(&position);
            if moves.is_empty() {
                position = rules.start();
                continue;
            }
            let next = position.after(moves[random.random_range(0..moves.len())]);
            if random.random_bool(0.3) {
                rows.push((position, moves.clone(), moves.iter().map(|_| random.random()).collect()));
            }
            position = next;
        }
        Self { bot: Bot::from_bytes(&bytes).unwrap(), rows }
    }

    fn samples(&self) -> Vec<Sample<'_>> {
        let targets = self.rows.iter().zip([[0.7, 0.2, 0.1], [0.6, 0.4, 0.0]].into_iter().cycle());
        targets.map(|((position, _, policy), chances)| Sample { position: *position, chances, policy }).collect()
    }

    fn learner(&self, device: &Device) -> Learner {
        Learner::new(self.bot.rules(), self.bot.architecture(), self.bot.weights().clone()).unwrap().on(device).unwrap()
    }

    /// The forecasts and the logits of its rows, asked for in groups of this size.
    fn answers(&self, network: &mut Network, group: usize) -> (Vec<f32>, Vec<f32>) {
        let mut logits: Vec<_> = self.rows.iter().map(|row| vec![f32::NAN; row.1.len()]).collect();
        let parts = self.rows.iter().zip(&mut logits);
        let mut requests: Vec<_> =
            parts.map(|((position, moves, _), logits)| Request { position, moves, logits }).collect();
        let forecasts: Vec<_> = requests.chunks_mut(group).flat_map(|part| network.evaluate_batch(part)).collect();
        (forecasts.into_iter().flat_map(Evaluation::chances).collect(), logits.concat())
    }
}

/// The length of the difference, over that of the CPU's numbers.
fn error(cpu: &[f32], gpu: &[f32]) -> f32 {
    assert_eq!(cpu.len(), gpu.len());
    let squares = cpu.iter().zip(gpu).map(|(cpu, gpu)| [(cpu - gpu).powi(2), cpu.powi(2)]);
    let [difference, size] = squares.fold([0.0; 2], |sums, terms| [sums[0] + terms[0], sums[1] + terms[1]]);
    (difference / size).sqrt()
}

fn assert_close(what: &str, device: &Device, limit: f32, errors: impl IntoIterator<Item = (String, f32)>) {
    let errors: Vec<_> = errors.into_iter().collect();
    println!("{what} on {device}: {:.1e}", errors.iter().map(|error| error.1).fold(0.0, f32::max));
    assert!(!errors.is_empty() && errors.iter().all(|error| error.1 < limit), "{what} on {device}: {errors:?}");
}

#[test]
fn answers_are_the_cpus_and_the_same_in_any_batch() {
    for case in cases() {
        let cpu = case.answers(&mut case.bot.network(), 16);
        for (device, limit) in devices() {
            let mut network = case.bot.network_on(&device).unwrap();
            let gpu = case.answers(&mut network, 100);
            let errors = [("chances".into(), error(&cpu.0, &gpu.0)), ("logits".into(), error(&cpu.1, &gpu.1))];
            assert_close("answers", &device, limit / 10.0, errors);
            std::thread::scope(|scope| {
                for (group, mut network) in [1, 7, 30].map(|group| (group, network.clone())) {
                    let (case, gpu) = (&case, &gpu);
                    scope.spawn(move || assert_eq!(&case.answers(&mut network, group), gpu));
                }
            });
        }
    }
}

#[test]
fn losses_and_gradients_are_the_cpus() {
    for case in cases() {
        let step = |device: &Device| {
            let (mut learner, samples) = (case.learner(device), case.samples());
            let (unchanged, before) = (learner.losses(&samples), learner.step(&samples, &SETTINGS));
            ([unchanged.policy, unchanged.value, before.policy, before.value], learner.state())
        };
        let cpu = step(&Device::default());
        for (device, limit) in devices() {
            let gpu = step(&device);
            assert_close("losses", &device, limit / 10.0, [(String::new(), error(&cpu.0, &gpu.0))]);
            // After one step, Adam's mean is a fixed share of the gradient.
            let means = cpu.1.iter().filter(|array| array.0.starts_with("mean/"));
            let errors = means.map(|(name, array)| (name.clone(), error(&array.values, &gpu.1[name].values)));
            assert_close("gradients", &device, limit, errors);
        }
    }
}

#[test]
fn several_steps_are_the_cpus_and_repeat_exactly() {
    let case = Case::new("english", 16, 1, &[16], 70);
    let (samples, start) = (case.samples(), case.learner(&Device::default()).state());
    let train = |devices: [&Device; 6]| {
        let mut learner = case.learner(devices[0]);
        for (step, device) in devices.into_iter().enumerate() {
            if step > 0 && device.is_cpu() != devices[step - 1].is_cpu() {
                learner = learner.on(device).unwrap();
            }
            learner.step(&samples[5 * step..], &SETTINGS);
            learner.pull_average(0.3);
        }
        learner
    };
    // The weights hardly move, so it is their changes that can tell.
    let changes = |state: &crate::Weights, name: &str| -> Vec<f32> {
        state[name].values.iter().zip(&start[name].values).map(|(now, then)| now - then).collect()
    };
    // Every capture has one start, so that plane's bias has no gradient, and Adam follows its rounding errors.
    let names = || start.keys().filter(|name| !["weights/policy.bias", "average/policy.bias"].contains(&name.as_str()));
    let cpu = &Device::default();
    for (device, limit) in devices() {
        let gpu = &device;
        for route in [[gpu; 6], [cpu, cpu, gpu, gpu, cpu, gpu]] {
            let (wanted, found) = (train([cpu; 6]).state(), train(route).state());
            let errors = names().map(|name| (name.clone(), error(&changes(&wanted, name), &changes(&found, name))));
            assert_close("six steps", gpu, 5.0 * limit, errors);
        }
        let mut unbroken = train([gpu; 6]);
        assert_eq!(unbroken.state(), train([gpu; 6]).state());
        let resumed = Learner::resume(case.bot.rules(), case.bot.architecture(), &unbroken.state(), 6);
        let mut resumed = resumed.unwrap().on(gpu).unwrap();
        assert_eq!(resumed.step(&samples, &SETTINGS), unbroken.step(&samples, &SETTINGS));
        assert_eq!(resumed.state(), unbroken.state());
    }
}

/// On a GPU of its own, whose counts and whose end no other test sees.
fn private_device() -> Device {
    let choice = if device_name() == "software" { Choice::Software } else { Choice::Best };
    Device { gpu: Some(open_anew(choice, None).unwrap()) }
}

#[test]
fn a_step_sends_only_its_samples_and_waits_once() {
    let (case, device) = (Case::new("english", 16, 1, &[16], 70), private_device());
    let (mut learner, before) = (case.learner(&device), device.traffic().unwrap());
    learner.step(&case.samples(), &SETTINGS);
    learner.pull_average(0.5);
    let (after, moves) = (device.traffic().unwrap(), case.rows.iter().map(|row| row.1.len() as u64).sum::<u64>());
    let sent = after.bytes_sent - before.bytes_sent;
    assert!((70 * 56 + 4 * moves..70 * 56 + 8 * moves).contains(&sent), "{sent} bytes for {moves} moves");
    assert_eq!((after.bytes_received - before.bytes_received, after.waits - before.waits), (70 * 8, 1));
    case.answers(&mut case.bot.network_on(&device).unwrap(), 70);
    assert_eq!(device.traffic().unwrap().bytes_received - after.bytes_received, 4 * (70 * 2 + moves));
}

#[test]
fn a_lost_device_says_so_and_nothing_hangs() {
    let (case, device) = (Case::new("english", 4, 1, &[16], 40), private_device());
    let (mut learner, mut network) = (case.learner(&device), case.bot.network_on(&device).unwrap());
    assert!(case.answers(&mut network, 40).1.iter().any(|&logit| logit != 0.0) && device.failure().is_none());
    let lost = &device.gpu.as_ref().unwrap().device;
    lost.destroy();
    lost.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(case.answers(&mut network, 40).1.iter().all(|&logit| logit == 0.0));
    assert!(learner.step(&case.samples(), &SETTINGS).value.is_nan() && learner.validate().is_err());
    for problem in [device.failure(), network.failure(), case.bot.network_on(&device).err()] {
        assert!(problem.as_ref().is_some_and(|problem| problem.contains("was lost")), "{problem:?}");
    }
    assert!(learner.on(&Device::default()).is_err_and(|problem| problem.contains("was lost")));
    assert_eq!((quietly(|| 1), quietly(|| panic!("lost"))), (Some(1), None::<()>));
}
