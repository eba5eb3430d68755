//! Won endings are won, with no option set, and training can learn them.

use crate::support::{Lab, reference_data};

/// Each side of the match plays White once, so a player that wins every ending against perfect defence scores half.
fn hub_wins_all(variant: &str, openings: &str, count: usize) {
    let lab = Lab::new();
    lab.ok(&format!("accuracy random --variant {variant} --positions 1"));
    let engine = shell_words::quote(env!("CARGO_BIN_EXE_damzero"));
    let players = shell_words::join([&format!("hub:{engine} hub,nodes=100"), "builtin,endgames=4"]);
    lab.write("endings.fen", openings);
    let result = lab.json(&format!("eval {players} --variant {variant} --openings endings.fen --games {}", 2 * count));
    assert_eq!([&result["wins"], &result["losses"], &result["forfeits"]], [count, count, 0], "{variant}");
}

#[test]
fn hub_wins_the_reference_endings() {
    for variant in ["russian", "english"] {
        let Some(path) = reference_data(&format!("positions/won-endings-{variant}.fen")) else { return };
        hub_wins_all(variant, &std::fs::read_to_string(path).unwrap(), 40);
    }
}

#[test]
fn play_has_tables_at_full_strength_unless_they_are_turned_off() {
    let lab = Lab::new();
    let builds_tables = |flags: &str| {
        let output =
            lab.run_with_input(&format!("play --variant russian --fen W:WKa1,Kc1,Kg1:BKh6 --side black {flags}"), "");
        assert!(output.status.success(), "{flags}");
        lab.path("cache").exists()
    };
    assert!(!builds_tables("--level 9") && !builds_tables("--bot builtin,endgames=0"));
    assert!(builds_tables("--level 10"));
}

#[test]
fn training_on_the_tables_teaches_their_results() {
    let lab = Lab::new();
    let right_values = |pieces: u32| {
        let settings = format!("--set selfplay.endgame_pieces={pieces} --set selfplay.endgame_share=0.5");
        lab.ok(&format!(
            "train smoke --variant english --out {pieces} --generations 20 --set rating.share=0 {settings}"
        ));
        lab.json(&format!("accuracy {pieces},sims=1 --pieces 3 --positions 2000"))
    };
    let (untaught, taught) = (right_values(0), right_values(3));
    assert!(
        taught["network_value"]["share"].as_f64().unwrap()
            > untaught["network_value"]["share"].as_f64().unwrap() + 0.05,
        "{untaught} and {taught}"
    );
    lab.refuses("train --set selfplay.endgame_pieces=5", &["selfplay.endgame_pieces = 5", "2, 3 or 4"]);
}
