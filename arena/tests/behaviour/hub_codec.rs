use damzero_arena::hub::{Dialect, Line, variant_name};
use damzero_env::{Game, RULE_SETS, Rules, seeded};
use rand::seq::IndexedRandom;

use crate::support::named;

#[test]
fn lines_are_read_as_clients_send_them() {
    let line = Line::parse("  id\tname=Bot author=\"Some One\"  flag empty=\"\" open=\"to the end\r\n");
    let values = ["name", "author", "flag", "empty", "open", "absent"].map(|key| line.get(key));
    assert_eq!(values, [Some("Bot"), Some("Some One"), None, Some(""), Some("to the end"), None]);
    assert!(line.command() == "id" && line.has("flag") && !line.has("absent"));
    assert_eq!(Line::parse("set-param name=book value=my book.txt").get("value"), Some("my book.txt"));
    assert_eq!(Line::parse("set-param value=2 name=threads").get("name"), Some("threads"));
    assert_eq!(Line::parse("level time=-1 inc=2").get("time"), Some("-1"));
    assert_eq!(Line::parse(" \n").command(), "");
}

#[test]
fn any_value_stays_one_value_on_one_line() {
    assert_eq!(Line::new("info").with("depth", 6).with("pv", "32-28").to_string(), r#"info depth=6 pv="32-28""#);
    assert_eq!(Line::new("id").with("name", "a=\"b\"\nquit").to_string(), r#"id name="a:'b' quit""#);
    assert_eq!(Line::new("level").with("moves", 40).with_word("infinite").to_string(), "level moves=40 infinite");
    let letters = ['a', 'é', '=', '"', ' ', '\n', '\r', '\0', '\u{2028}', '\\'];
    let mut random = seeded(&[]);
    for length in (0..2000).map(|round| round % 9) {
        let text: String = (0..length).map(|_| letters.choose(&mut random).unwrap()).collect();
        let written = Line::new("error").with("message", &text).with("next", 1).to_string();
        let read = Line::parse(&written);
        assert_eq!((read.get("message").unwrap().chars().count(), read.get("next")), (length, Some("1")), "{text:?}");
        assert!(!written.contains(char::is_control));
        assert!(text.contains(Line::parse(&text).command()));
    }
}

/// What pydraughts 0.6.7 sends and expects.
#[test]
fn small_boards_follow_pydraughts() {
    for (name, fen, position, capture) in [
        ("english", "W:W18,K30:B1,14", "BeeBeeeeeeeeeeebeeeweeeeeeeeeeeew", "18x9x14"),
        ("russian", "W:Wc3,Kh2:Bd4,b8", "WbeeeeeeeeeeeeeeeebeeeweeeeeWeeee", "10x19x14"),
    ] {
        let rules = named(name);
        let dialect = Dialect::customary(&rules);
        let expected = rules.parse_fen(fen).unwrap();
        assert_eq!(dialect.parse_position(&rules, position).unwrap(), expected);
        assert_eq!(dialect.position_text(&rules, &expected), position);
        assert_eq!(dialect.move_text(&rules, rules.legal_moves(&expected)[0]), capture);
    }
    for name in ["english", "italian", "russian", "brazilian"] {
        let rules = named(name);
        let start = Dialect::customary(&rules).position_text(&rules, &rules.start());
        assert_eq!(start, "Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww");
    }
    let russian = named("russian");
    let step = russian.parse_move(&russian.start(), "c3-d4").unwrap();
    let texts = [Dialect::FromA1, Dialect::Standard].map(|dialect| dialect.move_text(&russian, step));
    assert_eq!(texts, ["10-14", "22-18"]);
}

#[test]
fn games_survive_the_round_trip() {
    let mut random = seeded(&[]);
    for rules in RULE_SETS.iter().map(|name| named(name)) {
        for dialect in [Dialect::Standard, Dialect::Turned, Dialect::FromA1].repeat(5) {
            let mut game = Game::new(&rules, rules.start());
            while game.outcome().is_none() {
                game.play(*game.legal_moves().choose(&mut random).unwrap());
                let text = dialect.position_text(&rules, game.position());
                // Only the moves tell how many steps a king has made.
                let bare = rules.parse_fen(rules.fen(game.position()).split(":+").next().unwrap()).unwrap();
                assert_eq!(dialect.parse_position(&rules, &text).unwrap(), bare);
            }
            assert_eq!(dialect.parse_game(&rules, &Line::parse(&dialect.game_line(&game).to_string())).unwrap(), game);
        }
    }
}

#[test]
fn bad_positions_and_moves_are_named() {
    let rules = named("russian");
    let error = |text: &str| Dialect::FromA1.parse_game(&rules, &Line::parse(text)).unwrap_err().to_string();
    assert!(error("pos pos=Wbbb").contains("then 32 of the letters"));
    assert!(error(&format!("pos pos=W{}", "é".repeat(16))).contains("then 32 of the letters"));
    assert!(error(&format!("pos pos=W{}", "w".repeat(32))).contains("b8"));
    for text in ["10-15", "0-99", "x", "99999999999999999999999-1"] {
        let message = error(&format!("pos moves={text}"));
        assert!(message.contains(text) && message.contains("10-14"), "{message}");
    }
}

#[test]
fn variants_have_hub_names() {
    let giveaway = Rules::from_toml("base = 'international'\ngoal = 'giveaway'", "mine").unwrap();
    assert_eq!(variant_name(&giveaway), "losing");
    for (name, expected) in [
        ("polish", "normal"),
        ("suicide", "suicide"),
        ("canadian", "canadian"),
        ("antidraughts", "losing"),
        ("breakthrough", "bt"),
        ("frysk", "frisian"),
    ] {
        assert_eq!(variant_name(&named(name)), expected);
    }
}
