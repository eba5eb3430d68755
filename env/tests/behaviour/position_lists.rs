use std::path::Path;

use damzero_env::position_list::{List, ListError, Verdict, read_openings_as, read_problems};
use damzero_env::{Game, Rules, seeded};

use crate::support::{assert_says, mutate, named, pick, reference_data, rounds};

type Read<T> = fn(&Path, &Rules) -> Result<List<T>, ListError>;
const OPENINGS: Read<Game> = |path, rules| read_openings_as(path, rules, |game| game);

fn read<T>(reader: Read<T>, id: &str, content: impl AsRef<[u8]>) -> Result<List<T>, ListError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("list.txt");
    std::fs::write(&path, content).unwrap();
    reader(&path, &named(id))
}

#[test]
fn every_layout_gives_the_same_openings() {
    for text in [
        "W:W21,22:B1,2\nB:W18,22:B1,2",
        "\u{feff}My openings: 2024\r\n\r\n# note\r\nW: W21, 22: B1, 2.\r\n;;\r\n\"B:W18,22:B1,2\",,\r\n",
        "W:W21,22:B1,2 {first}\nW:W22,23:B1,2 23-18 # second",
        "8x8 openings\nW:W21,22:B1,2\nB:W18,22:B1,2",
        "Set B: hard openings\n# columns: fen, moves\nW:W21,22:B1,2\nB:W18,22:B1,2",
        "# Columns: name; fen\nname\tfen\na\tW:W21,22:B1,2\nb\tB:W18,22:B1,2",
        "FEN\nW:W21,22:B1,2\nB:W18,22:B1,2\n",
        "Title\n\nName\tFEN\tClass\n#1\tW:W21,22:B1,2\tstandard\nb\tW:W9:B1\tLost\n\t\t\nc\tB:W18,22:B1,2\n",
        "sep=;\nfen;moves\nW:W21,22:B1,2;\n# W:W9:B1;\nfen;moves\nW:W22,23:B1,2;1. 23-18\n",
        "\"name\",\"fen\"\n\"a, \"\"b\"\"\nc\",\"W:W21,22:B1,2\"\nd,\"B:W18,22:B1,2\"\n",
        "[FEN \"W:W21,22:B1,2\"]\n[FEN \"W:W22,23:B1,2\"] 1. 23-18 *",
    ] {
        let list = read(OPENINGS, "english", text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let fens: Vec<_> = list.items.iter().map(|game| game.rules().fen(game.position())).collect();
        assert_eq!(fens, ["W:W21,22:B1,2", "B:W18,22:B1,2"], "{text}");
        assert_eq!(list.warnings.len(), usize::from(text.contains("openings")), "{text}");
    }
}

#[test]
fn moves_can_lead_from_the_start() {
    for text in ["moves\n11-15 23-19", "moves\tfen\n11-15, 23-19\tB:W19,21,22,24-32:B1-10,12,15", "1. 11-15 23-19"] {
        let games = read(OPENINGS, "english", text).unwrap().items;
        assert_eq!((*games[0].start(), games[0].moves().len()), (named("english").start(), 2), "{text}");
    }
}

#[test]
fn problems_have_a_value_and_a_key() {
    let rules = named("english");
    for (text, value) in [
        ("fen\tVALUE\tKey\nW:W22:B1\tWin\t22-18", Some(Verdict::Win)),
        ("solution;fen;value\n1. 22-18 1-5;W:W22:B1;draw", Some(Verdict::Draw)),
        ("fen;value;moves\nW:W22:B1;1-0;22-18", Some(Verdict::Loss)),
        ("W:W22:B1 22-18 1-5", None),
        ("[FEN \"W:W22:B1\"] 22-18 1-5 0-1", Some(Verdict::Win)),
    ] {
        let problem = read(read_problems, "english", text).unwrap().items.remove(0);
        assert_eq!(rules.fen(&problem.position), "W:W22:B1");
        let key = problem.key.map(|key| rules.canonical_move(key));
        assert_eq!((problem.value, key.as_deref()), (value, Some("22-18")), "{text}");
    }
}

#[test]
fn bad_files_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("", "list.txt holds no positions"),
        ("\n# nothing\n", "holds no positions"),
        ("fen\tclass\n", "holds no positions"),
        ("fen\tclass\nW:W22:B1\tlost", "line 2: every row is of class"),
        ("hello\nworld", "list.txt, line 1: \"hello\" is not a FEN"),
        ("W:W22:B1\n\nW:W33:B1", "line 3: \"33\" is not a square"),
        ("W:W22:B1\nrubbish", "line 2: \"rubbish\" is not a FEN"),
        ("W:X22:B1\nW:W22:B1", "line 1"),
        ("?:W22:B1", "whose turn"),
        ("[FEN \"?:W22:B1\"]", "whose turn"),
        ("W:W22:B1 22-19", "line 1: ply 1"),
        ("W:W22:B1\twin", "a header line"),
        ("W:W22:B1\nB:W22:B", "line 2: this game is already over"),
        ("W:W22:B", "already over"),
        ("[FEN \"W:W22:B1\"] *\n[FEN \"W:W22:B18\"] 22x15 *", "line 2: this game is already over"),
        ("1. 32-28 *", "line 1: ply 1"),
        ("[GameType \"20\"][FEN \"W:W22:B1\"] *", "the tags name international"),
        ("Title\nfen;x\n\n\nW:W22:B1;\"a\nb\"\n\n;c", "line 8: \"\" is not a FEN"),
        ("fen,name\nW:W22:B1,2,a", "line 2: the row has 3 cells, but the header has 2"),
        ("fen,name\nW:W22:B1,2,", "line 2: the row has 3 cells"),
        ("fen\tname\nW:W22:B1\t\"open\nW:W23:B1\tb", "line 2: a quote is not closed"),
        ("moves;name\n11-15;\"open\n9-13;b", "line 2: a quote is not closed"),
        ("fen,name\nW:W22:B1,2", "line 2: the FEN seems to run on"),
        ("position;moves\nW:W22:B1;22-18", "line 2: the row has a FEN"),
        ("fen;FEN\nW:W22:B1;W:W23:B1", "two `fen` columns"),
    ] {
        assert_says(read(OPENINGS, "english", text).expect_err(text), expected);
    }
    for (row, expected) in [
        ("W:W22:B1;0;;", "line 2: \"0\" is not a value"),
        ("W:W22:B1;win;22-19;", "in `key`"),
        ("W:W22:B1;win;22-18 1-5;", "several moves"),
        ("W:W22:B1;win;22-17;22-18", "not the first move"),
        ("W:W22:B1;win;;22-18 * [A \"b\"] 22-17", "not a list of moves"),
        ("W:W:B1;loss;;", "nothing to solve"),
    ] {
        assert_says(read(read_problems, "english", format!("fen;value;key;solution\n{row}")).expect_err(row), expected);
    }
}

