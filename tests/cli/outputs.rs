//! Output flags never destroy something else.

use crate::support::Lab;
use crate::train::snapshot;

#[test]
fn saved_games_replace_no_other_file() {
    let lab = Lab::after("train smoke --out run --generations 1");
    lab.ok("export run --out bot.safetensors");
    lab.write("openings.pdn", "1. 32-28 19-23 *\n");
    lab.ok("eval random random --games 2 --out match");
    let (before, eval) = (snapshot(&lab.path("")), "eval run random --games 2 --sims 2");
    lab.refuses(&format!("{eval} --pdn bot.safetensors"), &["bot.safetensors", "not a .pdn file"]);
    lab.refuses(&format!("{eval} --pdn run/games/000001.pdn"), &["belongs to the run"]);
    lab.refuses(&format!("{eval} --out match.pdn --pdn ./match.pdn"), &["same file"]);
    lab.refuses(&format!("{eval} --openings openings.pdn --pdn run/../openings.pdn"), &["same file"]);
    lab.refuses("analyze openings.pdn --sims 2 --out bot.safetensors", &["not a .pdn file"]);
    lab.refuses("export run --out match", &["match", "results of games"]);
    assert!(snapshot(&lab.path("")) == before);
}

#[cfg(unix)]
#[test]
fn pipes_and_links_are_not_replaced() {
    let lab = Lab::after("train smoke --out run --generations 1");
    lab.write("game.pdn", "1. 32-28 *\n");
    assert!(std::process::Command::new("mkfifo").arg(lab.path("pipe.html")).status().unwrap().success());
    std::os::unix::fs::symlink("nowhere", lab.path("link.html")).unwrap();
    for name in ["pipe.html", "link.html"] {
        for command in [
            "eval run random --pdn",
            "eval run random --out",
            "export run --out",
            "report run --out",
            "analyze game.pdn --out",
        ] {
            lab.refuses(&format!("{command} {name}"), &[name, "not a plain file"]);
        }
        assert!(!lab.path(name).symlink_metadata().unwrap().is_file());
    }
}

#[test]
fn a_sequential_test_ends_when_its_openings_are_used_up() {
    let lab = Lab::new();
    lab.write("one.fen", "W:W31-50:B1-20\n");
    assert!(
        lab.ok("eval builtin builtin --sims 2 --openings one.fen --sprt 0,10").contains("more openings are needed")
    );
}
