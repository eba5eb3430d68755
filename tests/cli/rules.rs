//! `moves`, `perft` and `--variant`.

use serde_json::{Value, json};

use crate::support::{Lab, json_lines};

fn replies(lab: &Lab, variant: &str, input: impl AsRef<[u8]>) -> (Vec<Value>, Option<i32>) {
    let output = lab.run_with_input(&format!("moves --variant {variant}"), input);
    (json_lines(str::from_utf8(&output.stdout).unwrap()), output.status.code())
}

#[test]
fn moves_answers_in_canonical_forms() {
    let (lines, code) = replies(&Lab::new(), "Russian", "W:Wc3,Kh2:Bd4,b8\nW:Wc3:Bd4 c3:e5\n");
    assert_eq!(lines[0], json!({"fen": "W:W22,K28:B1,18", "moves": ["22x15x18"], "result": null, "reason": null}));
    assert_eq!(lines[1], json!({"fen": "B:W15:B", "moves": [], "result": "W", "reason": "no move"}));
    assert_eq!(code, Some(0));
}

#[test]
fn a_draw_leaves_the_move_list_alone() {
    let (lines, _) = replies(&Lab::new(), "checkers", format!("W:WK1:BK32{}", " 1-5 32-28 5-1 28-32".repeat(2)));
    assert_eq!(
        lines,
        [json!({"fen": "W:WK1:BK32", "moves": ["1-5", "1-6"], "result": "draw", "reason": "repetition"})]
    );
}

#[test]
fn moves_goes_on_after_a_bad_line() {
    let input = format!("W:W51:B1\nW:W31-50:B1-20 32-23\n{}\nW:W46:B5\n", "W".repeat(1 << 21));
    let (lines, code) = replies(&Lab::new(), "polish", input);
    let error = |line: usize| lines[line]["error"].as_str().unwrap();
    assert!(error(0).contains("51") && error(1).contains("international") && error(1).contains("32-28"));
    assert!(error(2).contains("1 MiB"));
    assert_eq!((&lines[3]["moves"], lines.len(), code), (&json!(["46-41"]), 4, Some(2)));
}

#[test]
fn moves_reads_text_as_windows_saves_it() {
    let (lab, text) = (Lab::new(), "\u{feff}W:W46:B5\r\n\r\nB:W46:B5\t5-10\r\n");
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = replies(&lab, "international", "W:W46:B5\nB:W46:B5 5-10\n");
    assert_eq!(clean.0.len(), 2);
    assert_eq!(replies(&lab, "international", text), clean);
    assert_eq!(replies(&lab, "international", wide), clean);
}

#[test]
fn perft_gives_the_published_count_on_any_threads() {
    for threads in [1, 2] {
        assert_eq!(Lab::new().json(&format!("perft --depth 7 --threads {threads}"))["nodes"], 1_049_442);
    }
    assert_eq!(Lab::new().json("perft --depth 0 --variant giveaway")["nodes"], 1);
}

#[test]
fn house_rules_change_the_game() {
    let lab = Lab::new();
    lab.write("my rules.toml", "base = \"international\"\ngoal = \"giveaway\"\n");
    assert_eq!(replies(&lab, "'my rules.toml'", "W:W:B1").0[0]["result"], "W");
    assert_eq!(replies(&lab, "international-giveaway", "W:W:B1").0[0]["result"], "W");
    assert_eq!(replies(&lab, "international", "W:W:B1").0[0]["result"], "B");
}

#[test]
fn bad_rules_are_refused_by_name() {
    let lab = Lab::new();
    lab.write("typo.toml", "base = \"english\"\nflying_king = true\n");
    lab.write("clash.toml", "base = \"international\"\nmust_capture = false\n");
    lab.refuses("perft --depth 1 --variant rusian", &["rusian", "`russian`"]);
    lab.refuses("perft --depth 1 --variant typo.toml", &["typo.toml", "`flying_kings`"]);
    lab.refuses("perft --depth 1 --variant clash.toml", &["clash.toml", "capture_priority = []"]);
    lab.refuses("perft --depth 1 --variant gone.toml", &["gone.toml"]);
    lab.refuses("perft --depth 1 --fen W:W1:B20", &["square 1", "K1"]);
}

#[test]
fn a_bot_plays_under_other_draw_counts() {
    let lab = Lab::new();
    lab.write("quick.toml", "base = 'english'\ndraws.no_progress = 4");
    lab.ok("train smoke --variant english --out run --generations 1");
    assert_eq!(lab.json("eval run builtin --variant quick.toml --games 2 --sims 4")["variant"], "quick");
    lab.ok("export run --variant quick.toml --out quick.bot");
    assert_eq!(lab.json("info quick.bot")["rules"]["draws"]["no_progress"], 4);
    lab.refuses("eval run quick.bot", &["different draw counts", "--variant"]);
}

#[test]
fn self_play_and_matches_end_where_the_rules_set_no_bound() {
    let lab = Lab::new();
    let endless = "empty_rows = 6\nmust_capture = false\ndraws = { repetition = 0, no_progress = 0 }";
    lab.write("endless.toml", format!("base = 'english'\n{endless}"));
    let settings = "--set selfplay.early_stop_share=0 --set selfplay.games=20 --set rating.share=0";
    lab.ok(&format!("train smoke --variant endless.toml --generations 1 {settings} --out run"));
    assert!(lab.text("run/games/000001.pdn").contains("[Termination \"adjudication\"]"));
    let line = "eval alphabeta:2 alphabeta:3 --variant endless.toml --games 4 --out match --pdn games.pdn";
    let draws = lab.json(line)["draws"].as_u64().unwrap();
    assert!(draws > 0 && lab.json(line)["draws"] == draws);
    assert_eq!(lab.text("games.pdn").matches("[Termination \"adjudication: stalled\"]").count() as u64, draws);
}
