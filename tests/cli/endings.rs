//! Won endings are won, with no option set.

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
