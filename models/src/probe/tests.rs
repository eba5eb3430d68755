//! The kernel and batches against `forward`. The tests that need a device run through `tests/gpu/run`.

use damzero_env::RULE_SETS;
use damzero_search::Evaluator;

use super::*;
use crate::export::kernel::Kernel;

/// Each rule set, with another shape of sparse network.
fn sparse_cases() -> impl Iterator<Item = (Rules, Architecture)> {
    let shapes =
        [(256, vec![32], true), (96, vec![16, 48], true), (32, vec![64, 16, 16], true), (128, vec![32], false)];
    let switches = [(true, true), (true, false), (false, true), (true, true), (false, false)];
    let cases = RULE_SETS.iter().zip(shapes.into_iter().cycle()).zip(switches.into_iter().cycle());
    cases.map(|((name, (width, hidden, patterns)), (mirrored, phases))| {
        let mut architecture = Architecture { width, hidden, patterns, mirrored, phases, ..Architecture::default() };
        architecture.parts = width != 96;
        architecture.surroundings = width != 32;
        architecture.opposition = width != 128;
        (Rules::named(name).unwrap(), architecture)
    })
}

fn small(kind: NetworkKind) -> Architecture {
    Architecture { width: 16, blocks: 2, ..Architecture::of_kind(kind) }
}

fn one_by_one(probe: &Probe<'_>, evaluator: &mut dyn Evaluator) -> [Vec<f32>; 2] {
    let [mut chances, mut all_logits] = [Vec::new(), Vec::new()];
    for (position, moves) in &probe.positions {
        let mut logits = vec![0.0; moves.len()];
        chances.extend(evaluator.evaluate(Request { position, moves, logits: &mut logits }).chances());
        all_logits.extend(logits);
    }
    [chances, all_logits]
}

#[test]
fn the_kernel_matches_forward_on_every_instruction_set() {
    for (rules, architecture) in sparse_cases() {
        let probe = Probe::new(&rules, &architecture, 200);
        let mut kernels = Kernel::new(probe.checked()).on_every_level();
        let answers: Vec<_> = kernels.iter_mut().map(|kernel| one_by_one(&probe, kernel)).collect();
        let distance = distance(&probe.expected(), &answers[0]);
        assert!(distance < 0.005, "{}: {distance}", rules.name());
        assert!(answers.iter().all(|answer| *answer == answers[0]), "instruction sets differ");
    }
}

#[test]
fn the_check_passes_the_largest_networks_and_notices_any_array_that_the_kernel_ignores() {
    let rules = Rules::named("canadian").unwrap();
    for (width, hidden, mirrored) in [(4096, vec![512; 8], true), (4096, vec![16], false), (32, vec![512; 8], true)] {
        let architecture = Architecture { width, hidden, mirrored, ..Architecture::default() };
        architecture.check_play(&rules, &Device::default()).unwrap();
    }
    let (rules, architecture) = (Rules::named("international").unwrap(), Architecture::default());
    let mut probe = Probe::new(&rules, &architecture, KERNEL_POSITIONS);
    let (expected, whole) = (probe.expected(), probe.weights.clone());
    for name in whole.keys().filter(|name| !name.ends_with("bias")) {
        probe.weights.clone_from(&whole);
        probe.weights.get_mut(name).unwrap().values.fill(0.0);
        assert!(distance(&expected, &probe.played(&mut Network::of(probe.checked()))) > TOLERANCE, "{name}");
    }
    assert!(within_tolerance(distance(&[vec![1.0; 2]], &[vec![f32::NAN, 1.0]]), String::new).is_err());
}

#[test]
fn burn_gives_the_same_answers_alone_in_a_batch_and_in_half_precision() {
    let mut half_cpu = Device::default();
    half_cpu.is_half = true;
    for (name, kind) in RULE_SETS.iter().zip([NetworkKind::Resnet, NetworkKind::Transformer].into_iter().cycle()) {
        let (rules, architecture) = (Rules::named(name).unwrap(), small(kind));
        let probe = Probe::new(&rules, &architecture, 40);
        let (mut network, expected) = (Network::of(probe.checked()), probe.expected());
        assert!(distance(&expected, &probe.played(&mut network)) < 1e-4, "{name}");
        assert!(distance(&expected, &one_by_one(&probe, &mut network)) < 1e-4, "{name}");
        let half = distance(&expected, &probe.played(&mut Network::on(probe.checked(), &half_cpu).unwrap()));
        assert!((1e-5..TOLERANCE).contains(&half), "{name}: {half}");
    }
}

#[cfg(any(feature = "gpu", feature = "cuda"))]
#[test]
#[ignore = "needs a GPU or a software driver: run tests/gpu/run"]
fn a_gpu_gives_the_cpus_answers_and_gradients() {
    let device = Device::open(&std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())).unwrap();
    let rules = Rules::named("international").unwrap();
    for architecture in [Architecture::default(), small(NetworkKind::Resnet), small(NetworkKind::Transformer)] {
        let probe = Probe::new(&rules, &architecture, 16);
        let (expected, kind) = (probe.expected(), &architecture.kind);
        let [cpu, gpu] = [&Device::default(), &device].map(|device| vec![probe.gradients(device)]);
        let error = distance(&cpu, &gpu);
        println!("{kind}: gradients are {error:.1e} from the CPU's");
        assert!(error < 1e-3);
        if architecture.has_kernel() {
            continue;
        }
        let mut network = Network::on(probe.checked(), &device).unwrap();
        let error = distance(&expected, &probe.played(&mut network));
        println!("{kind}: answers are {error:.1e} from the CPU's");
        assert!(error < 1e-3);

        let room = device.room().unwrap();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert!(distance(&expected, &one_by_one(&probe, &mut network.clone())) < 1e-3));
            }
        });
        assert!(device.room().unwrap() - room < 8 * 16 * 16 / 2, "the threads share their batches");
    }
}
