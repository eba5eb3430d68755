//! Input past every limit, and at the extremes of the game, under a cap on memory and CPU time.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::Output;

use crate::support::Lab;

/// The caps are far above what any case needs, so that only unbounded work meets them.
fn capped(lab: &Lab, line: &str, input: &str) -> Output {
    let script = format!(r#"ulimit -d 1500000 && ulimit -t 60 && exec "$0" "$@" < {input}"#);
    lab.wrapped(&["sh", "-c", &script], line).output().unwrap()
}

#[test]
fn input_past_a_limit_is_refused() {
    let lab = Lab::new();
    File::create(lab.path("huge")).unwrap().set_len(8 << 30).unwrap();
    lab.write("nested.pdn", format!("1. 32-28 {} *", "(".repeat(1_000_000)));
    lab.write("nested.toml", format!("seed = {}", "[".repeat(500_000)));
    lab.write("long", format!("W:W{}:B1\n", "31,".repeat(1_000_000)));
    lab.write(
        "grid.toml",
        format!("budget.evaluations = 1\ngrid.network.width = [32, 64]\nseeds = {:?}", Vec::from_iter(0..50_000)),
    );
    for (line, input, words) in [
        ("pdn check huge", "/dev/null", "512 MiB"),
        ("eval random random --openings huge", "/dev/null", "MiB"),
        ("solve random huge", "/dev/null", "MiB"),
        ("train huge", "/dev/null", "1 MiB"),
        ("train /dev/zero", "/dev/null", "1 MiB"),
        ("perft --variant huge --depth 1", "/dev/null", "1 MiB"),
        ("experiment huge", "/dev/null", "1 MiB"),
        ("info huge", "/dev/null", "not a damzero bot"),
        ("eval random random --out huge", "/dev/null", "not a damzero match journal"),
        ("pdn check nested.pdn", "/dev/null", "1000"),
        ("train nested.toml", "/dev/null", "nested.toml"),
        ("moves", "long", "longer"),
        ("experiment grid.toml", "/dev/null", "1000"),
        ("train --set network.width=1000000000", "/dev/null", "4096"),
        ("train resnet --set network.blocks=1000000", "/dev/null", "20"),
        ("accuracy random --pieces 9", "/dev/null", "4"),
        ("eval alphabeta:99 random", "/dev/null", "16"),
    ] {
        let output = capped(&lab, line, input);
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.code() == Some(2) && text.contains(words) && text.len() < 2000, "{line}: {text:.2000}");
    }
    assert!(!lab.path("runs").exists());
}

#[test]
fn a_million_starts_fit_in_300_megabytes() {
    let lab = Lab::new();
    lab.write("starts.fen", "W:W31,32:B1,2\n".repeat(1_000_000));
    let line = "train smoke --generations 1 --threads 1 --set selfplay.starts=starts.fen --set rating.share=0";
    let output = lab.wrapped(&["sh", "-c", r#"ulimit -d 300000 && exec "$0" "$@""#], line).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_very_long_game_is_annotated() {
    let lab = Lab::new();
    let moves = "50-45 1-6 45-50 6-1 ".repeat(2000);
    lab.write("long.pdn", format!("[GameType \"40\"][FEN \"W:WK49,K50:BK1,K2\"] {moves} *"));
    let output = capped(&lab, "analyze long.pdn --bot builtin,endgames=0,sims=0 --threads 2 --json", "/dev/null");
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("\"mark\"").count(), 8000);
}

#[test]
fn the_most_crowded_positions_are_searched() {
    let lab = Lab::new();
    lab.write("large.toml", "base = 'russian'\nboard_size = 12\nnotation = 'numeric'");
    lab.ok("train smoke --variant large.toml --out large --generations 1 --set selfplay.games=2");
    for (bot, fen) in [
        ("builtin --variant russian", "W:WK4,K5,K12,K20,K21,K28,K30,K32:B6,7,8,14,15,22,23,24"),
        ("builtin", "W:WK2,K12,K35,K42,K45:B7,8,13,15,17,19,20,27,29,30,33,37,38,40"),
        ("large", "W:WK1,K3,K6,K7,K31,K42,K66,K70,K72:B8-12,20,21,23,24,27,32,34,36,40,44,45,47,48,56-61,K67"),
    ] {
        lab.write("start", fen);
        let (name, variant) = bot.split_once(' ').unwrap_or((bot, ""));
        let line = format!("eval {name} {name},search=alphabeta {variant} --openings start --games 2 --sims 200");
        let output = capped(&lab, &format!("{line} --pdn games.pdn --threads 1"), "/dev/null");
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        let variant = if name == "large" { "--variant large.toml" } else { variant };
        assert_eq!(lab.json(&format!("pdn check games.pdn {variant}"))["games"], 2);
    }
}
