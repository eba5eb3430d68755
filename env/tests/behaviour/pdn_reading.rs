use damzero_env::Side::{Black, White};
use damzero_env::pdn::{self, GameResult, Reader, Record};

use crate::support::{assert_says, house, named, records};

const AMBIGUOUS: &str = "[FEN \"W:WK4,20,39,44:B12,18,28,29,37\"]";

fn only(text: &str) -> Record {
    let [record] = records(text).try_into().expect(text);
    record
}

/// The plies of each game, or None for a game that does not replay.
fn lengths(text: &str) -> Vec<Option<usize>> {
    Reader::new(text, None).map(|entry| entry.record.is_ok().then_some(entry.plies)).collect()
}

#[test]
fn spellings_of_one_game_read_alike() {
    let plain = only("1. 32-28 19-23 2. 28x19 14x23 3. 37-32 10-14 4. 41-37 5-10 *");
    for start in [
        "32-28 19-23 28x19 14x23",
        "01.32-28 19-23 02.\n28x19 2... 14x23",
        "1. 32-28 1. ... 19-23 7. 28-19 14:23",
        "\u{feff}1.\u{a0}32–28 19 - 23\r\n2. 28×19\t14X23",
        "1. d4-е5 g7f6 2. 28х19 14Х23",
        "1. d4-e5 g7f6 2. 28x19x23 14x23",
        "% 1. 33-28\n1. 32-28 {1-0 * [Event \"x\"]\n(} 19-23 % ignored {\n2. 28x19 14x23",
        "1. 32-28!? 19-23(?) $14 (18-23 (17-21 {)} 1-0) 38-32 *) 2. 28x19 $1 14x23",
        "1. 32-28 19-23 * 2. 28x19* 14x23 * {forced}",
    ] {
        for end in ["5-10", "05-10 *", " 5-10*", "5-\n10 2-0", "5-10 * 1-1 {agreed}", "5-10 ½-½ *"] {
            let text = format!("{start} 3. 37-32 10-14 4. 41-37 {end}");
            assert_eq!(only(&text).game, plain.game, "{text}");
            assert_eq!(pdn::check(&text, None).warnings, [], "{text}");
        }
    }
}

#[test]
fn a_title_that_holds_something_like_a_move_is_no_game() {
    for title in ["10x10 games", "Games 1-50 (Paris)"] {
        for game in ["[Event \"a\"] 32-28 *", "1. 32-28 *"] {
            assert_eq!(lengths(&format!("{title}\n\n{game}")), [Some(1)], "{title}");
        }
    }
    assert_eq!(lengths("32-28 oops 19-23\n\n[Event \"a\"] 32-28 *"), [None, Some(1)]);
}

#[test]
fn tags_are_read_leniently() {
    let record = only(
        "[Event     \"a \\\"b\\\" c\"][ Site\"The \"Crown\" [inn]\" ]\n[Dir \"C:\\\"]\n[white “高文龙”]\n[Round \"\"][Round \"2\"] *",
    );
    let tags: Vec<_> = record.tags.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(tags, ["Event=a \"b\" c", "Site=The \"Crown\" [inn]", "Dir=C:\\", "white=高文龙", "Round=", "Round=2"]);
    assert_eq!(record.tag("White"), Some("高文龙"));
}

#[test]
fn the_first_movers_score_comes_first() {
    for (text, result, warnings) in [
        ("1. 32-28 1-0", Some(GameResult::Win(White)), 0),
        ("[Result \"0-2\"] 1. 32-28 *", Some(GameResult::Win(Black)), 0),
        ("[GameType \"21\"] 1. 11-15 1-0", Some(GameResult::Win(Black)), 0),
        ("[GameType \"21\"][FEN \"W:W20:B1\"] 2-0", Some(GameResult::Win(Black)), 0),
        ("[Risultato \"1/2-1/2\"] *", Some(GameResult::Draw), 0),
        ("[Result \"*\"] 1. 32-28 0-0", Some(GameResult::BothLose), 0),
        ("[Result \"1+ - 1-\"] 1. 32-28 1-1", Some(GameResult::Draw), 1),
        ("[Result \"2-0\"] 1. 32-28 0-2", Some(GameResult::Win(White)), 1),
        ("[FEN \"W:WK1,50:B5\"] 1. 1-18", None, 0),
        ("[Variant \"American/English\"] 1. c3-d4 1-0", Some(GameResult::Win(White)), 0),
        ("[GameType \"23,B,8,8,N1,0\"] 1. 11-15 1-0", Some(GameResult::Win(Black)), 0),
        ("[GameType \"23,W,8,8,A0,0\"] 1. c3-d4 1-0", Some(GameResult::Win(White)), 0),
        ("[P1 \"a\"][Variant \"Pool\"] 1. c3-d4 1-0", Some(GameResult::Win(White)), 0),
    ] {
        assert_eq!((only(text).result, pdn::check(text, None).warnings.len()), (result, warnings), "{text}");
    }
}

