use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::process::Command;

use damzero_models::Bot;

use crate::hub::{Client, declared};
use crate::support::Lab;

const TRAIN: &str = "train smoke --variant english --generations 2 --out run";

/// The program of an exported folder, started somewhere else.
pub fn engine(lab: &Lab, folder: &str, arguments: &[&str]) -> Command {
    let mut command = lab.program(&lab.path(&format!("{folder}/engine{EXE_SUFFIX}")));
    command.args(arguments).current_dir(std::env::temp_dir());
    command
}

#[test]
fn an_export_has_the_same_bytes_each_time_and_plays_as_its_checkpoint() {
    let lab = Lab::after(TRAIN);
    lab.ok("train smoke --variant english --generations 3 --threads 1 --out longer");
    for ending in ["safetensors", "onnx"] {
        lab.ok(&format!("export run --out a.{ending}"));
        lab.ok(&format!("export longer@2 --out b.{ending}"));
        lab.ok(&format!("export a.safetensors --out c.{ending}"));
        lab.ok(&format!("export longer --out d.{ending}"));
        let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| lab.read(&format!("{name}.{ending}")));
        assert!(a == b && a == c && a != d, "{ending}");
    }
    let games = |player: &str| lab.games_of(player, "--sims 40 --seed 5");
    let by_checkpoint = games("run@2");
    fs::remove_dir_all(lab.path("run")).unwrap();
    assert_eq!(games("a.safetensors"), by_checkpoint);
    assert_ne!(games("d.safetensors"), by_checkpoint);
}

