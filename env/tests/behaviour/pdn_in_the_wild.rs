//! What real programs and editors put in PDN files beyond the standard.

use damzero_env::pdn::{self, GameResult, Mark, Reader, Record};
use damzero_env::{Game, Side};

use crate::support::{assert_says, giveaway_toml, house, named, records};

#[test]
fn an_open_result_ends_a_game() {
    for sign in ["-", "--", "–", "?", "n/a"] {
        for next in ["[Event \"b\"] 1. 33-28 1-1", "1. 33-28 1-1", "[Empty]\n[Event \"b\"] 33-28 1-1"] {
            for moves in ["1. 32-28 19-23", "1. 32-28 19-23 {adjourned}\n", "1. 32-28 19-23 2. 28x19"] {
                let text = format!("[Event \"a\"] [Result \"{sign}\"] {moves} {sign}\n\n{next}");
                let [first, second] = &records(&text)[..] else { panic!("{text}") };
                assert_eq!((first.result, second.result), (None, Some(GameResult::Draw)), "{text}");
                assert!(first.game.moves().len() >= 2 && first.notes.iter().all(|note| note.mark.is_none()), "{text}");
            }
        }
    }
    assert_eq!(records("[Event \"a\"] [Result \"-\"] -\n\n[Event \"b\"] [Result \"-\"] -").len(), 2);
    assert_says(&pdn::check("1. 32-28 - 2. 33-29 *", None).errors[0], "is not a move");
    assert_says(&pdn::check("1. 32-28 19-23 2. - *", None).errors[0], "unknown move");
}

#[test]
fn stray_text_neither_splits_nor_loses_a_game() {
    let tags = ["[Event \"a\"]", "[FEN \"W:W31-34,36-50:B1-20\"]", "[Round \"1\"]"];
    let clean = records(&format!("{}\n\n1. 32-28 18-23 *", tags.join("\n"))).remove(0);
    for stray in ["odds", ";", "<br>", "(2nd leg)", "on 10x10", "[Empty]", "\nsee below", " ?"] {
        for place in 0..tags.len() - usize::from(stray.contains(['(', '1', '\n', '?'])) {
            let mut lines = tags.map(String::from);
            lines[place] += &format!(" {stray}");
            let text = format!("{}\n\n1. 32-28 18-23 *\n\n", lines.join("\n")).repeat(2);
            assert_eq!(records(&text), [clean.clone(), clean.clone()], "{text}");
            assert_says(&pdn::check(&text, None).warnings[0], "skipped text among the tags");
        }
    }
    for between in ["1-0\n\n[Empty]\n", "1-0\n[Empty]\n\n[Empty]\n\n", "\n[Empty]\n"] {
        let found = pdn::check(&format!("[Event \"a\"]\n1. 32-28 {between}[Event \"b\"]\n1. 33-28 0-1"), None);
        assert_eq!((found.games, found.plies, found.errors), (2, 2, vec![]), "{between}");
    }
}

#[test]
fn unknown_rules_are_never_read_in_silence() {
    let international = named("international");
    for tags in ["[Variant \"Turkish\"]", "[Variant \"Dameo\"]", "[GameType \"30\"]", "[GameType \"41\"]"] {
        let text = format!("{tags} 1. 32-28 *");
        let name = tags.split('"').nth(1).unwrap();
        assert_says(&pdn::check(&text, None).errors[0], name);
        assert_says(Reader::new(&text, None).preferring(&international).next().unwrap().record.unwrap_err(), name);
        assert_says(&pdn::check(&text, Some(&international)).warnings[0], "but the game is read as international");
    }
    assert_says(&pdn::check("[GameType \"20\"][Variant \"Keller\"] *", None).warnings[0], "so GameType decides");
    for name in ["Standard", "From Position", "International draughts"] {
        let found = pdn::check(&format!("[Variant \"{name}\"] 1. 32-28 *"), None);
        assert_eq!((found.games, found.warnings), (1, vec![]), "{name}");
    }
    let giveaway = house(&giveaway_toml());
    let entry = Reader::new("[GameType \"98\"] 1. 32-28 *", None).preferring(&giveaway).next().unwrap();
    assert_eq!((entry.record.unwrap().game.rules(), entry.warnings), (&giveaway, vec![]));
}

#[test]
fn a_mirrored_board_may_be_written_as_the_usual_one() {
    for id in ["Spanish", "Portuguese", "Italian"] {
        let own = records(&format!("[Variant \"{id}\"] 1. h3-g4 g6-h5 2. f3-e4 h5xf3 *"));
        let text = format!("[Variant \"{id}\"] 1. a3-b4 b6-a5 2. c3-d4 a5xc3 *");
        assert_eq!(records(&text), own);
        assert_says(&pdn::check(&text, None).warnings[0], "mirrored");
        assert_eq!(pdn::check(&format!("[P1 \"a\"]{text}"), None).warnings, []);
    }
}

