use serde_json::{Value, json};

use crate::support::{Lab, kill, number};

const QUICK: &str = "--sims 4 --games 8 --anchor alphabeta:1";

fn train(lab: &Lab, run: &str, flags: &str) {
    lab.ok(&format!("train smoke --variant english --out {run} --set rating.share=0 --set selfplay.games=16 {flags}"));
}

fn column(ratings: &Value, key: &str) -> Value {
    ratings["players"].as_array().unwrap().iter().map(|player| player[key].clone()).collect()
}

#[test]
fn baselines_come_out_in_order_around_the_anchor() {
    let lab = Lab::new();
    let line = "rate alphabeta:1 alphabeta:2 alphabeta:5 alphabeta:2 --variant english --games 40";
    let ratings = lab.json(&format!("{line} --threads 1"));
    assert_eq!(column(&ratings, "name"), json!(["alphabeta:4", "alphabeta:1", "alphabeta:2", "alphabeta:5"]));
    let [anchor, one, two, five]: [f64; 4] = serde_json::from_value(column(&ratings, "elo")).unwrap();
    assert!(anchor == 0.0 && one < two && two < 0.0 && 0.0 < five, "{ratings}");
    assert_eq!(ratings, lab.json(&format!("{line} --threads 2")));
    let first = &ratings["pairings"][0];
    assert!(first["b"] == "alphabeta:1" && first["games"] == 40 && number(&first["score"]) > 0.5, "{first}");
    let text = lab.ok("rate alphabeta:4 --anchor random --games 6");
    assert!(text.contains("at least ") && text.contains(" 2 alphabeta:4       100   ."), "{text}");
}

#[test]
fn the_best_checkpoint_is_named_and_games_are_played_once() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 13");
    let first = lab.json(&format!("rate a {QUICK}"));
    assert_eq!(column(&first, "generation"), json!([null, 2, 4, 6, 8, 10, 12, 13]));
    let elo = |player: &&Value| number(&player["elo"]);
    let top = first["players"].as_array().unwrap()[1..].iter().max_by(|a, b| elo(a).total_cmp(&elo(b))).unwrap();
    let best = &first["best"][0];
    assert_eq!(best["generation"], top["generation"]);
    assert_eq!(lab.exported("a@best"), lab.exported(top["name"].as_str().unwrap()));
    assert_eq!(best["within_noise"], number(&best["lead_low"]) <= 0.0);

    let again = lab.json(&format!("rate a {QUICK}"));
    assert_eq!((&again["played_games"], &again["reused_games"]), (&json!(0), &first["played_games"]));
    assert_eq!(again["players"], first["players"]);
    let all = lab.json(&format!("rate a --all {QUICK}"));
    assert!(all["players"].as_array().unwrap().len() == 14 && all["reused_games"] == first["played_games"]);
}

#[test]
fn a_lead_is_within_noise_only_if_the_games_allow_a_tie() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 2");
    assert!(lab.ok("rate a --sims 4 --games 2").contains("within noise"));
    // With this much data in one generation, the second checkpoint is far ahead of the first.
    lab.ok("train smoke --variant english --out b --generations 2 --set rating.share=0 --set selfplay.games=2 \
        --set selfplay.games_growth=400");
    let ratings = lab.json("rate b --sims 8 --games 100 --anchor alphabeta:1");
    assert_eq!((&ratings["best"][0]["generation"], &ratings["best"][0]["within_noise"]), (&json!(2), &json!(false)));
}

#[test]
fn runs_share_a_scale_and_their_stored_games() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 2");
    train(&lab, "b", "--generations 2 --seed 2");
    let alone = lab.json(&format!("rate b {QUICK}"));
    let both = lab.json(&format!("rate a b {QUICK}"));
    assert_eq!(both["reused_games"], alone["played_games"]);
    assert_eq!((&both["best"][0]["run"], &both["best"][1]["run"]), (&json!("a"), &json!("b")));
    assert_eq!(lab.json(&format!("rate a@1 b@2 {QUICK}"))["best"], json!([]));
}

#[test]
fn rated_checkpoints_of_a_live_run_outlast_retention() {
    let lab = Lab::new();
    let lean = "--set storage.recent_checkpoints=2 --set storage.spaced_checkpoints=0 --set rating.share=0";
    let line = format!("train smoke --variant english --out a --generations 100000 --threads 1 {lean}");
    let trainer = lab.start_until(&line, "a/metrics.jsonl", 3);
    let (status, ratings, notes) = lab.outcome(&format!("rate a {QUICK}"));
    kill(trainer);
    assert_eq!(status, Some(0), "{notes}");
    lab.ok(&format!("train --out a --generations {}", lab.text("a/metrics.jsonl").lines().count() + 3));
    let kept = lab.json("info a")["run"]["checkpoints"].as_array().unwrap().clone();
    let rated = column(&ratings, "generation").as_array().unwrap()[1..].to_vec();
    assert!(rated.iter().all(|generation| kept.contains(generation)) && kept.len() == rated.len() + 2, "{kept:?}");
}

