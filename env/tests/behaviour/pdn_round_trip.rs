//! Written games read back, and damaged ones never break the reader.

use damzero_env::pdn::{self, GameResult, Mark, Reader, Record};
use damzero_env::{Game, RULE_SETS, Random, Rules, Side, input, seeded};
use rand::RngExt;

use crate::support::{
    game_from, giveaway_toml, house, mutate, named, named_and_random, pick, play_randomly, random_position, rounds,
};

fn random_record(rules: &Rules, plies: usize, random: &mut Random) -> Record {
    let game = if random.random() { rules.new_game(random) } else { Game::new(rules, random_position(rules, random)) };
    let mut record = Record::new(play_randomly(game, plies, random));
    let words = ["a", "1-0", "*", "[Event \"x\"]", "%", "(", "\\", "\"]", "Сергей", "32-28", "[%clk 1:55:21]"];
    let text = |random: &mut Random| {
        (0..random.random_range(1..30)).map(|_| pick(random, &words)).collect::<Vec<_>>().join(" ")
    };
    for name in ["Event", "White", "P1"].into_iter().take(pick(random, &[0, 2, 3])) {
        record.set_tag(name, text(random));
    }
    let scored = [GameResult::Win(Side::White), GameResult::Win(Side::Black), GameResult::Draw, GameResult::BothLose];
    record.result = random.random_bool(0.8).then(|| pick(random, &scored));
    record.comment = if random.random() { text(random) } else { String::new() };
    for ply in 0..record.game.moves().len() {
        if random.random_bool(0.05) {
            record.note_mut(ply).comment = text(random);
        }
        if random.random_bool(0.02) {
            record.note_mut(ply).glyphs.push(random.random_range(7..200));
            record.note_mut(ply).variations.push(format!("1... 19-23?! {{{}}} (2. 33-28 $14) 2-0", text(random)));
        }
        if random.random_bool(0.1) {
            record.note_mut(ply).mark = Some(pick(random, &Mark::ALL));
        }
    }
    record
}

#[test]
fn records_read_back_without_naming_the_rules() {
    let mut random = seeded(&[10]);
    let mut records = Vec::new();
    for (index, rules) in named_and_random(&mut random, 100).iter().enumerate() {
        for _ in 0..if index < RULE_SETS.len() { 100 } else { 10 } {
            records.push(random_record(rules, pick(&mut random, &[0, 1, 30, 400]), &mut random));
        }
    }
    let text: String = records.iter().map(Record::to_string).collect();
    let entries: Vec<_> = Reader::new(&text, None).collect();
    assert_eq!(entries.len(), records.len());
    for (entry, record) in entries.into_iter().zip(records) {
        assert!(entry.record.as_ref() == Ok(&record), "{record}{:?}", entry.record.map(|read| read.to_string()));
        // A single jump has no longer form to set it apart from a capture with the same ends.
        assert!(entry.warnings.iter().all(|warning| warning.message.contains("is ambiguous")), "{:?}", entry.warnings);
    }
}

#[test]
fn the_text_follows_the_standard() {
    let mut game = game_from(&named("russian"), "B:Wc3,Kh2:Bb6,h8");
    for text in ["b6-c5", "c3-d4", "c5xe3"] {
        game.play_text(text).unwrap();
    }
    let mut record = Record::new(game);
    record.set_tag("white player", "A \"B\"\n[C]");
    record.set_tag("Result", "ignored");
    record.result = Some(GameResult::Win(Side::Black));
    record.note_mut(1).mark = Some(Mark::Mistake);
    record.note_mut(1).comment = "a } b\n\n{c".into();
    let expected = "[White_player \"A \\\"B\\\" [C]\"]\n[Result \"0-1\"]\n[GameType \"25,W,8,8,A0,0\"]\n\
                    [FEN \"B:Wc3,Kh2:Bh8,b6\"]\n\n1... b6-c5 2. c3-d4? {a ) b (c} c5:e3 *\n\n";
    assert_eq!(record.to_string(), expected);
}

#[test]
fn each_rule_set_has_its_game_type() {
    let tags = |rules: &Rules| Record::new(Game::new(rules, rules.start())).to_string();
    for (id, game_type) in [
        ("international", "20,W,10,10,N2,0"),
        ("english", "21,B,8,8,N1,0"),
        ("italian", "22,W,8,8,N2,1"),
        ("spanish", "24,W,8,8,N1,1"),
        ("russian", "25,W,8,8,A0,0"),
        ("brazilian", "26,W,8,8,A0,0"),
        ("canadian", "27,W,12,12,N2,0"),
        ("portuguese", "28,W,8,8,N1,1"),
        ("czech", "29,W,8,8,A0,0"),
        ("pool", "23,B,8,8,N1,0"),
        ("frisian", "40,W,10,10,N2,0"),
        ("breakthrough", "96,W,10,10,N2,0"),
        ("antidraughts", "98,W,10,10,N2,0"),
    ] {
        assert_eq!(tags(&named(id)), format!("[Result \"*\"]\n[GameType \"{game_type}\"]\n\n*\n\n"));
    }
    assert!(tags(&named("frysk")).contains("\"97,W,10,10,N2,0\"]\n[FEN \"W:W46,47,48,49,50:B1,2,3,4,5\"]\n\n"));
    assert!(tags(&house("base = 'frisian'\ngoal = 'giveaway'")).contains("[GameType \"40,"));
    assert!(tags(&named("killer")).contains("[GameType \"20,W,10,10,N2,0\"]\n[Variant \"killer\"]\n\n"));
    for id in ["suicide", "junior", "three-move"] {
        assert!(tags(&named(id)).contains(&format!("[GameType \"21,B,8,8,N1,0\"]\n[Variant \"{id}\"]\n\n")));
    }
    assert!(
        tags(&house(&giveaway_toml())).contains("[GameType \"98,W,10,10,N2,0\"]\n[Variant \"house\"]\n[HouseRules \"{")
    );
}

#[test]
fn damaged_text_gives_sound_games_or_errors() {
    let mut random = seeded(&[11]);
    let splices = [
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        "\"",
        "\\",
        "\n",
        "\n\n",
        "*",
        "%",
        "$",
        "/FEN \"?:W31:B1\"/",
        "/FEN \"",
        "1-1",
        "1.",
        "...",
        "x",
        "-",
        "…",
        "×",
        "“",
        "½",
        "!",
        "99999999999",
        "[P1 \"a\"]",
        " ",
    ];
    let mut games = 0;
    let mut errors = 0;
    for rules in named_and_random(&mut random, 8) {
        let text: String = (0..2).map(|_| random_record(&rules, 12, &mut random).to_string()).collect();
        for _ in rounds(600) {
            let damaged = input::decode(&mutate(&text, &splices, &mut random));
            for entry in Reader::new(&damaged, random.random_bool(0.2).then_some(&rules)) {
                match entry.record {
                    Ok(record) => {
                        let rules = record.game.rules();
                        assert!(record.game.history().all(|(at, played)| rules.legal_moves(at).contains(&played)));
                        assert_eq!(pdn::check(&record.to_string(), None).plies, record.game.moves().len(), "{damaged}");
                        games += 1;
                    }
                    Err(error) => {
                        assert!((1..=damaged.lines().count()).contains(&error.line), "{damaged}");
                        errors += 1;
                    }
                }
            }
        }
    }
    assert!(games > 5000 && errors > 5000, "{games} games, {errors} errors");
}
