//! Won endings are won, with no option set, and training can learn them.

use crate::support::{Lab, number, own_engine, reference_data};

/// Each side of the match plays White once, so a player that wins every ending against perfect defence scores half.
#[test]
#[ignore = "needs ../shared/data"]
fn hub_wins_the_reference_endings() {
    for variant in ["russian", "english"] {
        let lab = Lab::after(&format!("accuracy random --variant {variant} --positions 1"));
        std::fs::copy(reference_data(&format!("positions/won-endings-{variant}.fen")), lab.path("won.fen")).unwrap();
        let flags = format!("--variant {variant} --openings won.fen --games 80");
        let result = lab.json(&format!("eval {} builtin,endgames=4 {flags}", own_engine("nodes=100")));
        assert_eq!([&result["wins"], &result["losses"], &result["forfeits"]], [40, 40, 0], "{variant}");
    }
}

#[test]
fn play_has_tables_at_full_strength_unless_they_are_turned_off() {
    let lab = Lab::new();
    let builds_tables = |flags: &str| {
        lab.ok(&format!("play --variant russian --fen W:WKa1,Kc1,Kg1:BKh6 --side black {flags}"));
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
        number(&lab.json(&format!("accuracy {pieces},sims=1 --pieces 3 --positions 2000"))["network_value"]["share"])
    };
    let (untaught, taught) = (right_values(0), right_values(3));
    assert!(taught > untaught + 0.05, "{untaught} and {taught}");
    lab.refuses("train --set selfplay.endgame_pieces=5", &["selfplay.endgame_pieces = 5", "2, 3 or 4"]);
}
