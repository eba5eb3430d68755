//! `pdn check`, `info` and `verify`.

use serde_json::json;

use crate::support::{Lab, slashed};

#[test]
fn one_bad_game_is_reported_with_its_line_and_the_rest_load() {
    let lab = Lab::new();
    lab.write("games.pdn", "1. 11-15 23-19 *\n\n1. 11-15 22-18\n2. 9-13 *\n\n1. 9-13 *\n");
    let (status, summary, _) = lab.outcome("pdn check games.pdn --variant checkers");
    assert_eq!((status, &summary["games"], &summary["plies"]), (Some(2), &json!(2), &json!(3)));
    let [error] = &summary["errors"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert!(error["game"] == 2 && error["line"] == 4 && error["message"].as_str().unwrap().contains("9-13"));
    lab.write("empty.pdn", "");
    lab.refuses("pdn check empty.pdn", &["empty.pdn"]);
    lab.refuses("pdn check absent.pdn", &["cannot read absent.pdn"]);
    lab.refuses("pdn check games.pdn --variant englsh", &["english"]);
}

#[test]
fn info_describes_a_run_and_the_bot_that_left_it() {
    let lab = Lab::after("train smoke --variant czech --out a --seed 7 --generations 3");
    let (run, bytes) = (lab.json("info a"), lab.exported("a"));
    let mut bot = lab.json("info exported.safetensors");
    assert_eq!(bot["sha256"], damzero_models::archive::digest(&[&bytes]));
    assert!(bot["file_bytes"] == bytes.len() && bot["run"].is_null() && bot["variant"] == "czech");
    assert!(bot["network"]["width"] == 64 && bot["origin"]["seed"] == 7 && bot["origin"]["generation"] == 3);
    // Weights are stored in two bytes each, after the header.
    let header = u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    assert_eq!(bot["parameters"], (bytes.len() - 8 - header) / 2);
    (bot["player"], bot["run"]) = (run["player"].clone(), run["run"].clone());
    assert_eq!(bot, run);

    let last = &lab.metrics("a")[2];
    assert!(run["run"]["checkpoints"] == json!([1, 2, 3]) && run["run"]["totals"]["games"] == last["games"]);
    assert_eq!(run["run"]["disk_bytes"], lab.snapshot("a").values().map(Vec::len).sum::<usize>());
    let text = lab.ok("info a@2");
    assert!(text.contains("generation 2 with seed 7") && text.contains("1-3"), "{text}");
    lab.refuses("info alphabeta:4", &["name a run"]);
}

#[test]
fn verify_finds_each_damaged_file_and_changes_nothing() {
    let lab = Lab::after("train smoke --variant english --out a --generations 2");
    lab.ok("rate a --games 4");
    let bot = lab.exported("a");
    assert!(lab.json("verify a")["faults"] == json!([]) && lab.ok("verify exported.safetensors").contains("sound"));
    for name in [
        "run.json",
        "metrics.jsonl",
        "checkpoints/000001.safetensors",
        "state/000002.safetensors",
        "replay/000003.rows",
        "rated.json",
        "rating-games.log",
    ] {
        let (path, sound) = (format!("a/{name}"), lab.read(&format!("a/{name}")));
        let mut damaged = sound.clone();
        damaged[sound.len() / 3] ^= 1;
        lab.write(&path, &damaged);
        let (status, report, _) = lab.outcome("verify a");
        assert!(status == Some(2) && slashed(report["faults"][0].as_str().unwrap()).contains(name), "{name}: {report}");
        assert!(lab.read(&path) == damaged);
        lab.write(&path, sound);
    }
    lab.write("cut.safetensors", &bot[..bot.len() - 1]);
    lab.refuses("verify cut.safetensors", &["cut.safetensors"]);
    lab.refuses("verify absent", &["absent", "does not exist"]);
    lab.write("empty", "");
    lab.refuses("verify empty", &["empty"]);
}

#[test]
fn missing_files_are_named_and_a_damaged_record_is_kept() {
    let lab = Lab::after("train smoke --variant english --out a --generations 3");
    lab.ok("rate a --games 2");
    for name in ["checkpoints/000001.safetensors", "state/000003.safetensors", "checkpoints/000003.safetensors"] {
        let (path, sound) = (format!("a/{name}"), lab.read(&format!("a/{name}")));
        std::fs::remove_file(lab.path(&path)).unwrap();
        assert!(slashed(lab.outcome("verify a").1["faults"][0].as_str().unwrap()).contains(name), "{name}");
        if name.starts_with("checkpoints/000003") {
            lab.refuses("eval a random", &[name, "is missing"]);
        }
        lab.write(&path, sound);
    }
    lab.write("a/rated.json", "scribble");
    assert!(lab.outcome("rate a --games 2").2.contains("rated.json"));
    assert_eq!(lab.text("a/damaged/1-rated.json"), "scribble");
}

#[test]
fn completions_offer_commands_and_rule_sets() {
    let script = Lab::new().ok("completions bash");
    assert!(script.contains("--generations") && script.contains("russian brazilian"));
}

#[test]
fn verify_checks_matches() {
    let lab = Lab::after("eval random random --games 4 --out match");
    let (sound, games) = (lab.read("match"), lab.timeless_games("match"));
    lab.write("match", &sound[..sound.len() - 9]);
    assert!(lab.outcome("verify match").1["faults"][0].as_str().unwrap().contains("line 3, its last, is cut short"));
    assert!(lab.outcome("eval random random --games 4 --out match").2.contains("line 3"));
    assert_eq!(lab.timeless_games("match"), games);
    lab.write("match", [&sound[..sound.len() - 9], b"\n"].concat());
    assert!(lab.outcome("verify match").1["faults"][0].as_str().unwrap().contains("line 3"));
}
