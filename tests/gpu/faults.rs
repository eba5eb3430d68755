//! A GPU that is lost or full in the middle of the work, as `faulty_driver.c` imitates one.

use std::process::Command;

use crate::TINY;
use crate::support::Lab;

const FAULTS: [&str; 3] = ["vkWaitSemaphores", "vkQueueSubmit", "vkCreateBuffer"];

/// Checks that a command on the software driver explains it if `call` fails once the file `name` has this many lines.
fn break_after(lab: &Lab, line: &str, call: &str, (name, lines): (&str, usize)) {
    let (source, library) = (concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gpu/faulty_driver.c"), lab.path("faulty.so"));
    let built =
        Command::new("cc").args(["-Wall", "-Werror", "-shared", "-fPIC", source, "-ldl", "-o"]).arg(&library).status();
    assert!(built.unwrap().success() && std::env::var_os("REAL_DRIVER").is_some(), "run this through tests/gpu/run");
    let driver = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
    lab.write("faulty.json", serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver }).to_string());
    let mut command = lab.command(&format!("{line} --device software"));
    command
        .env("VK_DRIVER_FILES", lab.path("faulty.json"))
        .env("FAULTY_CALL", call)
        .env("FAULT_FILE", lab.path("fault"));
    let child = lab.watch_until(command, name, lines);
    lab.write("fault", "");
    let output = child.wait_with_output().unwrap();
    std::fs::remove_file(lab.path("fault")).unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    let is_clear =
        message.contains("has failed") && message.contains("use the device cpu") && !message.contains("panicked");
    assert!(output.status.code() == Some(1) && is_clear, "{:?}: {message}", output.status);
}

#[test]
fn a_run_loses_only_its_unfinished_generation() {
    let (lab, mut stored) = (Lab::new(), 0);
    for call in FAULTS {
        let line = format!("train {TINY} --out run --time 1h");
        break_after(&lab, &line, call, ("run/metrics.jsonl", stored + 1));
        lab.ok("verify run");
        stored = lab.text("run/metrics.jsonl").lines().count();
    }
    lab.ok(&format!("train --out run --generations {} --device software", stored + 1));
    lab.ok("verify run");
}

#[test]
fn a_match_keeps_no_game_of_a_lost_device() {
    let lab = Lab::after(&format!("train {TINY} --out run --generations 1"));
    let line = "eval run random --sims 1 --games 80";
    break_after(&lab, &format!("{line} --out log"), "vkWaitSemaphores", ("log", 2));
    assert!(lab.text("log").lines().count() < 41);
    // Zeros in place of the network's answers would have given other games than a sound device does.
    assert_eq!(
        lab.timeless_match(&format!("{line} --device software --out log")),
        lab.timeless_match(&format!("{line} --device software"))
    );
}
