//! The commands on a GPU. `tests/gpu/run` builds and runs this, and the tests of `models` and `train` that need a device.

#[cfg(target_os = "linux")]
mod faults;
#[expect(dead_code, reason = "the other tests of the binary use the rest")]
#[path = "../cli/support.rs"]
mod support;

use self::support::Lab;

const TINY: &str = "resnet --variant junior --set network.width=4 --set network.blocks=1 --set network.hidden=[16] \
                    --set selfplay.games=6 --set selfplay.games_growth=0 --set selfplay.simulations=2 \
                    --set learner.reuse=1";

fn device() -> String {
    std::env::var("DAMZERO_DEVICE").unwrap_or("software".into())
}

#[test]
fn a_run_moves_between_devices() {
    let (lab, device) = (Lab::new(), device());
    let messages = lab.progress(&format!("train {TINY} --out a --generations 2 --threads 1 --device {device}"));
    assert!(messages.contains("runs on") && messages.contains(" in f32"), "{messages}");
    lab.ok("train --out a --generations 3");
    lab.ok(&format!("train --out a --generations 4 --threads 3 --device {device}"));
    lab.ok("verify a");
    assert_eq!(lab.json("info a")["origin"]["generation"], 4);
}

#[test]
fn matches_give_the_cpus_games_and_keep_their_own_records() {
    let (lab, device) = (Lab::new(), format!("--device {}", device()));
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
fn nothing_falls_back() {
    let (lab, device) = (Lab::new(), device());
    lab.refuses(&format!("train {TINY} --out run --device gpu:99"), &["gpu:99", "no such adapter"]);
    for command in ["eval builtin random", "rate builtin"] {
        lab.refuses(&format!("{command} --device {device}"), &["sparse networks play on the CPU", "cpu"]);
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