#[test]
fn games_are_told_apart() {
    for (text, expected, warnings) in [
        ("32-28 * 32-28 19-23 * 1. 33-28 2-0 1. 31-27", &[1, 2, 1, 1][..], 0),
        ("[A \"1\"] 32-28 [A \"2\"] 33-28 18-23", &[1, 2], 1),
        ("1. 32-28 19-23\n1. 33-28\n\n1. 31-27", &[2, 1, 1], 2),
        ("[A \"1\"] 1-1 [A \"2\"] * [A \"3\"]", &[0, 0, 0], 0),
        ("[FEN \"W:W31:B1\"]\n[FEN \"W:W33:B1\"] 33-28", &[0, 1], 0),
        ("[A \"1\"]\n[FEN \"W:W33:B1\"]\n[A \"2\"] 32-28", &[0, 1], 0),
        ("[A \"1\"]\n[Result \"2-0\"]\n\n[A \"2\"] 32-28 0-2", &[1], 1),
        ("Club games, 1996-97\n==========\n\n[A \"1\"] 32-28 2-0 on time\n[A \"2\"] *", &[1, 0], 2),
        ("1. 32-28 19-23Black resigned", &[], 1),
    ] {
        let found = lengths(text).into_iter().flatten().collect::<Vec<_>>();
        assert_eq!((&found[..], pdn::check(text, None).warnings.len()), (expected, warnings), "{text}");
    }
}

#[test]
fn a_bad_game_is_reported_and_the_others_load() {
    for (bad, cause) in [
        ("1. 32-28 19-23 2. 33-29 *", "ply 3: \"33-29\" is not a legal move"),
        ("1. 32-28 . *", "\".\" is not a move"),
        ("1. 32-28 19 *", "\"19\" is not a move"),
        ("1. 32-2819-23 *", "is not a move"),
        ("1. 32-28 resigns *", "\"resigns\" is not a move"),
        ("1. - - 1-1", "unknown move"),
        ("1. 0-2", "has no move"),
        ("1. 2. 32-28 *", "has no move"),
        ("1. 32-28 {a {b} c} *", "is not a move"),
        ("1. 32-28 {a {b} } *", "do not nest"),
        ("1. 32-28 {never closed *", "never ends"),
        ("1. 32-28 (33-28 *", "never ends"),
        ("1. 32-28 ) *", "ends no variation"),
        ("[Result \"4-6\"] 1. 32-28 4-6", "not a PDN result"),
        ("[Round 1] 1. 32-28 *", "is not a tag"),
        ("[Round \"1]\n1. 32-28 *", "is not a tag"),
        ("[FEN \"W:W51:B1\"] *", "\"51\" is not a square"),
        ("[GameType \"30\"] 1. 32-28 *", "is turkish"),
        ("[Variant \"Thai\"] 1. 32-28 *", "is thai"),
        ("[GameType \"77\"] *", "not a known game"),
        ("[GameType \"20\"][Variant \"giveaway\"] *", "both international and suicide"),
        ("[HouseRules \"{ board_size = 9 }\"] *", "board_size = 9"),
        ("1. 11-15 23-19 2. 8-11 *", "replays in english, suicide, junior, three-move"),
        ("1. c3-d4 d6-c5 2. a3-b4 *", "replays in russian, brazilian, czech"),
    ] {
        let text = format!("[Event \"1\"]\n1. 32-28 *\n\n{bad}\n\n[Event \"3\"]\n1. 33-28 {{fine}} 18-23 *\n");
        assert_eq!(lengths(&text), [Some(1), None, Some(2)], "{bad}");
        let error = pdn::check(&text, None).errors.remove(0);
        assert_eq!((error.game, error.line), (2, 4), "{bad}");
        assert_says(error, cause);
    }
}

#[test]
fn a_problem_that_may_be_for_8x8_is_not_taken_for_international() {
    let problem = "[FEN \"B:W21,K5:BK17,K14.\"] 1-0\n";
    assert_says(&pdn::check(problem, None).errors[0], "fits an 8x8 board");
    assert_eq!(lengths(&format!("{problem}[FEN \"W:W33:B1\"] *")), [Some(0), Some(0)]);
    let warnings = |id| Reader::new(problem, None).preferring(&named(id)).next().unwrap().warnings.len();
    assert_eq!(["english", "international"].map(warnings), [0, 1]);
}

#[test]
fn a_text_without_games_is_an_error() {
    for text in ["", " \n", "% only a comment", "Dear reader,\nhello.", "*"] {
        assert_eq!(lengths(text), [None], "{text}");
    }
}

