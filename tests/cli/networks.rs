//! The networks that play through burn do all that the sparse one does.

use crate::support::Lab;

/// Two groups of games and several shards, so that every parallel path runs.
const TINY: &str = "resnet --variant english --set network.width=4 --set network.blocks=1 --set selfplay.games=18 \
                    --set selfplay.simulations=3 --set learner.reuse=1";

#[test]
fn a_resnet_resumes_exactly_on_any_threads_and_its_export_plays() {
    let lab = Lab::after(&format!("train {TINY} --out a --generations 3 --threads 1 --device cpu"));
    lab.ok(&format!("train {TINY} --out b --generations 2 --threads 3"));
    lab.ok("train --out b --generations 3 --threads 2");
    lab.ok("export a --out a.bot");
    lab.ok("export b --out b.bot");
    assert!(lab.read("a.bot") == lab.read("b.bot"));
    lab.ok("verify b");

    let network = serde_json::json!({
        "kind": "resnet", "width": 4, "blocks": 1, "hidden": [32], "patterns": false,
        "mirrored": false, "phases": false, "parts": false, "surroundings": false, "opposition": false,
    });
    assert_eq!(lab.json("info a.bot")["network"], network);
    for options in ["sims=20", "search=alphabeta,nodes=20"] {
        // Equal players split every pair of games.
        let result = lab.json(&format!("eval a.bot,{options} b,{options} --games 4"));
        assert!(result["pairs"][2] == 2 && result["forfeits"] == 0, "{options}: {result}");
    }
    lab.ok("train --from a.bot --variant russian --out fork --generations 1");
    assert_eq!(lab.json("info fork")["network"], network);
    lab.refuses("train --out a --set network.kind=sparse", &["network.kind", "resnet"]);
}

#[test]
fn a_network_without_exports_trains_resumes_is_rated_and_plays() {
    let tiny = format!("{TINY} --set network.kind=transformer --set network.width=16");
    let tiny = format!("{tiny} --set rating.share=1 --set rating.simulations=1");
    let lab = Lab::after(&format!("train {tiny} --out a --generations 2 --threads 1"));
    lab.ok(&format!("train {tiny} --out b --generations 1 --threads 3"));
    lab.ok("train --out b --generations 2");
    assert!(lab.read("a/checkpoints/000002.safetensors") == lab.read("b/checkpoints/000002.safetensors"));
    lab.ok("verify b");
    assert!(lab.text("b/metrics.jsonl").contains(r#""rating_matches":[{"#));
    assert_eq!(lab.json("rate b@1 b@2 --anchor random --sims 2 --games 2")["played_games"], 6);

    lab.ok("export b --out b.bot");
    assert_eq!(lab.json("info b.bot")["network"]["kind"], "transformer");
    let result = lab.json("eval b.bot random --sims 8 --games 4");
    assert!(result["nodes_per_move"][0].as_f64().unwrap() > 4.0 && result["forfeits"] == 0, "{result}");
    lab.refuses("export b --out b.onnx", &["transformer", "no ONNX export"]);
    assert!(!lab.path("b.onnx").exists());
}

#[test]
fn each_kind_has_its_own_keys() {
    let lab = Lab::new();
    assert!(lab.ok("train smoke --set network.kind=resnet --print-config").contains("blocks = 4"));
    assert!(lab.ok("train resnet --set network.kind=sparse --print-config").contains("blocks = 0"));
    lab.refuses("train --set network.blocks=2", &["network.blocks = 2", "has none"]);
    lab.refuses("train --set network.kind=lstm", &["network.kind", "sparse", "resnet", "transformer"]);
    lab.refuses("train resnet --set network.blocks=0", &["network.blocks = 0", "1 to 20"]);
    lab.refuses("train resnet --set network.width=512", &["network.width = 512", "4 to 256"]);
    lab.refuses("train resnet --set network.patterns=true", &["network.patterns", "sparse"]);
}

#[test]
fn a_missing_device_is_refused_before_any_file_is_made() {
    let lab = Lab::new();
    lab.refuses("train resnet --out run --device tpu", &["\"tpu\"", "gpu:N"]);
    lab.refuses("train resnet --out run --device cuda:99", &["cuda:99", "CUDA"]);
    let remedy = if cfg!(feature = "gpu") { "no such adapter" } else { "--features gpu" };
    lab.refuses("train resnet --out run --device gpu:99", &["gpu:99", remedy]);
    assert!(!lab.path("run").exists());
}

#[test]
fn a_resnet_trains_under_the_switches_that_change_the_moves() {
    let lab = Lab::new();
    for variant in ["frysk", "breakthrough"] {
        lab.ok(&format!("train {} --out {variant} --generations 1", TINY.replace("english", variant)));
        lab.ok(&format!("verify {variant}"));
    }
}
