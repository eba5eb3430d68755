use serde_json::Value;

use crate::support::{Lab, json_lines, number};

/// 33-28 hands over the last man, and 33-29 would have drawn or won.
const BLUNDER: &str = "[Event \"Café\"]\n[GameType \"20\"]\n[FEN \"W:W33:B22\"]\n1. 33-28 {oops} 22x33 *\n\n";

#[test]
fn positions_get_lines_and_the_bare_network() {
    let lab = Lab::after("train smoke --out run");
    let output =
        lab.ok("analyze --bot run,endgames=0 --sims 200 --json --fen W:W31-50:B1-20 --fen W:W28:B23 --fen B:W28:B");
    let reports = json_lines(&output);
    let sum = |list: &Value, key: &str| list.as_array().unwrap().iter().map(|one| number(&one[key])).sum();
    let (lines, policy) = (&reports[0]["lines"], &reports[0]["network"]["policy"]);
    assert_eq!((lines.as_array().unwrap().len(), sum(lines, "visits")), (9, 200.0));
    assert!(f64::abs(sum(policy, "probability") - 1.0) < 1e-4);
    let gap = |key: &str, scale: fn(f64) -> f64| scale(number(&policy[0][key])) - scale(number(&policy[8][key]));
    assert!((gap("logit", |logit| logit) - gap("probability", f64::ln)).abs() < 1e-3);
    let win = &reports[1]["lines"][0];
    assert_eq!((&win["move"], &win["line"][0]), (&"28x19x23".into(), &"28x19".into()));
    assert_eq!((&win["proof"], &win["win"]), (&"win in 1".into(), &1.0.into()));
    assert_eq!(reports[2]["verdict"], "White wins: Black has no pieces left.");

    let shown = lab.json("analyze --lines 6 --sims 12000")["lines"].clone();
    assert!((0..6).all(|line| number(&shown[line]["visits"]) > 800.0), "{shown}");

    let table = lab.ok("analyze --bot run,endgames=0 --sims 50 W:W28:B23");
    assert!(table.contains("28x19  100%") && table.contains("46    47    48") && !table.contains('\x1b'), "{table}");
    lab.refuses("analyze --bot run W:W99:B1", &["99", "not a square"]);
    lab.refuses("analyze --bot run --variant english", &["plays international"]);
    lab.refuses("analyze --bot random", &["a network is needed"]);
    lab.refuses("analyze --bot run missing.pdn", &["missing.pdn"]);
}

