//! `eval`: its contract, repeatability, files and refusals.

use damzero_env::{Outcome, Side};
use serde_json::{Value, json};

use crate::support::{Lab, number};

const BASELINES: &str = "eval alphabeta:2 alphabeta:1 --variant english";

#[test]
fn the_figures_agree_with_each_other() {
    let lab = Lab::new();
    let result = lab.json(&format!("{BASELINES} --games 99 --pdn games.pdn"));
    let [wins, draws, losses, score, elo] = ["wins", "draws", "losses", "score", "elo"].map(|key| number(&result[key]));
    let pairs: [f64; 5] = serde_json::from_value(result["pairs"].clone()).unwrap();
    assert_eq!((wins + draws + losses, pairs.iter().sum::<f64>()), (100.0, 50.0));
    assert_eq!(2.0 * wins + draws, (0..5).map(|points| points as f64 * pairs[points]).sum::<f64>());
    assert!((score - (wins + draws / 2.0) / 100.0).abs() < 1e-9);
    assert!((elo - 400.0 * (score / (1.0 - score)).log10()).abs() < 1e-6);
    assert!(0.0 < number(&result["elo_low"]) && number(&result["elo_low"]) < elo && elo < number(&result["elo_high"]));
    assert_eq!((&result["distinct_games"], &result["forfeits"]), (&json!(100), &json!(0)));
    let games = lab.games("games.pdn");
    let won_by = |side| games.iter().filter(|record| record.game.outcome() == Some(Outcome::Win(side))).count();
    assert!(result["white_wins"] == won_by(Side::White) && result["black_wins"] == won_by(Side::Black));
    assert_eq!(number(&result["as_white"][0]) + number(&result["as_black"][0]), wins);
    let plies: usize = games.iter().map(|record| record.game.moves().len()).sum();
    assert_eq!((100.0 * number(&result["mean_plies"])).round(), plies as f64);
}

#[test]
fn the_seed_decides_the_games_and_threads_do_not() {
    let lab = Lab::after("train smoke --variant russian --out a --generations 2");
    let play = |flags: &str| {
        let result =
            lab.timeless_match(&format!("eval a a@1,search=alphabeta --sims 20 --games 20 --pdn games.pdn {flags}"));
        (result, lab.timeless_games("games.pdn"))
    };
    assert_eq!(play("--threads 1"), play("--threads 2"));
    assert_ne!(play("--threads 2").1, play("--seed 2").1);
}

#[test]
fn a_sequential_test_stops_at_the_right_verdict() {
    let lab = Lab::new();
    let test = |line: &str, threads: u32| lab.timeless_match(&format!("{line} --sprt 0,50 --threads {threads}"));
    let (better, worse) = (test(BASELINES, 1), test("eval alphabeta:1 alphabeta:2 --variant english", 2));
    assert_eq!((&better["sprt"]["accepted"], &worse["sprt"]["accepted"]), (&json!("H1"), &json!("H0")));
    assert!(number(&better["sprt"]["llr"]) >= 19f64.ln() && number(&better["games"]) < 500.0);
    assert_eq!(better, test(BASELINES, 2));
    assert!(lab.ok(&format!("{BASELINES} --sprt -5,5 --games 4")).contains("no verdict"));
    lab.write("one.fen", "W:W31-50:B1-20\n");
    let used_up = lab.ok("eval builtin builtin --sims 2 --openings one.fen --sprt 0,10");
    assert!(used_up.contains("more openings are needed"), "{used_up}");
}

#[test]
fn saved_games_replay_in_every_rule_set() {
    let lab = Lab::new();
    for variant in damzero_env::RULE_SETS {
        let result = lab.json(&format!("eval alphabeta:1 random --variant {variant} --games 6 --pdn games.pdn"));
        let check = lab.json("pdn check games.pdn");
        assert_eq!((&check["games"], &check["errors"], &check["warnings"]), (&json!(6), &json!([]), &json!([])));
        let is_won = |record: &damzero_env::pdn::Record| {
            let winner = record.game.bounded_outcome().unwrap().winner().map(|side| side.to_string());
            record.tags.iter().any(|(tag, name)| Some(tag) == winner.as_ref() && name == "alphabeta:1")
        };
        assert_eq!(result["wins"], lab.games("games.pdn").into_iter().filter(is_won).count(), "{variant}");
    }
}

#[cfg_attr(windows, ignore = "needs signals")]
#[test]
fn an_interrupted_match_reports_what_it_has() {
    let lab = Lab::new();
    let child = lab.start_until(&format!("{BASELINES} --games 10000000 --out match --json"), "match", 3);
    crate::support::send_signal(&child, "INT");
    let output = child.wait_with_output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &result["interrupted"]), (Some(1), &json!(true)));
    assert_eq!(result["games"], 2 * (lab.text("match").lines().count() - 1));
}

