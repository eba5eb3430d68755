//! The commands on a GPU. `tests/gpu/run` builds and runs this, and the tests of the kernels in `models/src/dense/gpu/`.

#[cfg(target_os = "linux")]
mod faults;
#[expect(dead_code, reason = "the other tests of the binary use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::sync::atomic::AtomicBool;

use damzero::TrainRequest;
use damzero_train::{Event, Trainer};

use self::support::Lab;

const NETWORK: &str = "--variant junior --set network.width=4 --set network.blocks=1 --set network.hidden=[16]";
const TINY: &str = "resnet --variant junior --set network.width=4 --set network.blocks=1 --set network.hidden=[16] \
                    --set selfplay.games=6 --set selfplay.games_growth=0 --set selfplay.simulations=2 \
                    --set learner.reuse=1";

fn device() -> String {
    std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())
}

#[test]
fn a_run_repeats_on_any_threads_and_moves_between_devices() {
    let (lab, device) = (Lab::new(), device());
    let output = lab.run_with_input(&format!("train {TINY} --out a --generations 2 --threads 1 --device {device}"), "");
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && messages.contains("runs on") && messages.contains(" in f"), "{messages}");
    for generations in 1..=2 {
        lab.ok(&format!("train {TINY} --out b --generations {generations} --threads 3 --device {device}"));
    }
    assert!(lab.read("a/checkpoints/000002.safetensors") == lab.read("b/checkpoints/000002.safetensors"));
    lab.ok("train --out a --generations 3");
    lab.ok(&format!("train --out a --generations 4 --device {device}"));
    lab.ok("verify a");
    assert_eq!(lab.json("info a")["origin"]["generation"], 4);
}

#[test]
fn matches_give_the_cpus_games_and_keep_their_own_records() {
    let (lab, device) = (Lab::new(), format!("--device {}:f32", device()));
    lab.ok(&format!("train {TINY} --out run --generations 1"));
    let line = "eval run alphabeta:1 --sims 2 --games 12";
    lab.ok(&format!("{line} --pdn cpu.pdn --out cpu.log"));
    lab.ok(&format!("{line} --pdn gpu.pdn {device}"));
    // A score's last digit may round the other way.
    let moves = |name| lab.timeless_games(name).split(' ').filter(|word| !word.starts_with('{')).collect::<String>();
    assert_eq!(moves("cpu.pdn"), moves("gpu.pdn"));
    lab.refuses(&format!("{line} --out cpu.log {device}"), &["cpu.log", "holds a match with"]);

    let line = "rate run --anchor random --sims 1 --games 4";
    for (flag, played) in [("", 4), (&device, 4), (&device, 0)] {
        assert_eq!(lab.json(&format!("{line} {flag}"))["played_games"], played);
    }
}

#[test]
fn the_bench_counts_little_traffic() {
    let small =
        "--set selfplay.games=4 --set selfplay.games_growth=0 --set selfplay.simulations=2 --set learner.reuse=1";
    let report = Lab::new().json(&format!("bench resnet {NETWORK} {small} --device {}:f32", device()));
    for (key, range) in [
        ("sent_per_evaluation", 48.0..150.0),
        ("received_per_evaluation", 12.0..60.0),
        ("sent_per_sample", 60.0..300.0),
        ("waits_per_step", 1.0..2.0),
        ("batch_fill", 0.0005..0.26),
    ] {
        assert!(range.contains(&report["device_use"][key].as_f64().unwrap()), "{key}: {report}");
    }
}

/// The evaluations of self-play in a first generation, the room in all batches, and the bytes that came back.
fn first_generation(games: impl Fn(u32) -> u32, rating_share: f32) -> [u64; 3] {
    let (lab, mut request) = (Lab::new(), TrainRequest::default());
    (request.config, request.out, request.generations) = (Some("resnet".into()), Some(lab.path("run")), Some(1));
    request.device = Some(format!("{}:f32", device()));
    let settings = "variant=junior network.width=4 network.blocks=1 network.hidden=[16] selfplay.simulations=2 \
                    rating.simulations=1 selfplay.games_growth=0 learner.reuse=0.01";
    request.overrides = settings.split(' ').map(String::from).collect();
    let mut job = request.job().unwrap();
    job.config.selfplay.games = games(job.device.batch_size(&job.config.network));
    job.config.rating.share = rating_share;
    let (pool, mut evaluations) = (rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap(), 0);
    let observe = &mut |event: Event<'_>| {
        if let Event::Generation(metrics) = event {
            evaluations = metrics.totals.evaluations;
        }
    };
    let before = job.device.traffic().unwrap();
    Trainer::open(&job).unwrap().train(request.budget(&job, 0.0), &pool, &AtomicBool::new(false), observe).unwrap();
    let after = job.device.traffic().unwrap();
    [evaluations, after.room - before.room, after.bytes_received - before.bytes_received]
}

/// No other test opens a device in this process, so all of its traffic is this one's.
#[test]
fn a_large_generation_fills_its_batches_and_rating_games_use_the_device() {
    let [evaluations, room, _] = first_generation(|batch| 10 * batch, 0.0);
    let fill = evaluations as f64 / room as f64;
    println!("{evaluations} evaluations filled {fill:.3} of their batches");
    assert!((0.9..=1.0).contains(&fill), "{fill}");
    let [unrated, rated] = [0.0, 1.0].map(|share| first_generation(|_| 64, share));
    assert!(rated[0] == unrated[0] && rated[2] > unrated[2], "{rated:?} against {unrated:?}");
}

#[test]
fn nothing_falls_back() {
    let (lab, device) = (Lab::new(), device());
    lab.refuses(&format!("train {TINY} --out run --device gpu:99"), &["gpu:99", "no such adapter"]);
    lab.refuses(&format!("train smoke --out run --device {device}"), &["sparse", "cpu"]);
    lab.refuses(&format!("bench --device {device}"), &["sparse", "cpu"]);
    for command in ["eval builtin random", "rate builtin"] {
        lab.refuses(&format!("{command} --device {device}"), &["no player is a ResNet", "cpu"]);
    }
    if device == "software" {
        lab.refuses(&format!("train {TINY} --out run --device gpu"), &["software and no GPU"]);
        let mut hidden = lab.command(&format!("train {TINY} --out run --device software"));
        let output = hidden.env("VK_DRIVER_FILES", lab.path("none.json")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("no such adapter"), "{message}");
    }
    assert!(!lab.path("run").exists());
}
