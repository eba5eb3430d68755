use crate::support::Lab;

fn play(lab: &Lab, flags: &str, input: &str) -> String {
    lab.converse(&format!("play {flags}"), input).0
}

fn assert_in_order(output: &str, parts: &[&str]) {
    parts.iter().fold(output, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is missing, or out of order, in:\n{output}")).1
    });
}

#[test]
fn bad_moves_are_explained_and_the_game_goes_on() {
    let long = "9".repeat(10_000);
    let input = format!("\u{feff}27-23\r\n27x11\r\nhnit\r\n{long}\r\nlevel 3\r\nundo\r\n27x18x11\r\nundo\r\nfen");
    let output = play(&Lab::new(), "--bot random --variant english --fen W:W27:B1,15,16,23,24", &input);
    let expected = [
        "You must capture",
        "\"27-23\" is not a legal move",
        "ambiguous: write 27x18x11 or 27x20x11",
        "neither a move nor a command",
        "longer than 4096 bytes",
        "random has no levels",
        "no move to take back",
        "Black plays",
        "W:W27:B1,15,16,23,24",
    ];
    assert_in_order(&output, &expected);
}

#[test]
fn boards_face_the_player_and_name_their_squares() {
    let lab = Lab::new();
    let rows = |flags: &str, input: &str| -> Vec<String> {
        let output = play(&lab, &format!("--bot random {flags}"), input);
        assert!(!output.contains('\x1b'));
        let board = output.rsplit("\n\n").nth(1).unwrap();
        board.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    };
    assert_eq!(rows("", "")[9], "w w w w w 46 47 48 49 50");
    assert_eq!(rows("--variant english", "")[7], "b b b b 4 3 2 1");
    assert_eq!(rows("--variant english", "flip")[7], "w w w w 29 30 31 32");
    assert_eq!(rows("--variant spanish", "")[7], "w w w w 4 3 2 1");
    assert_eq!(rows("--variant canadian", "")[11], "w w w w w w 67 68 69 70 71 72");
    assert_eq!(rows("--variant russian --fen B:WKc1:Bh8", "")[7..], ["8 b . . .", "h g f e d c b a"]);
}

#[test]
fn a_game_is_saved_and_no_file_is_lost() {
    let lab = Lab::after("train smoke --out run");
    lab.write("old game.pdn", "precious");
    lab.write("game-1.pdn", "precious");
    let input = "hint\nlevel 2\n32-28\nlevel 7\nresign\n31-27\nsave old game.pdn\nsave no/such.pdn\nsave\n";
    let output = play(&lab, "--bot run --sims 30", input);
    let expected =
        ["policy", "level 2", "Black plays", "you resigned", "is over", "exists", "no directory", "game-2.pdn"];
    assert_in_order(&output, &expected);
    assert_eq!([lab.text("old game.pdn"), lab.text("game-1.pdn")], ["precious"; 2]);
    assert_in_order(&lab.text("game-2.pdn"), &["[Black \"run at level 2\"]", "[Result \"0-2\"]", "1. 32-28"]);
    assert_in_order(&play(&lab, "--bot run --fen W:W28:B23", "28x19\nsave! old game.pdn"), &["White wins", "Saved"]);
    assert_in_order(&lab.text("old game.pdn"), &["[Result \"2-0\"]", "1. 28x19"]);
    lab.refuses("play --bot run --level 11", &["1 (beginner) to 10"]);
    lab.refuses("play --bot run --variant english", &["plays international"]);
}

#[test]
fn three_move_starts_from_a_ballot_that_only_a_seed_repeats() {
    let lab = Lab::new();
    let games = |seed: &str| play(&lab, &format!("--bot random --variant three-move {seed}"), &"new\n".repeat(8));
    assert_eq!(games("--seed 1"), games("--seed 1"));
    assert_ne!(games(""), games(""));
    let output = play(&lab, "--bot random --variant three-move", "undo");
    assert_in_order(&output, &["The ballot is", "White plays", "Move 3, Black", "no move to take back"]);
}
