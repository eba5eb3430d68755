//! A wgpu device gives what the CPU gives. `tests/gpu/run` builds and runs this.

#[expect(dead_code, reason = "the other tests of the binary use the rest")]
#[path = "../cli/support.rs"]
mod support;

use damzero::env::{Move, Position, Rules, seeded};
use damzero::models::{Architecture, Bot, Device, Learner, NetworkKind, Origin, Sample, SearchDefaults, StepSettings};
use damzero::search::Request;
use rand::RngExt;

use self::support::Lab;

const TINY: &str = "resnet --variant english --set network.width=4 --set network.blocks=1 --set selfplay.games=4 \
                    --set selfplay.games_growth=0 --set selfplay.simulations=2 --set learner.reuse=1";

fn device_name() -> String {
    std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())
}

/// The CPU, and the device under test.
fn devices() -> [Device; 2] {
    let device = Device::open(&device_name()).unwrap();
    assert!(!device.is_cpu());
    println!("on {device}");
    [Device::default(), device]
}

/// A bot with no weight at zero, and the positions of random games with their moves.
fn case(variant: &str, positions: usize) -> (Bot, Vec<(Position, Vec<Move>)>) {
    let (rules, mut random) = (Rules::named(variant).unwrap(), seeded(&[7]));
    let mut architecture = Architecture::of_kind(NetworkKind::Resnet);
    (architecture.width, architecture.blocks) = (16, 2);
    let mut weights = architecture.initial_weights(rules.board(), &mut random);
    for value in weights.values_mut().flat_map(|array| &mut array.values) {
        *value += random.random_range(-0.05..0.05);
    }
    let bytes = Bot::encode(&rules, &architecture, &weights, SearchDefaults::default(), Origin::default()).unwrap();
    let (mut position, mut rows) = (rules.start(), Vec::new());
    while rows.len() < positions {
        let moves = rules.legal_moves(&position);
        if moves.is_empty() {
            position = rules.start();
            continue;
        }
        rows.push((position, moves.clone()));
        position = position.after(moves[random.random_range(0..moves.len())]);
    }
    (Bot::from_bytes(&bytes).unwrap(), rows)
}

/// The tolerance is a share of the largest number.
fn assert_close(what: &str, cpu: &[f32], gpu: &[f32]) {
    let largest = cpu.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let errors = || cpu.iter().zip(gpu).map(|(cpu, gpu)| (cpu - gpu).abs() / largest);
    println!("{what}: {} numbers differ by at most {:.1e}", cpu.len(), errors().fold(0.0, f32::max));
    assert!(cpu.len() == gpu.len() && largest > 0.0 && errors().all(|error| error < 1e-3), "{what}");
}

#[test]
fn batches_get_the_same_answers() {
    let devices = devices();
    for (variant, positions) in [("international", 70), ("english", 1), ("canadian", 9)] {
        let (bot, rows) = case(variant, positions);
        let [cpu, gpu] = devices.each_ref().map(|device| {
            let mut logits: Vec<_> = rows.iter().map(|row| vec![0.0; row.1.len()]).collect();
            let parts = rows.iter().zip(&mut logits);
            let mut requests: Vec<_> =
                parts.map(|((position, moves), logits)| Request { position, moves, logits }).collect();
            let forecasts = bot.network_on(device).unwrap().evaluate_batch(&mut requests);
            (forecasts.iter().flat_map(|forecast| forecast.chances()).collect::<Vec<_>>(), logits.concat())
        });
        assert_close(&format!("{variant} chances"), &cpu.0, &gpu.0);
        assert_close(&format!("{variant} logits"), &cpu.1, &gpu.1);
    }
}

#[test]
fn a_step_has_the_same_losses_and_gradients() {
    let (bot, rows) = case("international", 70);
    let policies: Vec<Vec<u8>> = rows.iter().map(|row| (1..=row.1.len()).map(|root| root as u8).collect()).collect();
    let chances = [[0.7, 0.2, 0.1], [0.0, 0.4, 0.6]].into_iter().cycle();
    let targets = rows.iter().zip(&policies).zip(chances);
    let samples: Vec<_> = targets.map(|((row, policy), chances)| Sample { position: row.0, chances, policy }).collect();
    let [cpu, gpu] = devices().map(|device| {
        let learner = Learner::new(bot.rules(), bot.architecture(), bot.weights().clone());
        let mut learner = learner.unwrap().on(&device).unwrap();
        let before =
            learner.step(&samples, &StepSettings { learning_rate: 1e-4, weight_decay: 0.0, value_weight: 1.0 });
        let after = learner.losses(&samples);
        assert!(after.policy < before.policy && after.value < before.value, "{before:?} to {after:?}");
        ([before.policy, before.value, after.policy, after.value], learner.state())
    });
    assert_close("losses", &cpu.0, &gpu.0);
    // After one step, Adam's mean is a fixed share of the gradient.
    for name in bot.weights().keys() {
        let mean = format!("mean/{name}");
        assert_close(&format!("gradient of {name}"), &cpu.1[&mean].values, &gpu.1[&mean].values);
    }
}

#[test]
fn a_run_moves_between_devices() {
    let (lab, [_, device]) = (Lab::new(), devices());
    let output = lab.run_with_input(&format!("train {TINY} --out run --generations 1 --device {}", device_name()), "");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && messages.contains(&format!("runs on {device}")), "{messages}");
    lab.ok("train --out run --generations 2");
    lab.ok(&format!("train --out run --generations 3 --device {}", device_name()));
    lab.ok("verify run");
    assert_eq!(lab.json("info run")["origin"]["generation"], 3);
}

#[test]
fn nothing_falls_back() {
    let lab = Lab::new();
    lab.refuses(&format!("train {TINY} --out run --device gpu:99"), &["gpu:99", "no such adapter"]);
    lab.refuses(&format!("train smoke --out run --device {}", device_name()), &["sparse", "cpu"]);
    if device_name() == "software" {
        let mut hidden = lab.command(&format!("train {TINY} --out run --device software"));
        hidden.env("VK_ICD_FILENAMES", lab.path("none.json")).env("LIBGL_DRIVERS_PATH", lab.path("none"));
        // The variable makes the software driver wgpu's first choice, as it is where there is no GPU.
        let mut imitated = lab.command(&format!("train {TINY} --out run --device gpu"));
        imitated.env("CUBECL_WGPU_DEFAULT_DEVICE", "Cpu");
        for (mut command, problem) in [(hidden, "no such adapter"), (imitated, "software and no GPU")] {
            let output = command.output().unwrap();
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.code() == Some(2) && message.contains(problem), "{message}");
        }
    }
    assert!(!lab.path("run").exists());
}
