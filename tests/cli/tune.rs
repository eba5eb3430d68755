use crate::support::{Lab, kill, number};

const QUICK: &str = "--variant english --sims 24 --adjudicate scores --match-games 20";

#[test]
fn a_bad_start_is_mended_and_the_result_exports() {
    let lab = Lab::new();
    let line = format!("tune builtin,tree.exploration=8,sims=40,variety=0.01 {QUICK} --games 640")
        .replace("games 20", "games 200");
    let result = lab.json(&line);
    assert!(result["start"]["exploration"] == 8.0 && result["start"]["minimax"] == 0.468);
    assert!(number(&result["tuned"]["exploration"]) < 8.0, "{result}");
    assert!(result["match_games"] == 200 && number(&result["elo"]) > 0.0, "{result}");
    let stored = lab.read("tuning-games.log");
    let advice = lab.ok(&line);
    assert!(lab.read("tuning-games.log") == stored);
    lab.ok(advice.lines().last().unwrap().trim().strip_prefix("damzero ").unwrap());
    let bot = damzero_models::Bot::load(lab.path("tuned.safetensors")).unwrap();
    assert_eq!(bot.settings().tree.exploration, number(&result["tuned"]["exploration"]) as f32);
    assert_eq!((bot.limits().simulations, bot.settings().variety), (Some(40), Some(0.01)));
}

#[test]
fn kills_threads_and_a_longer_second_call_change_nothing() {
    let lab = Lab::new();
    let line = format!("tune builtin {QUICK} --games 128");
    let whole = lab.json(&format!("{line} --out whole --threads 1"));
    kill(lab.start_until(&format!("tune builtin {QUICK} --games 100000 --out broken"), "broken", 18));
    assert_eq!(lab.json(&format!("{line} --out broken --threads 3")), whole);
    assert_eq!(lab.text("broken").matches(",tuning=0\"").count(), 2);
    assert_ne!(lab.json(&format!("{line} --out whole --seed 2"))["tuned"], whole["tuned"]);
    lab.ok("verify broken");
}

#[test]
fn values_that_did_not_move_get_no_rating() {
    let said = Lab::new().ok("tune builtin --sims 1 --games 32");
    assert!(said.contains("No value changed") && !said.contains("Elo"), "{said}");
}

#[test]
fn only_a_bots_mcts_is_tuned() {
    let lab = Lab::new();
    lab.write("notes", "mine\n");
    lab.refuses("tune alphabeta:4", &["a network is needed"]);
    lab.refuses("tune builtin,search=alphabeta", &["MCTS"]);
    lab.refuses("tune builtin,elo=-200", &["-200 Elo", "level=10"]);
    lab.refuses("tune builtin,threads=2", &["--threads"]);
    lab.refuses("tune builtin --out notes", &["notes", "not a damzero results store"]);
    lab.refuses("tune builtin --out missing/log", &["missing"]);
    assert!(!lab.path("tuning-games.log").exists() && lab.text("notes") == "mine\n");
}
