//! `damzero analyze`.

use serde_json::Value;

use crate::support::Lab;

/// 33-28 hands over the last man, and 33-29 would have drawn or won.
const BLUNDER: &str = "[Event \"Café\"]\n[GameType \"20\"]\n[FEN \"W:W33:B22\"]\n1. 33-28 {oops} 22x33 *\n\n";

fn lab() -> Lab {
    let lab = Lab::new();
    lab.ok("train smoke --out run");
    lab
}

#[test]
fn positions_get_lines_and_the_bare_network() {
    let lab = lab();
    let output = lab.ok("analyze --bot run --sims 200 --json --fen W:W31-50:B1-20 --fen W:W28:B23 --fen B:W28:B");
    let reports: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let sum = |list: &Value, key: &str| list.as_array().unwrap().iter().map(|one| one[key].as_f64().unwrap()).sum();
    let (lines, policy) = (&reports[0]["lines"], &reports[0]["network"]["policy"]);
    assert_eq!((lines.as_array().unwrap().len(), sum(lines, "visits")), (9, 200.0));
    assert!(f64::abs(sum(policy, "probability") - 1.0) < 1e-4);
    let gap = |key: &str, scale: fn(f64) -> f64| {
        scale(policy[0][key].as_f64().unwrap()) - scale(policy[8][key].as_f64().unwrap())
    };
    assert!((gap("logit", |logit| logit) - gap("probability", f64::ln)).abs() < 1e-3);
    let win = &reports[1]["lines"][0];
    assert_eq!((&win["move"], &win["line"][0]), (&"28x19x23".into(), &"28x19".into()));
    assert_eq!((&win["proof"], &win["win"]), (&"win in 1".into(), &1.0.into()));
    assert_eq!(reports[2]["verdict"], "White wins: Black has no pieces left.");

    let table = lab.ok("analyze --bot run --sims 50 W:W28:B23");
    assert!(table.contains("28x19  100%") && table.contains("46    47    48") && !table.contains('\x1b'), "{table}");
    lab.refuses("analyze --bot run W:W99:B1", &["99", "not a square"]);
    lab.refuses("analyze --bot run --variant english", &["plays international"]);
    lab.refuses("analyze --bot random", &["a network is needed"]);
    lab.refuses("analyze --bot run missing.pdn", &["missing.pdn"]);
}

#[test]
fn games_are_annotated_and_a_bad_one_stops_nothing() {
    let lab = lab();
    let text = format!("[Event \"Bad\"]\n1. 32-28 32-27 *\n\n{BLUNDER}").replace('\n', "\r\n");
    lab.write("games.pdn", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    lab.refuses("analyze --bot run --sims 200 games.pdn --out out.pdn", &["game 1, line 2", "32-27"]);
    let annotated = lab.text("out.pdn").replace('\n', " ");
    for part in ["[Event \"Café\"]", "33-28?? {oops | White 0%. Better is 33-29", "22x33 {White 0%}"] {
        assert!(annotated.contains(part), "{part} is not in {annotated}");
    }
    let again = |threads| lab.ok(&format!("analyze --bot run --sims 200 --pdn out.pdn --json --threads {threads}"));
    assert_eq!(again(1), again(3));
    lab.refuses("analyze --bot run games.pdn --out ./games.pdn", &["same file"]);
}
