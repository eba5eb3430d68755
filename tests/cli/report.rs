//! `report`, and the reports that `train` keeps up to date.

use std::fs;

use serde_json::Value;

use crate::support::{Lab, slashed};

const CHARTS: &str =
    "strength calibration policy-loss value-loss policy-entropy draw-rate wrong-stops game-length speed";
const TINY: &str = "train smoke --set selfplay.games=4";

/// What a browser saves from a download link.
fn download(page: &str, name: &str) -> Vec<u8> {
    let link = page.split_once(&format!("download=\"{name}\" href=\"data:")).unwrap().1.split('"').next().unwrap();
    let mut parts = link.split_once(',').unwrap().1.split('%');
    let start = parts.next().unwrap().bytes();
    let escaped = |part: &str| [&[u8::from_str_radix(&part[..2], 16).unwrap()], &part.as_bytes()[2..]].concat();
    start.chain(parts.flat_map(escaped)).collect()
}

fn shows_generations(page: &str, count: usize) -> bool {
    page.contains(&format!("Generations</th><td>{count}</td>"))
}

#[test]
fn the_charts_hold_the_figures_of_the_run() {
    let lab = Lab::new();
    let said = slashed(&lab.ok("train smoke --out run"));
    assert!(["run/report.html", "run/progress.svg", "run/tensorboard"].iter().all(|name| said.contains(name)));
    assert!(lab.ok("report run --charts new --out new/page.html").contains("new/page.html"));
    let (page, lines) = (lab.text("new/page.html"), lab.metrics("run"));
    assert!(page == lab.text("run/report.html") && lab.read("new/progress.svg") == lab.read("run/progress.svg"));
    assert!(page.contains("relative to alphabeta:4, with 8 simulations a move") && !page.contains("class=\"warning"));
    assert!(!page.contains("<script") && !page.contains(" src=") && !page.contains(lab.path("").to_str().unwrap()));
    assert_eq!(page.matches("href=").count(), page.matches("href=\"data:").count());
    for file in CHARTS.split(' ').flat_map(|name| [format!("{name}.svg"), format!("{name}.csv")]) {
        assert!(download(&page, &file) == lab.read(&format!("new/{file}")), "{file}");
    }

    let is_near = |cell: &str, figure: &Value| {
        let (cell, figure) = (cell.parse::<f64>().unwrap(), figure.as_f64().unwrap());
        (cell - figure).abs() <= 1e-5 * figure.abs()
    };
    let plotted = [
        ("policy-loss", "policy_loss"),
        ("value-loss", "value_loss"),
        ("policy-entropy", "policy_entropy"),
        ("draw-rate", "draw_rate"),
        ("game-length", "game_length"),
        ("speed", "evaluations_per_s"),
    ];
    for (name, key) in plotted {
        let rows = lab.table(&format!("new/{name}.csv"));
        for (row, line) in rows[..lines.len()].iter().zip(&lines) {
            assert!(is_near(&row["cpu_s"], &line["cpu_s"]) && is_near(&row[key], &line[key]), "{name}: {row:?}");
        }
    }
    let newest = lines.iter().rfind(|line| line["elo"].is_object()).unwrap();
    let row = lab.table("new/strength.csv").pop().unwrap();
    assert!(is_near(&row["generation"], &newest["generation"]));
    assert_eq!(row["bounded"] == "true", newest["elo"]["value"].is_number());
    let has_end = |end: &str| newest["elo"][end].is_number() && is_near(&row[end], &newest["elo"][end]);
    assert!(has_end("low") || has_end("high"));

    lab.ok("report run --x-axis evaluations --charts new");
    assert!(is_near(&lab.table("new/strength.csv").pop().unwrap()["evaluations"], &newest["evaluations"]));
    assert!(is_near(&lab.table("new/value-loss.csv")[0]["evaluations"], &lines[0]["evaluations"]));
}

#[cfg(unix)]
#[test]
fn several_runs_show_what_differs_and_their_names_stay_text() {
    let lab = Lab::after(&format!("{TINY} --generations 2 --out 'runs/=<b>&' --set learner.reuse=3"));
    lab.ok(&format!("{TINY} --generations 1 --out runs/b --variant english"));
    lab.ok("report 'runs/=<b>&' runs/b ./runs/b --charts charts");
    let page = lab.text("report.html");
    assert!(page.contains("2 runs") && page.contains("=&lt;b&gt;&amp;") && !page.contains("<b>"));
    assert!(page.contains("learner.reuse</th><td>3.0</td><td>") && !page.contains("network.width</th>"));
    for words in ["different rules", "b: Only one generation", "No checkpoint is rated"] {
        assert!(page.contains(words), "{words}");
    }
    let names: Vec<String> = lab.table("charts/speed.csv").iter().map(|row| row["series"].clone()).collect();
    assert_eq!(names, ["'=<b>&", "'=<b>&", "b"]);
}