#[test]
fn games_are_annotated_and_a_bad_one_stops_nothing() {
    let lab = Lab::after("train smoke --out run");
    let text = format!("[Event \"Bad\"]\n1. 32-28 32-27 *\n\n{BLUNDER}").replace('\n', "\r\n");
    lab.write("games.pdn", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    lab.refuses("analyze --bot run,endgames=0 --sims 200 games.pdn --out out.pdn", &["game 1, line 2", "32-27"]);
    let annotated = lab.text("out.pdn").replace('\n', " ");
    let blunder = "{White: 1 blunder. Black: no mistakes.} 1. 33-28?? {oops | White 0% after 22x33. Better is 33-29";
    for part in ["[Event \"Café\"]", blunder, "22x33 *"] {
        assert!(annotated.contains(part), "{part} is not in {annotated}");
    }
    let again =
        |threads| lab.ok(&format!("analyze --bot run,endgames=0 --sims 200 --pdn out.pdn --json --threads {threads}"));
    assert_eq!(again(1), again(3));
    lab.refuses("analyze --bot run games.pdn --out ./games.pdn", &["same file"]);
    // A bot does not impose its rules on a game that names others.
    lab.write("other.pdn", "[GameType \"98\"] 1. 32-28 *");
    lab.refuses("analyze --bot run other.pdn", &["antidraughts"]);
}

#[test]
fn a_combination_is_marked_whether_it_is_found_or_missed() {
    let lab = Lab::new();
    lab.write("haarlem.pdn", "1. 32-28 18-23 2. 37-32 23-29 3. 34x23 17-22 4. 28x17 19x26 *");
    let annotated = lab.ok("analyze haarlem.pdn").replace('\n', " ");
    assert!(annotated.contains("37-32?") && annotated.contains("23-29! {A shot: 23-29 "), "{annotated}");
    assert!(annotated.contains("18-23 2.") && annotated.contains("17-22 4."), "{annotated}");
    lab.write("miss.pdn", "[GameType \"20\"]\n[FEN \"W:W10,22,28,32,37,44,50:B2,9,11,17,30,35,40\"]\n1. 10-4 *\n");
    let annotated = lab.ok("analyze miss.pdn --bot builtin,endgames=0 --sims 100000").replace('\n', " ");
    assert!(annotated.contains("10-4??") && annotated.contains("Better is 28-23"), "{annotated}");
}

#[test]
fn a_file_of_positions_is_analysed_like_typed_ones() {
    let (lab, fen) = (Lab::new(), "W:W27,32,33,38,42:B8,12,13,18,24");
    let typed = lab.json(&format!("analyze {fen} --sims 50"));
    for text in [format!("{fen}\r\n"), format!("[FEN \"{fen}\"]\n"), format!("[Event \"Study\"]\n[FEN \"{fen}.\"] *")] {
        lab.write("position.fen", &text);
        assert_eq!(lab.json("analyze position.fen --sims 50"), typed, "{text}");
    }
    for (text, reached) in
        [(format!("{fen} 27-22 18x27"), "W:W32,33,38,42:B8,12,13,24,27"), ("B:W27-35:B".into(), "B:W27-35:B")]
    {
        lab.write("position.fen", &text);
        let typed = lab.json(&format!("analyze {reached} --sims 50"));
        for subject in ["position.fen", &text, &format!("--fen '{text}'")] {
            assert_eq!(lab.json(&format!("analyze {subject} --sims 50")), typed, "{subject}");
        }
    }
    assert_eq!(lab.json(&format!("perft --depth 1 --fen '{fen} 27-22'"))["nodes"], 1);
    let (shown, _) = lab.converse(&format!("play --fen '{fen} 27-22 18x27'"), "fen\n");
    assert!(shown.contains("W:W32,33,38,42:B8,12,13,24,27"));
    lab.refuses(&format!("analyze {fen} 27-28"), &["27-28"]);
    lab.write("problem.pdn", "[FEN \"B:W21,K5:BK17,K14.\"] 1-0");
    lab.refuses("analyze problem.pdn", &["8x8", "--variant"]);
    lab.write("position.fen", "W:W27,99:B8");
    lab.refuses("analyze position.fen", &["position.fen", "99", "not a square"]);
}

#[test]
fn the_score_falls_by_exactly_the_drop_and_nothing_of_the_game_is_lost() {
    let lab = Lab::after("eval alphabeta:2 alphabeta:3 --games 2 --pdn games.pdn");
    for bot in ["builtin,endgames=0,sims=100", "builtin,endgames=0,search=alphabeta,nodes=100"] {
        for game in json_lines(&lab.ok(&format!("analyze games.pdn --bot {bot} --json"))) {
            let moves = game["moves"].as_array().unwrap();
            let score = |one: &Value| number(&one["win"]) + number(&one["draw"]) / 2.0;
            for pair in moves.windows(2) {
                let fall = 1.0 - score(&pair[0]) - score(&pair[1]);
                assert!((fall - number(&pair[1]["drop"])).abs() < 0.005, "{bot}: {pair:?}");
            }
            let marked: Vec<_> = moves.iter().filter(|one| !one["mark"].is_null() && one["mark"] != "!").collect();
            assert!(!marked.is_empty() && marked.iter().all(|one| one["better"][0].is_string()));
            let is_decisive = |one: &&Value| score(one) < 0.24 && score(one) + number(&one["drop"]) > 0.26;
            assert!(marked.iter().copied().filter(is_decisive).all(|one| one["mark"] == "??"));
            assert!(marked.iter().any(|one| one["refutation"][0].is_string()));
        }
    }
    lab.write("notes.pdn", "1. 32-28 $14 (1. 33-28 {also}) 19-23 2-0 {flag fell}");
    let annotated = lab.ok("analyze notes.pdn --sims 20").replace('\n', " ");
    assert!(["$14", "(1. 33-28 {also})", "{flag fell"].iter().all(|part| annotated.contains(part)), "{annotated}");
}

#[test]
fn positions_and_games_are_judged_with_the_tables() {
    let lab = Lab::new();
    let best = &lab.json("analyze --variant english B:WK5,21:BK14,K17")["lines"][0];
    assert_eq!((&best["proof"], number(&best["win"])), (&"win in 33".into(), 1.0));
    lab.write("game.pdn", format!("[GameType \"21\"][FEN \"B:WK5,21:BK14,K17\"] {} *", best["move"].as_str().unwrap()));
    assert_eq!(lab.json("analyze game.pdn")["moves"][0]["win"], 1.0);
}

#[test]
fn no_simulations_are_the_policy_alone() {
    let lab = Lab::after("export builtin,sims=0 --out policy.bot");
    assert_eq!(lab.games_of("policy.bot", ""), lab.games_of("builtin", "--sims 0"));
    for bot in ["builtin --sims 0", "builtin,sims=0,search=alphabeta"] {
        let report = lab.json(&format!("analyze W:W27,32,33,38,42:B8,12,13,18,24 --bot {bot}"));
        let moves = |list: &Value| list.as_array().unwrap().iter().map(|one| one["move"].clone()).collect::<Vec<_>>();
        assert_eq!(moves(&report["lines"]), moves(&report["network"]["policy"]), "{bot}");
        assert_eq!(report["evaluations"], 1, "{bot}");
    }
}