#[test]
fn doubts_become_warnings() {
    let list = read(read_problems, "english", "[FEN \"W:W1:B5\"] *\n[FEN \"W:W22:B1\"] *").unwrap();
    assert_eq!((list.items.len(), list.items[0].line), (1, 2));
    assert_says(&list.warnings[0], "list.txt, line 1: skipped game 1");
    for fen in ["W:W21-32:B1-12\n", "W:Wa1,g1:Bh8\n"] {
        assert_says(&read(OPENINGS, "international", fen).unwrap().warnings[0], "fits an 8x8 board");
    }
}

#[test]
fn damaged_lists_are_playable_or_refused() {
    let mut random = seeded(&[12]);
    let samples =
        ["fen;value;key\n\"W:W22,23:B1\";win;22-18\nB:W22:BK1;draw;\n", "é\nW:W22,23:B1 22-18\n", "moves,n\n11-15,a\n"];
    let mut accepted = 0;
    for _ in rounds(1500) {
        let damaged =
            mutate(pick(&mut random, &samples), &["\"", ";", ",", "\t", "\n", "é", "#", ":", " ", "["], &mut random);
        if let Ok(list) = read(read_problems, "english", damaged) {
            assert!(list.items.iter().all(|problem| named("english").can_move(&problem.position)));
            accepted += 1;
        }
    }
    assert!(accepted > 20, "{accepted}");
}