#[test]
fn the_callers_rule_set_wins_over_the_tags() {
    let found = pdn::check("[GameType \"25\"] 1. c3-d4 *", Some(&named("czech")));
    assert_eq!(found.games, 1);
    assert_says(&found.warnings[0], "the tags name russian, but the game is read as czech");
    assert_eq!(pdn::check("[GameType \"21\"] 1. 11-15 *", Some(&named("three-move"))).warnings, []);
    for (tags, id) in [
        ("[GameType \"99\"]", "international"),
        ("[GameType \"\"][Variant \"Standard\"]", "international"),
        ("[GameType \"27\"]", "canadian"),
        ("[GameType \"21,B,8,8,N1,0\"][Variant \"Junior\"]", "junior"),
        ("[P1 \"a\"][GameType \"31\"]", "portuguese"),
        ("[GameType \"40,W,10,10,N2,0\"]", "frisian"),
        ("[GameType \"97\"][FEN \"W:W46,47,48,49,50:B1,2,3,4,5:H0:F1:+0+0\"]", "frysk"),
        ("[Variant \"Frysk!\"]", "frysk"),
        ("[GameType \"96\"]", "breakthrough"),
        ("[P1 \"a\"][Variant \"BRKTHRU\"]", "breakthrough"),
        ("[GameType \"98\"][Variant \"Giveaway\"]", "antidraughts"),
        ("[GameType \"20\"][Variant \"Killer\"]", "killer"),
        ("[GameType \"23\"] 1. 11-15", "pool"),
        ("[P1 \"a\"][GameType \"27\"] 1. c3-d4", "pool"),
    ] {
        assert_eq!(only(tags).game.rules().name(), id);
    }
}

#[test]
fn later_moves_settle_an_ambiguous_capture() {
    for (moves, first, verdict) in [
        ("4x24 37-41", "4x24x18x28x29", "later moves show that it is 4x22x33x24"),
        ("4x24 12-17 20-15 28-32", "4x24x18x29x37", "later moves show that it is 4x31x42x24"),
        ("4x24 12-17", "4x24x18x28x29", "read as 4x22x33x24, but 4x31x42x24 fits"),
    ] {
        let text = format!("{AMBIGUOUS} {moves}");
        let game = only(&text).game;
        assert_eq!(game.rules().canonical_move(game.moves()[0]), first);
        assert_says(&pdn::check(&text, None).warnings[0], verdict);
    }
    assert_eq!(pdn::check(&format!("{AMBIGUOUS} 4x42x24"), None).warnings, []);
    assert_says(&pdn::check(&format!("{AMBIGUOUS} 4x24 37-41 20-15 28-32"), None).errors[0], "ply 4");
}

#[test]
fn too_many_readings_are_refused() {
    let rules = house("base = 'russian'\nboard_size = 12");
    let fen = "W:WK1,K3,K6,K7,K31,K42,K66,K70,K72:B8-12,20,21,23,24,27,32,34,36,40,44,45,47,48,56-61,K67";
    let mut moves = rules.legal_moves(&rules.parse_fen(fen).unwrap());
    moves.sort();
    let crowd =
        moves.chunk_by(|a, b| (a.from(), a.to()) == (b.from(), b.to())).max_by_key(|crowd| crowd.len()).unwrap();
    let text = format!("[FEN \"{fen}\"] {}x{}", rules.square_name(crowd[0].from()), rules.square_name(crowd[0].to()));
    assert_says(&pdn::check(&text, Some(&rules)).errors[0], "more than 128 ways");
}

#[test]
fn set_ups_and_unknown_turns_are_followed() {
    let text = "1. 32-28 /FEN \"B:W28,31-36:B1-20\"/ 19-23 28x19 *";
    let game = only(text).game;
    assert_eq!((game.start().turn(), game.moves().len(), lengths(text)), (Black, 2, vec![Some(3)]));
    assert_eq!(lengths("1. 32-29 /FEN \"B:W28:B1\"/ 1-6 *"), [None]);
    let text = "[FEN \"?:W33:B1\"] 1-6";
    assert_eq!(only(text).game.start().turn(), Black);
    assert_says(&pdn::check(text, None).warnings[0], "read with Black to move");
}

#[test]
fn playstrategy_hops_are_joined() {
    let moves = "[FEN \"W:Wa1:Bb2,d4,h8\"] 1. a1xc3 c3xe5 2. h8-g7 *";
    assert_eq!(lengths(&format!("[P1 \"a\"][Variant \"American/English\"]{moves}")), [Some(2)]);
    assert_eq!(lengths(&format!("[GameType \"21\"]{moves}")), [None]);
}

#[test]
fn limits_are_stated_and_the_next_game_loads() {
    let nested = |depth: usize| format!("32-28 {}{} *", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(lengths(&nested(1000)), [Some(1)]);
    for (text, cause) in [
        (nested(200_000), "1000 levels"),
        (format!("32-28 {{{}}} *", "a".repeat(1 << 20)), "1 MiB"),
        (format!("{} *", "[A \"b\"]".repeat(201)), "200 tags"),
        (format!("[FEN \"W:WK46:BK1\"] {} *", "46-41 1-6 41-46 6-1 ".repeat(5001)), "20000 plies"),
    ] {
        let found = pdn::check(&format!("{text}\n[Event \"next\"] 32-28 *"), None);
        assert_eq!((found.games, found.errors.len()), (1, 1));
        assert_says(&found.errors[0], cause);
    }
}