#[test]
fn ratings_at_different_simulations_are_not_called_comparable() {
    let lab = Lab::after("train smoke --out a");
    lab.ok("train smoke --out b --set rating.simulations=6");
    lab.ok("report a b");
    let page = lab.text("report.html");
    assert!(page.contains("differ in rating.simulations") && !page.contains("simulations a move"));
    assert!(!page.contains("different rules"));
}

#[test]
fn collapsed_openings_are_named_by_train_and_by_report() {
    let lab = Lab::new();
    let settings = "--set selfplay.games=6 --set selfplay.random_plies=0 --set selfplay.gumbel.noise=0";
    let progress = lab.progress(&format!("train smoke --out run --generations 10 {settings}"));
    for text in [progress, lab.ok("report run"), lab.text("run/report.html")] {
        assert!(text.contains("Openings have collapsed"), "{text}");
    }
}

#[test]
fn damaged_or_missing_metrics_are_named_and_the_rest_is_shown() {
    let lab = Lab::after(&format!("{TINY} --generations 3 --out run"));
    let damaged = lab.text("run/metrics.jsonl").replace("\"generation\":2,", "\"generation\":7,").replace('\n', "\r\n");
    lab.write("run/metrics.jsonl", damaged + "{\"version\":1,\"gener");
    let progress = lab.progress("report run --charts charts");
    for text in [progress, lab.text("run/report.html")] {
        assert!(text.contains("Left out 1 line(s) that cannot be read. The first: metrics.jsonl line 2"), "{text}");
    }
    assert_eq!(lab.table("charts/speed.csv").iter().map(|row| &row["generation"]).collect::<Vec<_>>(), ["1", "3"]);

    fs::remove_file(lab.path("run/metrics.jsonl")).unwrap();
    lab.ok("report run");
    assert!(lab.text("run/report.html").contains("No generation is recorded"));
}

#[test]
fn bad_input_writes_nothing() {
    let lab = Lab::after(&format!("{TINY} --generations 1 --out run"));
    let many: Vec<String> = (0..22).map(|number| format!("copy{number}")).collect();
    for name in &many {
        fs::create_dir(lab.path(name)).unwrap();
        lab.write(&format!("{name}/run.json"), lab.read("run/run.json"));
    }
    let before = lab.snapshot("");
    lab.refuses("report run nowhere", &["nowhere", "does not exist"]);
    lab.refuses("report run/games", &["run/games", "not a training run"]);
    lab.refuses("report run --out missing/page.html --charts charts", &["--out", "missing"]);
    lab.refuses("report run --out run/metrics.jsonl", &["run/metrics.jsonl", "belongs to the run"]);
    lab.refuses("report run --out page.html --charts run/run.json", &["--charts", "is a file"]);
    lab.refuses(&format!("report {}", many.join(" ")), &["1 to 21 runs, not 22"]);
    assert!(lab.snapshot("") == before);
    lab.ok(&format!("report {} --charts charts", many[1..].join(" ")));
}

#[cfg_attr(windows, ignore = "needs signals")]
#[test]
fn a_live_run_has_a_report_and_completes_it_after_ctrl_c() {
    let lab = Lab::new();
    let child = lab.start_until_it_says(&format!("{TINY} --out run --time 5m"), "generation 3:");
    let early_page = fs::read_to_string(lab.path("run/report.html"));
    crate::support::send_signal(&child, "INT");
    assert!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("run/report.html"));
    assert!(early_page.unwrap().contains("Generations</th>"));
    assert!(shows_generations(&lab.text("run/report.html"), lab.metrics("run").len()));
}

#[test]
fn unwritable_reports_do_not_stop_training_and_are_made_up_for_later() {
    let lab = Lab::after(&format!("{TINY} --generations 1 --out run"));
    fs::remove_file(lab.path("run/report.html")).unwrap();
    fs::create_dir(lab.path("run/report.html")).unwrap();
    fs::remove_dir_all(lab.path("run/tensorboard")).unwrap();
    lab.write("run/tensorboard", "in the way");
    let (said, progress) = lab.converse("train --out run --generations 3", "");
    assert_eq!(lab.metrics("run").len(), 3);
    assert!(progress.contains("warning: cannot write run/report.html") && !said.contains("report.html"));

    fs::remove_dir(lab.path("run/report.html")).unwrap();
    fs::remove_file(lab.path("run/tensorboard")).unwrap();
    fs::create_dir(lab.path("run/tensorboard")).unwrap();
    for leftover in [".report.html.aB3dE9", ".progress.svg.aB3dE9", "tensorboard/.draft.aB3dE9", "tensorboard/draft"] {
        lab.write(&format!("run/{leftover}"), "half");
    }
    lab.ok("train --out run --generations 3");
    assert!(shows_generations(&lab.text("run/report.html"), 3));
    assert!(lab.snapshot("run").values().all(|bytes| bytes != b"half"));
    assert_eq!(lab.snapshot("run/tensorboard").len(), 1);
}