#[test]
fn a_run_that_cannot_be_written_is_still_rated() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 2");
    // Permissions do not stop root, but these stop anyone.
    ["a/rated.json", "a/rating-games.log"].into_iter().for_each(|name| std::fs::create_dir(lab.path(name)).unwrap());
    let (status, ratings, notes) = lab.outcome(&format!("rate a {QUICK}"));
    assert!(status == Some(0) && notes.contains("--out") && notes.contains("not a@best"), "{notes}");
    assert_eq!(ratings["best"][0]["recorded"], false);
    assert_eq!(lab.json(&format!("rate a {QUICK} --out games"))["players"], ratings["players"]);
    assert_eq!(lab.json(&format!("rate a {QUICK} --out games"))["played_games"], 0);
}

#[test]
fn bad_input_is_refused_and_leaves_the_run_alone() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 2");
    lab.ok("train smoke --out b --generations 1");
    let before = lab.snapshot("a");
    lab.refuses("rate a b", &["international", "english"]);
    lab.refuses("rate a a@9", &["no generation 9", "1, 2"]);
    lab.refuses("rate a --anchor alphabeta", &["depth"]);
    lab.refuses("rate a --out absent/games", &["no directory absent"]);
    lab.refuses("rate a hub:./absent", &["does not start"]);
    lab.refuses("rate alphabeta:4", &["besides the anchor"]);
    assert!(before == lab.snapshot("a"));
}

#[test]
fn a_report_takes_in_the_games_of_rate() {
    let lab = Lab::new();
    train(&lab, "a", "--generations 3 --set rating.simulations=4");
    let curve = || {
        lab.ok("report a --charts charts");
        lab.text("charts/strength.csv")
    };
    assert_eq!(curve().lines().count(), 1);
    let ratings = lab.json("rate a alphabeta:1 random --sims 4 --games 60");
    let rows: Vec<String> = curve().lines().skip(1).map(String::from).collect();
    assert_eq!(rows.len(), 3);
    for (row, elo) in rows.iter().zip(&column(&ratings, "elo").as_array().unwrap()[1..]) {
        let is_close = |cell: &str| cell.parse().is_ok_and(|found: f64| (found - elo.as_f64().unwrap()).abs() < 0.5);
        assert!(row.split(',').any(is_close), "{elo} is not in {row}");
    }
    lab.ok("rate a --games 4");
    assert_eq!(curve().matches("rated with sims=24").count(), 3);
}

#[cfg_attr(windows, ignore = "a command line cannot hold so many names")]
#[test]
fn too_many_players_are_refused_before_any_is_loaded() {
    let names: Vec<String> = (0..5000).map(|number| format!("absent{number}")).collect();
    Lab::new().refuses(&format!("rate {}", names.join(" ")), &["5000 players", "1 to 4999"]);
}

#[test]
fn an_engine_with_another_bot_inherits_no_games() {
    let lab = Lab::new();
    let played = |engine: &str| {
        lab.json(&format!("rate {engine} --variant english {QUICK} --out games"))["played_games"].clone()
    };
    let of_run = crate::support::own_engine("param.endgames=0").replace(" hub,", " hub --bot a,");
    for generations in [1, 2] {
        train(&lab, "a", &format!("--generations {generations}"));
        let _ = std::fs::remove_dir_all(lab.path("folder"));
        lab.ok("export a,endgames=0 --format engine --out folder");
        for engine in ["'hub:./folder/engine hub'", &of_run] {
            assert_eq!([played(engine), played(engine)], [8, 0], "{engine}");
        }
    }
}

#[test]
fn runs_and_results_name_the_commit() {
    let lab = Lab::new();
    let version = lab.ok("--version").trim().replace("damzero ", "");
    let head = std::process::Command::new("git").args(["--git-dir=.git", "rev-parse", "--short=12", "HEAD"]).output();
    let commit = head.map(|output| String::from_utf8(output.stdout).unwrap()).unwrap_or_default();
    assert!(version.contains(commit.trim()), "{version}");
    train(&lab, "a", "--generations 1");
    assert_eq!(lab.json("info a")["run"]["program_version"], version);
    for line in [&format!("rate a {QUICK}"), "eval random random --games 2"] {
        assert_eq!(lab.json(line)["program_version"], version);
    }
    assert!(!String::from_utf8_lossy(&lab.exported("a")).contains(&version));
}
