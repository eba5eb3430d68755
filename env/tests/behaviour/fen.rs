use damzero_env::{input, seeded};

use crate::support::{assert_says, mutate, named, named_and_random, random_position, rounds};

#[test]
fn every_form_reads_as_the_canonical_one() {
    for (id, text, canonical) in [
        ("international", "W:W31-33,K48-50:B1-2", "W:W31,32,33,K48,K49,K50:B1,2"),
        ("english", "W:W31,27,19:B17,12,5.", "W:W19,27,31:B5,12,17"),
        ("english", "B:B12,K22:W18,K010", "B:WK10,18:B12,K22"),
        ("english", " b : w 18, k10 : b 02, ", "B:WK10,18:B2"),
        ("english", "[FEN \"B:W18:B12\"]", "B:W18:B12"),
        ("english", "B:WK5:B", "B:WK5:B"),
        ("international", "W:W31:B1:H0:F1", "W:W31:B1"),
        ("russian", "W:Wa1,Kf8,g1:Bh8", "W:WK3,29,32:B4"),
        ("russian", "В:Wа1,Кс1:Вh8", "B:W29,K30:B4"),
        ("international", "W:W31–33:B1", "W:W31,32,33:B1"),
        ("russian", "W:Wg1:Bg7", "W:W32:B8"),
        ("italian", "W:Wh1:Ba8", "W:W32:B1"),
        ("spanish", "W:Wh1:Ba8", "W:W1:B32"),
        ("canadian", "W:WK1:BK3", "W:WK1:BK3"),
        ("canadian", "W:Wk1:Bb12", "W:W72:B1"),
        ("canadian", "W:WKk1:BKk3", "W:WK72:BK60"),
    ] {
        let rules = named(id);
        assert_eq!(rules.parse_fen(text).map(|position| rules.fen(&position)), Ok(canonical.into()), "{text}");
    }
}

#[test]
fn refusals_name_the_square() {
    for (id, text, cause) in [
        ("english", "W:W33:B1", "\"33\" is not a square"),
        ("english", "W:W0:B1", "\"0\" is not a square"),
        ("english", "W:W99999999999999999999999:B1", "is not a square"),
        ("english", "W:W20-40:B1", "\"40\" is not a square"),
        ("english", "W:W20,K20:B1", "square 20 is listed twice"),
        ("english", "W:W20:B18-21", "square 20 is listed twice"),
        ("english", "W:W25-21:B1", "runs backward"),
        ("russian", "W:Wa2:Bh8", "\"a2\" is not a square"),
        ("russian", "W:Wg2:Bh8", "\"g2\" is not a square"),
        ("english", "W:W1:B5", "White has a man on square 1"),
        ("english", "W:W20:B32", "Black has a man on square 32"),
        ("spanish", "W:W32:B20", "White has a man on square 32"),
        ("international", "W:W31,G23:B1", "\"G23\" marks a capture in progress"),
        ("international", "W:W31:BP23", "\"P23\" marks a capture in progress"),
        ("international", "W:WK31:BG9", "\"G9\" marks a capture in progress"),
        ("english", "?:W29:B4", "whose turn"),
        ("english", "W:W:B", "no pieces"),
        ("english", "W::.", "is not a FEN"),
        ("english", "W:W20", "is not a FEN"),
        ("english", "W:W20:W21", "is not a FEN"),
        ("english", "W:W20:B1 2", "is not a FEN"),
        ("english", "", "is not a FEN"),
    ] {
        assert_says(named(id).parse_fen(text).expect_err(text), cause);
    }
}

#[test]
fn positions_read_back_and_damaged_text_is_sound_or_refused() {
    let mut random = seeded(&[6]);
    let mut accepted = 0;
    for rules in named_and_random(&mut random, 30) {
        for _ in rounds(200) {
            let position = random_position(&rules, &mut random);
            let fen = rules.fen(&position);
            assert_eq!(rules.parse_fen(&fen), Ok(position));
            let damaged = mutate(&fen, &[":", ",", "K", "-", "é", "g1", "0", " ", "?", ":H"], &mut random);
            if let Ok(other) = rules.parse_fen(&input::decode(&damaged)) {
                assert_eq!(rules.parse_fen(&rules.fen(&other)), Ok(other));
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn king_steps_are_counted_as_on_lidraughts() {
    let rules = named("frisian");
    let canonical = |fen| rules.fen(&rules.parse_fen(fen).unwrap());
    assert_eq!(canonical("W:W36,K37:BK1,15:H0:F9:+101+237"), "W:W36,K37:BK1,15:+101+237");
    assert_eq!(canonical("W:W36,K37:BK1,15:H0:F1:+0+0"), "W:W36,K37:BK1,15");
    // Black has no man, and White's counted king has been captured.
    assert_eq!(canonical("W:W36,K37:BK1:+301+228"), "W:W36,K37:BK1");
    let keys = ["", ":+0+137", ":+0+237", ":+101+0"].map(|runs| rules.parse_fen(&format!("W:W36,K37:BK1,15{runs}")));
    assert_eq!(std::collections::BTreeSet::from(keys.map(|position| position.unwrap().key())).len(), 4);
    for bad in ["+0", "+0+437", "+0+2", "+0+299", "+x+0", "+0+0+0", "+é+0"] {
        assert_says(rules.parse_fen(&format!("W:W36,K37:BK1,15:{bad}")).unwrap_err(), "write +BLACK+WHITE");
    }
    let other = named("international");
    assert_eq!(other.parse_fen("W:W36,K37:BK1,15:+0+0"), other.parse_fen("W:W36,K37:BK1,15"));
    assert_says(other.parse_fen("W:W36,K37:BK1,15:+0+337").unwrap_err(), "which international does not limit");
}