#[test]
fn a_bad_bot_is_refused_by_name() {
    let lab = Lab::after(TRAIN);
    lab.ok("export run --out good.bot");
    let good = lab.read("good.bot");
    let changed = |at: usize| [&good[..at], &[good[at].wrapping_add(1)], &good[at + 1..]].concat();
    let after = |text: &str| good.windows(text.len()).position(|part| part == text.as_bytes()).unwrap() + text.len();
    for (name, bytes, word) in [
        ("empty.bot", Vec::new(), "not a damzero bot"),
        ("stub.bot", good[..200].to_vec(), "cut short"),
        ("short.bot", good[..good.len() - 1].to_vec(), "cut short"),
        ("weight.bot", changed(good.len() - 9), "altered"),
        ("header.bot", changed(after(r#"\"generation\":"#)), "altered"),
        ("newer.bot", changed(after(r#"\"version\":"#)), "upgrade damzero"),
    ] {
        lab.write(name, bytes);
        for command in ["hub --bot", "eval random", "export --out out.onnx"] {
            lab.refuses(&format!("{command} {name}"), &[name, word]);
        }
    }
    for command in ["hub --bot", "eval random", "export --out out.onnx"] {
        lab.refuses(&format!("{command} good.bot --variant russian"), &["good.bot", "english, not russian"]);
    }
    assert!(!lab.path("out.onnx").exists());
}

#[test]
fn options_are_stored_or_refused() {
    let lab = Lab::after(TRAIN);
    lab.ok("export run,sims=77,tree.minimax=0.25 --out tuned.bot");
    let bot = Bot::load(lab.path("tuned.bot")).unwrap();
    assert_eq!((bot.limits().simulations, bot.settings().tree.minimax), (Some(77), 0.25));
    for format in ["bot", "web"] {
        lab.refuses(&format!("export run,sims=5,depth=3 --format {format} --out out"), &["depth=3", "--format engine"]);
    }
    lab.refuses("export run --calibrate --format onnx --out out", &["--calibrate"]);
    lab.refuses("export run,sims=5 --format onnx --out out", &["sims=5", "no search"]);
    lab.refuses("export alphabeta:3 --format engine --out out", &["a network is needed"]);
    assert!(!lab.path("out").exists());
}

#[test]
fn nothing_of_value_is_overwritten() {
    let lab = Lab::after(TRAIN);
    lab.ok("export run --out run/my.bot");
    fs::create_dir(lab.path("notes")).unwrap();
    lab.write("notes/README.md", "mine");
    let before = lab.snapshot("");
    for format in ["bot", "onnx", "engine", "web"] {
        let export = format!("export run@1 --format {format} --out");
        for own in ["run/run.json", "run/rated.json", "run/checkpoints/000002.safetensors", "notes/../run/state/new"] {
            lab.refuses(&format!("{export} {own}"), &[own, "belongs to the run"]);
        }
        for place in ["run", "notes", ".", "missing/out", "notes/README.md/out"] {
            lab.refuses(&format!("{export} {place}"), &[place]);
        }
    }
    lab.refuses("export run --out new/", &["--format engine"]);
    lab.refuses("export run --format onnx --out run/my.bot", &["--force"]);
    lab.refuses("export run --format engine --out run/my.bot", &["not a folder"]);
    assert!(lab.snapshot("") == before && !lab.path("missing").exists() && !lab.path("new").exists());
}

#[test]
fn an_engine_folder_runs_wherever_it_is_moved() {
    let lab = Lab::after(TRAIN);
    lab.ok("export builtin --format engine --out first/");
    assert!(lab.text("first/README.md").contains("variants: [standard, fromPosition]"));
    lab.write("first/.DS_Store", "");
    lab.ok("export run,nodes=40,variety=0.5,search=alphabeta,tree.minimax_penalty=0.1 --format engine --out first");
    assert_eq!(fs::read_dir(lab.path("")).unwrap().count(), 3, "only cache, first and run");
    lab.write("first/log.txt", "mine");
    lab.refuses("export run --format engine --out first", &["log.txt"]);
    fs::remove_dir_all(lab.path("run")).unwrap();
    fs::rename(lab.path("first"), lab.path("a, b@2 é")).unwrap();

    for arguments in [&[][..], &["hub"], &["hub", "--bot=builtin", "--name=two", "words"]] {
        let mut client = Client::start(engine(&lab, "a, b@2 é", arguments));
        let greeting = client.ask("hub", "wait");
        let values = ["variant", "variety", "search"].map(|name| declared(&greeting, name, "value"));
        assert_eq!(values, ["english", "0.5", "alphabeta"]);
        assert!(client.nodes("level time=100000; go think") < 100);
    }

    fs::rename(lab.path("a, b@2 é"), lab.path("e")).unwrap();
    lab.write("e/damzero-engine.toml", "\u{feff}Level = 3\r\nmove_overhead = 250\r\n");
    let greeting = Client::start(engine(&lab, "e", &[])).ask("hub", "wait");
    assert_eq!(["level", "move-overhead"].map(|name| declared(&greeting, name, "value")), ["3", "250"]);
    let fails = |words: [&str; 2]| {
        let output = engine(&lab, "e", &["hub"]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.code() == Some(2) && words.iter().all(|word| said.contains(word)), "{said}");
    };
    for (settings, word) in [("version = 2", "upgrade"), ("levle = 3", "level"), ("level = 30", "1 (beginner)")] {
        lab.write("e/damzero-engine.toml", settings);
        fails(["damzero-engine.toml", word]);
    }
    fs::remove_file(lab.path("e/damzero-engine.toml")).unwrap();
    fails(["damzero-engine.toml", "is missing"]);
}

#[test]
fn a_site_replaces_only_an_earlier_site_and_needs_a_sparse_network() {
    let lab = crate::formats::stored("1");
    lab.refuses("export resnet.safetensors --format web --out site", &["resnet.safetensors", "only a sparse network"]);
    lab.ok("export builtin --format web --out site");
    assert_eq!(lab.json("info site/bot.safetensors")["search"]["simulations"], 20_000);
    lab.ok("export run,sims=50 --out short.bot");
    lab.ok("export short.bot --format web --out site");
    let info = lab.json("info site/bot.safetensors");
    assert!(info["variant"] == "house" && info["search"]["simulations"] == 50);
    assert!(!lab.text("site/backend.js").contains("/api/"));
    lab.refuses("export run --format engine --out site", &["not an earlier export"]);
    lab.write("site/CNAME", "example.org");
    lab.refuses("export run --format web --out site --force", &["CNAME"]);
}