#[test]
fn openings_come_from_files_and_repeats_are_no_samples() {
    let lab = Lab::new();
    lab.write("one.fen", "\u{feff}My openings\r\n\r\nB:W21-32:B1-12 11-15 23-19\r\n");
    lab.write("two.pdn", "1. 9-13 22-18 *\n\n1. 9-14 9-13 *\n\n1. 12-16 24-20 *\n");
    lab.ok(&format!("{BASELINES} --openings one.fen --games 4 --pdn games.pdn"));
    assert_eq!(lab.text("games.pdn").matches("1. 11-15 23-19").count(), 4);
    let (_, result, notes) = lab.outcome(&format!("{BASELINES} --openings two.pdn --games 4"));
    assert!(result["games"] == 4 && notes.contains("line 3") && notes.contains("skipped game 2"), "{notes}");

    lab.write("forced.fen", "W:W18:B14\n");
    let (_, result, notes) = lab.outcome(&format!("{BASELINES} --openings forced.fen --games 20"));
    assert!(
        result["repeated_pairs"] == 9 && notes.contains("pairs repeat") && notes.contains("for 1 line(s) only"),
        "{result} {notes}"
    );
    assert_eq!(lab.json(&format!("{BASELINES} --openings unbalanced --games 10"))["distinct_games"], 10);
}

#[test]
fn perfect_scores_give_bounds() {
    let lab = Lab::new();
    let won = lab.json("eval alphabeta:4 random --games 10");
    assert!(won["score"] == 1.0 && won["elo"].is_null() && won["elo_high"].is_null() && number(&won["elo_low"]) > 0.0);
    let lost = lab.ok("eval random alphabeta:4 --games 10");
    assert!(lost.contains("at most -") && !lost.contains("NaN") && !lost.contains("inf"), "{lost}");
}

#[cfg(unix)]
#[test]
fn an_engine_that_hangs_forfeits_loudly() {
    let lab = Lab::new();
    lab.write("mock", crate::support::MOCK_ENGINE);
    let line = "eval random \"hub:sh mock 'sleep 60',timeout=1\" --games 2 --threads 2 --pdn games.pdn";
    let (status, result, notes) = lab.outcome(line);
    assert_eq!((status, &result["forfeits"], &result["wins"]), (Some(0), &json!(2), &json!(2)), "{notes}");
    assert!(notes.contains("FORFEIT in game 2") && notes.contains("WARNING") && notes.contains("within"), "{notes}");
    assert!(result["without_forfeits"].is_null());
    assert_eq!(lab.json("pdn check games.pdn")["games"], 2);
    assert_eq!(lab.text("games.pdn").matches("[Termination \"forfeit").count(), 2);
}

#[test]
fn bad_input_is_refused_before_any_game() {
    let lab = Lab::after("train smoke --variant english --out a --generations 2");
    lab.ok("train smoke --variant russian --out b --generations 1");
    lab.write("bad.fen", "W:W21:B1\nW:W99:B1\n");
    lab.write("kept.pdn", "precious");
    let cases: &[(&str, &[&str])] = &[
        ("a b", &["russian", "english"]),
        ("a random --variant italian", &["english", "italian"]),
        ("a@7 random", &["no generation 7", "1, 2"]),
        ("a@best random", &["damzero rate a"]),
        ("a randm", &["randm", "`random`"]),
        ("a,sim=5 random", &["`sims`"]),
        ("a random --openings absent.fen", &["cannot read absent.fen"]),
        ("a random --openings bad.fen", &["bad.fen, line 2"]),
        ("a hub:./absent", &["does not start", "./absent"]),
        ("a random --games 0", &["--games"]),
        ("a random --sprt 10,0", &["--sprt"]),
        ("a random --sims 5 --move-time 1s", &["--sims"]),
    ];
    for (arguments, words) in cases {
        lab.refuses(&format!("eval {arguments} --out match --pdn kept.pdn --force"), words);
    }
    lab.refuses("eval a random --pdn absent/games.pdn", &["no directory absent"]);
    lab.refuses("eval a random --out kept.pdn", &["kept.pdn", "not a damzero match journal"]);
    assert!(!lab.path("match").exists() && lab.text("kept.pdn") == "precious");
}

#[test]
fn threads_are_a_player_option_and_too_many_threads_or_pieces_are_refused() {
    let lab = Lab::new();
    let result = lab.json("eval builtin,search=alphabeta,threads=2,nodes=2000 random --games 2 --threads 2");
    assert_eq!(result["wins"], 2);
    assert_eq!(lab.json("eval builtin,threads=2,nodes=2000 random --games 2 --threads 2")["wins"], 2);
    lab.refuses("eval builtin,search=alphabeta,threads=3 random --threads 2", &["3 threads", "--threads"]);
    lab.refuses("eval builtin,endgames=5 random", &["5", "2 to 4"]);
}
