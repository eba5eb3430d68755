use crate::support::Lab;

const TRAIN: &str = "train smoke --variant english --set selfplay.starts=mine.fen --set selfplay.tactical_share=1";

#[test]
fn a_share_of_the_games_begins_at_the_given_positions() {
    let lab = Lab::new();
    lab.write("mine.fen", "W:W21,22,23:B9,10\r\nB:W27,28:B1,2,3 # a comment\r\n");
    lab.ok(&format!("{TRAIN} --set selfplay.starts_share=0.25 --set selfplay.games=400 --generations 1 --out run"));
    lab.ok("export run --out rows.csv");
    let rows = lab.table("rows.csv");
    let games: u32 = rows.last().unwrap()["game"].parse().unwrap();
    for fen in ["W:W21,22,23:B9,10", "B:W27,28:B1,2,3"] {
        let begun = rows.iter().filter(|row| row["ply"] == "0" && row["fen"] == fen).count();
        assert!((begun as f64 / f64::from(games) - 0.125).abs() < 0.04, "{begun} of {games}");
    }
}

#[test]
fn a_run_keeps_its_starts_and_can_be_repeated_without_their_file() {
    let lab = Lab::new();
    lab.write("mine.fen", "[FEN \"W:W21,22,23,30:B1,9,10\"]\n1. 22-18 *\n\n1. 11-15 23-19 2. 8-11 *\n");
    lab.ok(&format!("{TRAIN} --generations 3 --out whole"));
    lab.ok(&format!("{TRAIN} --generations 1 --out run"));
    lab.ok(&format!("{TRAIN} --generations 2 --out run"));
    assert!(!lab.text("run/run.json").contains("mine.fen"));

    lab.write("mine.fen", "W:W21,22:B9,10\n");
    let before = lab.snapshot("run");
    lab.refuses(&format!("{TRAIN} --generations 3 --out run"), &["selfplay.starts"]);
    assert!(lab.snapshot("run") == before);
    std::fs::remove_file(lab.path("mine.fen")).unwrap();
    assert!(lab.progress(&format!("{TRAIN} --generations 3 --out run")).contains("its own copy"));
    lab.ok("train run/config.toml --out again --generations 3");
    assert!(lab.exported("run") == lab.exported("whole") && lab.exported("again") == lab.exported("whole"));

    let starts = |run: &str| lab.json(&format!("info {run}"))["origin"]["config"]["selfplay"]["starts"].clone();
    lab.ok("train --from run --out branch --generations 1");
    assert!(starts("run").is_string() && starts("branch") == starts("run"));
    std::fs::create_dir(lab.path("sub")).unwrap();
    lab.write("sub/other.fen", "W:W21,22:B9,10\n");
    lab.write("op.fen", "W:W21,22,23:B9,10,11\n");
    let arms = "[[arms]]\nname = 'same'\n[[arms]]\nname = 'other'\nselfplay.starts = 'other.fen'";
    let terms = "from = 'run'\nseeds = [1]\nbudget.evaluations = 1\nrating = { games = 2, openings = 'op.fen' }";
    lab.write("sub/e.toml", format!("{terms}\n{arms}"));
    lab.ok("experiment sub/e.toml");
    let other = starts("runs/e/runs/other/seed-1");
    assert!(starts("runs/e/runs/same/seed-1") == starts("run") && other.is_string() && other != starts("run"));
    std::fs::remove_file(lab.path("op.fen")).unwrap();
    assert!(lab.progress("report runs/e").contains("under three points"));
    let progress = lab.progress("train --from exported.safetensors --out fork --generations 1");
    assert!(progress.contains("had selfplay.starts") && starts("fork") == "", "{progress}");

    lab.write(&format!("run/{}", starts("run").as_str().unwrap()), "fen\tmoves\nW:W21:B9\t\n");
    lab.refuses("train --out run --generations 4", &["starts/", "edited"]);
    assert_eq!(lab.outcome("verify run").0, Some(2));
}

#[test]
fn bad_starts_are_refused_before_a_run_is_made() {
    let lab = Lab::new();
    for (text, words) in [("W:W18:B14\n", "every move is forced"), ("W:W21:B9\nW:W31-50:B1-20\n", "line 2")] {
        lab.write("mine.fen", text);
        lab.refuses(&format!("{TRAIN} --out run"), &["selfplay.starts", "mine.fen", words]);
    }
    lab.refuses("train --out run --set selfplay.starts_share=2", &["starts_share"]);
    assert!(!lab.path("run").exists());
    // The first capture leaves a choice, and the reply ends the game.
    lab.write("mine.fen", "W:W18:B4,5,8,14,15\n");
    let barren = "--set selfplay.starts_share=1 --set selfplay.tactical_share=0 --out run";
    lab.exits_with(1, &format!("{TRAIN} {barren}"), &["no position to learn"]);
}

#[test]
fn a_start_within_the_endgame_tables_is_played_out() {
    let lab = Lab::new();
    lab.write("mine.fen", "W:W29,30:B3\n");
    lab.ok(&format!("{TRAIN} --set selfplay.starts_share=1 --set selfplay.endgame_pieces=3 --generations 1 --out run"));
    assert!(lab.games("run/games/000001.pdn").iter().all(|record| record.game.moves().len() > 4));
}