#[test]
#[ignore = "needs ../shared/data"]
fn published_lists_read() {
    for (file, id, count) in [
        ("positions/ballots-english-2move.tsv", "english", 43),
        ("positions/ballots-english-3move.tsv", "english", 157),
        ("positions/ballots-italian-11man.tsv", "italian", 2400),
        ("positions/ballots-russian.tsv", "russian", 745),
        ("positions/ballots-brazilian.tsv", "brazilian", 736),
        ("positions/ballots-international-2move.fen", "international", 79),
        ("positions/ballots-international-3move.fen", "international", 331),
        ("three-move-deck.tsv", "three-move", 156),
    ] {
        let list = OPENINGS(&reference_data(file), &named(id)).unwrap();
        assert_eq!((list.items.len(), list.warnings), (count, vec![]), "{file}");
    }
    let problems = |file: &str, id: &str| read_problems(&reference_data(file), &named(id)).unwrap();
    let english = problems("positions/problems-english.tsv", "english").items;
    let count = |value| english.iter().filter(|problem| problem.value == Some(value)).count();
    assert_eq!([Verdict::Win, Verdict::Draw, Verdict::Loss].map(count), [363, 236, 60]);
    let international = problems("positions/problems-international.tsv", "international");
    assert_eq!((international.items.len(), international.warnings), (107, vec![]));
    assert!(international.items.iter().all(|problem| problem.key.is_some()));

    // The table's values were derived from these games by another program.
    let beginner = problems("pdn/pdn-standard/succeed/beginner.pdn", "english");
    assert_eq!((beginner.items.len(), beginner.warnings.len()), (57, 1));
    for problem in beginner.items {
        assert_eq!(english.iter().find(|known| known.position == problem.position).unwrap().value, problem.value);
    }
}

#[test]
fn each_line_of_moves_is_an_opening_unless_it_goes_on_from_the_last() {
    let lengths = |text: &str| {
        let list = read(OPENINGS, "international", text).unwrap_or_else(|error| panic!("{text}: {error}"));
        Vec::from_iter(list.items.iter().map(|game| game.moves().len()))
    };
    for text in [
        "31-27 19-23\n34-30 17-21\n35-30 20-24\n",
        "My openings\r\n\r\n31-27, 19-23 # the first\r\n# a remark\r\n34-30 17-21\r\n\r\n35-30 20-25",
        "1. 31-27 19-23\n1. 34-30 17-21\n1. 35-30 20-25",
    ] {
        assert_eq!(lengths(text), [2, 2, 2], "{text}");
    }
    assert_eq!(lengths("1. 31-27\n1. 32-28"), [1, 1]);
    let error = read(OPENINGS, "international", "31-27 19-23\n34-30 17-21\n36-31 14-19").unwrap_err().to_string();
    assert!(error.contains("line 3") && error.contains("Each line is read as one opening"), "{error}");
    for text in ["1. 31-27 19-23\n2. 34-30 17-21", "32-28 19-23\n28x19 14x23", "31-27 19-23\n34-30 17-21 *"] {
        assert_eq!(lengths(text), [4], "{text}");
    }
}

#[test]
fn a_result_column_gives_the_value() {
    let text = "fen;Result\nB:W21:B1;1-0\nB:W21:B1;White\nW:W21:B1;draw\nW:W21:B1;win\nW:W21:B1;unclear";
    let list = read(read_problems, "english", text).unwrap();
    let values = Vec::from_iter(list.items.iter().map(|problem| problem.value));
    assert_eq!(values, [Some(Verdict::Win), Some(Verdict::Loss), Some(Verdict::Draw), Some(Verdict::Win), None]);
    assert_says(&list.warnings[0], "line 6");
    let both = read(read_problems, "english", "fen;value;result\nW:W21:B1;win;draw").unwrap();
    assert_says(&both.warnings[0], "contradicts");
}

#[test]
fn a_result_does_not_join_lines_of_moves_in_silence() {
    for text in ["31-27 19-23 *\n34-30 17-21\n32-28 18-22", "31-27 19-23\n34-30 17-21\n*"] {
        assert_says(&read(OPENINGS, "international", text).unwrap().warnings[0], "also replays from the start");
    }
}
