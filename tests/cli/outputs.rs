//! Output flags never destroy something else.

use crate::support::Lab;

/// A command for each kind of output, and a file that it writes.
const WRITERS: [(&str, &str); 10] = [
    ("export run --out bot", "bot"),
    ("export run --out bot.onnx", "bot.onnx"),
    ("export run --out rows.csv", "rows.csv"),
    ("export run --format engine --out engine", "engine/damzero-engine.toml"),
    ("export run --format web --out site", "site/index.html"),
    ("eval run random --games 6 --sims 2 --pdn games.pdn", "games.pdn"),
    ("analyze game.pdn --sims 2 --out notes.pdn", "notes.pdn"),
    ("analyze --sims 2 --tree tree.json", "tree.json"),
    ("report run --out page.html", "page.html"),
    ("report run --charts charts", "charts/progress.svg"),
];

fn check_rule(lab: &Lab, command: &str, file: &str) {
    lab.ok(command);
    lab.ok(command);
    let edited = [lab.read(file), b"\n".to_vec()].concat();
    lab.write(file, &edited);
    lab.refuses(command, &[file, "--force"]);
    assert!(lab.read(file) == edited, "{command}");
    lab.ok(&format!("{command} --force"));
    assert!(lab.read(file) != edited, "{command}");
    lab.ok(command);
}

#[test]
fn only_an_unchanged_output_is_replaced_without_force() {
    let lab = Lab::after("train smoke --out run --generations 1");
    lab.write("game.pdn", "1. 32-28 *\n");
    WRITERS.iter().for_each(|(command, file)| check_rule(&lab, command, file));
    let terms = "seeds = [1]\nbudget.evaluations = 1\nrating = { games = 2, simulations = 2 }";
    lab.write("e.toml", format!("preset = 'smoke'\n{terms}\ngrid.learner.reuse = [1, 2]"));
    check_rule(&lab, "experiment e.toml", "runs/e/result.md");
    check_rule(&lab, "report runs/e", "runs/e/result.tex");

    // On another machine, the reports of a run or an experiment are still its own.
    std::fs::remove_dir_all(lab.path("runs/e/earlier")).unwrap();
    std::fs::remove_dir_all(lab.path("cache")).unwrap();
    for command in ["report run", "report runs/e", "experiment e.toml"] {
        lab.ok(command);
    }
    assert!(!lab.path("runs/e/earlier").exists());

    // Nobody can tell there which of them were edited, so those that differ are kept.
    for (command, file, kept) in [
        ("report runs/e", "result.tex", "1-result.tex"),
        ("report runs/e", "result.tex", "2-result.tex"),
        ("report runs/e", "report.html", "1-report.html"),
        ("experiment e.toml", "result.md", "1/result.md"),
    ] {
        let (file, cache) = (format!("runs/e/{file}"), lab.path("cache"));
        let written = lab.read(&file);
        lab.write(&file, kept);
        std::fs::remove_dir_all(cache).unwrap();
        lab.ok(command);
        assert!(lab.read(&file) == written && lab.text(&format!("runs/e/earlier/{kept}")) == kept, "{kept}");
    }
}

#[test]
fn a_slip_in_a_flag_replaces_no_other_file() {
    let lab = Lab::after("train smoke --out run --generations 1");
    lab.ok("export run --out bot.safetensors");
    lab.write("openings.pdn", "1. 32-28 19-23 *\n");
    lab.write("h.toml", "base = 'international'");
    lab.write("fen.json", "W:W31:B1\n");
    lab.ok("eval random random --games 2 --out match --pdn games.pdn");
    let (before, eval) = (lab.snapshot(""), "eval run random --games 2 --sims 2");
    for command in [
        "eval run random --pdn bot.safetensors",
        "eval run random --pdn openings.pdn",
        "analyze openings.pdn --out games.pdn",
        "analyze fen.json --tree fen.json",
        "export run --out match",
        "export run --out games.pdn",
        "export run --variant h.toml --out h.toml",
        "export run --format onnx --out bot.safetensors",
    ] {
        lab.refuses(command, &[command.rsplit(' ').next().unwrap(), "--force"]);
    }
    lab.refuses(&format!("{eval} --force --pdn run/games/000001.pdn"), &["belongs to the run"]);
    lab.refuses(&format!("{eval} --out match.pdn --pdn ./match.pdn"), &["same file"]);
    lab.refuses(&format!("{eval} --openings openings.pdn --pdn run/../openings.pdn"), &["same file"]);
    assert!(lab.snapshot("") == before);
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