#[test]
fn variations_marks_and_outer_comments_are_kept() {
    let text = "{about a}\n[Event \"a\"]\n1. 32-28! $14 $2 (1. 33-28 {safe\n too} 18 - 23 (17-21?) $10)(31-27) 19-23 \
                {one\n two} (18-23) {three} 2-0 {flag fell}\n\n{about b}\n[Event \"b\"] 1. 33-28 *\n\n{the end}";
    let found = records(text);
    let [first, second] = &found[..] else { panic!("{found:?}") };
    let note = &first.notes[0];
    assert_eq!((note.mark, &note.glyphs[..]), (Some(Mark::Good), &[14, 2][..]));
    assert_eq!(note.variations, ["1. 33-28 {safe too} 18-23 (17-21?) $10", "31-27"]);
    assert_eq!((&*first.comment, &*first.notes[1].comment), ("about a", "one two three flag fell"));
    assert_eq!((&*second.comment, &*second.notes[0].comment), ("about b", "the end"));
    assert_eq!(first.result, Some(GameResult::Win(Side::White)));
    assert_eq!(records(&format!("{first}{second}")), found);
}

#[test]
fn a_variation_cannot_change_the_game_that_holds_it() {
    let rules = named("international");
    let mut game = Game::new(&rules, rules.start());
    ["32-28", "19-23"].iter().for_each(|text| _ = game.play_text(text).unwrap());
    for text in [") 17-21 * (", "(", "{", "% x", "\n[Event \"x\"]\n1. 31-27", "[x y", "\u{1b}[2J"] {
        let mut record = Record::new(game.clone());
        record.note_mut(0).variations.push(text.into());
        let written = record.to_string();
        assert!(!written.contains('\u{1b}'));
        assert!(records(&written).iter().map(|read| &read.game).eq([&game]), "{written}");
    }
}

#[test]
fn house_rules_are_the_last_tag() {
    let rules = house(&giveaway_toml());
    let text = Record::new(Game::new(&rules, rules.parse_fen("B:W31:B1").unwrap())).to_string();
    assert!(text.find("[FEN ").unwrap() < text.find("[HouseRules ").unwrap(), "{text}");
}

#[test]
fn a_header_without_moves_never_joins_the_next_game() {
    let lone = "[Event \"a\"]\n[GameType \"21\"]\n[White \"Anna\"]\n[Result \"1-0\"]";
    for between in ["\n\n", "\n\n[Empty]\n", "\n[Empty]\n", "\n[Empty]\n\n", "\n\nRound two\n", "\nRound two\n"] {
        for first_tag in ["", "[Site \"Riga\"]\n"] {
            let game = format!("{first_tag}[Event \"b\"]\n[White \"Bert\"]\n\n1. 32-28 18-23 0-2");
            let text = format!("{lone}{between}{game}");
            assert_eq!(records(&text), records(&game), "{text}");
            let warnings = pdn::check(&text, None).warnings;
            assert!(warnings.iter().any(|warning| warning.message.contains("skipped tags")), "{text}");
        }
    }
    let game = "{about b}\n[Event \"b\"] 1. 32-28 *";
    assert_eq!(records(&format!("{lone} {{about a}}\n\n{game}")), records(game));
}

#[test]
fn marks_and_variations_after_the_result_stay_with_their_game() {
    for gap in [" ", "\n", "\n\n"] {
        for next in ["{about b}\n1. 31-27 *", "{about b}\n[Event \"b\"] 1. 31-27 *"] {
            let text = format!("1. 32-28 19-23 1-1 {{flag fell}} $3 $14{gap}(2. 28x19)\n\n{next}");
            let [first, second] = &records(&text)[..] else { panic!("{text}") };
            let last = &first.notes[1];
            assert_eq!((last.mark, &last.glyphs[..]), (Some(Mark::Brilliant), &[14][..]), "{text}");
            assert_eq!((&last.variations[..], &*second.comment), (&["2. 28x19".to_owned()][..], "about b"), "{text}");
        }
    }
    assert_says(&pdn::check("$3\n[Event \"a\"] 1. 32-28 *", None).warnings[0], "skipped text outside any game");
}

#[test]
fn a_variant_tag_that_names_no_rule_set_is_kept() {
    let found = records("[Variant \"Keller opening\"] [GameType \"20\"] 1. 33-29 *");
    assert_eq!(found[0].tag("Variant"), Some("Keller opening"));
    assert_eq!(records(&found[0].to_string()), found);
    for rule_set in ["english", "Frisian"] {
        let mut record = found[0].clone();
        record.set_tag("Variant", rule_set);
        assert!(!record.to_string().contains("Variant"), "{rule_set}");
    }
}

#[test]
fn a_line_that_could_be_a_game_of_its_own_gets_a_warning() {
    for text in ["31-27 19-23\n34-30 17-21", "31-27 19-23\n34-30 17-21 2-0", "33-28 *\n1. 34-30 17-21\n32-28 18-22"] {
        let warnings = pdn::check(text, None).warnings;
        assert_eq!(Vec::from_iter(warnings.iter().map(|warning| warning.line)), [text.lines().count()], "{text}");
        assert_says(&warnings[0], "also replays from the start");
    }
    for text in ["1. 31-27 19-23\n2. 34-30 17-21", "32-28 19-23\n28x19 14x23", "[Event \"a\"] 31-27 19-23\n34-30 *"] {
        assert_eq!(pdn::check(text, None).warnings, [], "{text}");
    }
}
