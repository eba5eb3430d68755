//! `train` under signals, rivals and damaged files.

use crate::support::{Lab, kill};

#[cfg(unix)]
#[test]
fn signals_stop_a_run_cleanly_though_nobody_reads_its_progress() {
    let lab = Lab::new();
    for signal in ["INT", "TERM", "HUP"] {
        let child = lab.start_until_it_says("train smoke --out 'my run' --generations 100000", "evals/s");
        crate::support::send_signal(&child, signal);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{signal}");
        assert!(String::from_utf8_lossy(&output.stdout).contains("damzero train --out 'my run' --generations 100000"));
    }
}

#[test]
fn a_live_run_keeps_out_trainers_but_not_readers() {
    let lab = Lab::new();
    let child = lab.start_until_it_says(
        "train smoke --out run --time 5m --set selfplay.games=2 --set storage.recent_checkpoints=2",
        "evals/s",
    );
    lab.refuses("train --out run", &["run", "in use"]);
    for _ in 0..10 {
        assert_eq!(lab.json("eval run random --games 2 --sims 2")["games"], 2);
    }
    kill(child);
}

#[test]
fn a_damaged_newest_file_is_named_kept_and_made_again() {
    let lab = Lab::after("train smoke --out whole --generations 5");
    lab.ok("train smoke --out sound --generations 4");
    for name in ["state/000004.safetensors", "replay/000005.rows", "checkpoints/000004.safetensors"] {
        for damage in ["cut", "flipped", "missing"] {
            let (run, mut bytes) = (format!("{damage}-{}", &name[..5]), lab.read(&format!("sound/{name}")));
            lab.copy_folder("sound", &run);
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            bytes.truncate(if damage == "cut" { middle } else { usize::MAX });
            lab.write(&format!("{run}/{name}"), &bytes);
            if damage == "missing" {
                std::fs::remove_file(lab.path(&format!("{run}/{name}"))).unwrap();
            }
            let message = lab.progress(&format!("train --out {run} --generations 5"));
            assert!(message.contains(name), "{name} {damage}: {message}");
            assert!(lab.exported(&run) == lab.exported("whole"), "{run}");
            assert_eq!(lab.timeless_metrics(&run), lab.timeless_metrics("whole"));
            let is_kept = lab.snapshot(&run).values().any(|kept| *kept == bytes);
            assert!(is_kept || damage == "missing", "{name} was lost");
        }
    }
}

#[test]
fn a_run_with_no_sound_state_is_refused_untouched() {
    let lab = Lab::after("train smoke --out run --generations 4 --set learner.window_share=0.5");
    lab.write("run/replay/000004.rows", "scribble");
    let before = lab.snapshot("run");
    lab.refuses("train --out run --generations 5", &["000004.rows", "--from run"]);
    assert!(lab.snapshot("run") == before);
    lab.write("run/run.json", lab.text("run/run.json").replace("\"seed\":1", "\"seed\":2"));
    lab.refuses("train --out run", &["run.json", "checksum"]);
}

#[test]
fn a_run_with_a_file_of_a_later_release_is_refused_untouched() {
    let lab = Lab::after("train smoke --out run --generations 3");
    lab.ok("rate run --games 2");
    let sealed = |name: &str| {
        let open = r#"{"version":99,"news":1"#;
        let line = format!("{open},\"crc32c\":\"{:08x}\"}}\n", crc32c::crc32c(open.as_bytes()));
        (if name.ends_with("jsonl") { lab.text(name) + &line } else { line }).into_bytes()
    };
    let numbered = |name: &str, key: &[u8], digit: u8| {
        let mut bytes = lab.read(name);
        let place = bytes.windows(key.len()).position(|part| part == key).unwrap();
        bytes[place + key.len()] = digit;
        bytes
    };
    for name in [
        "metrics.jsonl",
        "rated.json",
        "replay/000004.rows",
        "state/000003.safetensors",
        "checkpoints/000003.safetensors",
    ] {
        let name = &format!("run/{name}");
        let sound = lab.read(name);
        lab.write(
            name,
            match name.rsplit('.').next().unwrap() {
                "rows" => numbered(name, b"damzrows", 99),
                "safetensors" => numbered(name, br#"\"version\":"#, b'9'),
                _ => sealed(name),
            },
        );
        let before = lab.snapshot("run");
        lab.refuses("train --out run --set budget.generations=5", &[name, "upgrade damzero"]);
        assert!(lab.snapshot("run") == before, "{name}");
        lab.write(name, sound);
    }
}

#[cfg(unix)]
#[test]
fn a_paused_trainer_writes_nothing_into_a_new_run_at_its_path() {
    use crate::support::send_signal;

    let lab = Lab::new();
    for (name, is_moved) in [("moved", true), ("deleted", false)] {
        let mut first = lab.start_until_it_says(&format!("train smoke --out {name} --generations 100000"), "evals/s");
        send_signal(&first, "STOP");
        if is_moved {
            std::fs::rename(lab.path(name), lab.path("away")).unwrap();
        } else {
            // The signal takes a moment, in which another file may appear.
            while std::fs::remove_dir_all(lab.path(name)).is_err() {}
        }
        lab.ok(&format!("train smoke --out {name} --seed 2 --generations 2"));
        let before = lab.snapshot(name);
        send_signal(&first, "CONT");
        assert_eq!(first.wait().unwrap().code(), Some(1));
        assert!(lab.snapshot(name) == before, "{name}");
    }
    lab.ok("verify away");
}

#[test]
fn verify_notices_the_files_of_another_run() {
    let lab = Lab::new();
    for (run, flags) in [("own", ""), ("seed", "--seed 2"), ("setting", "--set learner.reuse=1")] {
        lab.ok(&format!("train smoke --out {run} --generations 3 {flags}"));
    }
    for (source, target, words) in [
        ("seed/checkpoints/000001.safetensors", "checkpoints/000001.safetensors", "its seed is 2"),
        ("setting/checkpoints/000003.safetensors", "checkpoints/000003.safetensors", "learner.reuse"),
        ("own/checkpoints/000002.safetensors", "checkpoints/000001.safetensors", "holds generation 2"),
    ] {
        let (target, sound) = (format!("own/{target}"), lab.read(&format!("own/{target}")));
        lab.write(&target, lab.read(source));
        let (code, report, _) = lab.outcome("verify own");
        assert!(code == Some(2) && report["faults"][0].as_str().unwrap().contains(words), "{report}");
        lab.write(&target, sound);
    }
    lab.ok("verify own");
    lab.write("own/metrics.jsonl", lab.text("own/metrics.jsonl") + &lab.text("seed/metrics.jsonl"));
    assert!(lab.outcome("verify own").1["faults"][0].as_str().unwrap().contains("line 4 is of generation 1"));
}
