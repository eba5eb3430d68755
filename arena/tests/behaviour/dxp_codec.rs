//! DXP's messages, against the layouts that other engines use.

use std::time::Duration;

use damzero_arena::dxp::{Claim, Message};
use damzero_env::{Game, Side, seeded};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::named;

fn read(text: &str) -> Option<Message> {
    Message::parse(text.as_bytes())
}

#[test]
fn messages_are_read_and_written_in_their_layouts() {
    let name = format!("{:32}", "Some engine 1.0");
    let setup = format!("BZ{}W{}ze{}", "e".repeat(27), "e".repeat(11), "e".repeat(9));
    let requests = ["W005075A", "Z2.5000A", "W.17999A", "Z000000A", &format!("W120040{setup}")];
    let others = ["M000328190123", "M0000322800", "E21", "E00", "K1", "Cgood luck", &format!("A{name}0")];
    for text in requests.map(|rest| format!("R01{name}{rest}")).iter().map(String::as_str).chain(others) {
        assert_eq!(read(text).unwrap().to_string(), text);
    }
    let Some(Message::Request(request)) = read(&format!("R01{name}Z2.5040{setup}")) else { panic!() };
    let rules = named("international");
    assert_eq!((request.follower, request.minutes, request.moves), (Side::Black, 2.5, 40));
    assert_eq!(request.game(&rules).unwrap().start(), &rules.parse_fen("B:WK28:B40").unwrap());
    assert_eq!(read("E31"), Some(Message::End { claim: Claim::Win, is_last: true }));
    assert_eq!(read("M00013214022819"), read("M00013214021928"));
    for broken in ["", "M", "M0003281902", "M000328190x23", "E4 0", "R01short", &format!("R01{name}Wnan075A"), "hub"] {
        assert_eq!(read(broken), None, "{broken}");
    }
}

#[test]
fn a_name_cannot_break_its_message() {
    let accept = Message::Accept { name: format!("é\0{}", "x".repeat(50)), code: 0 };
    assert_eq!(accept.to_string(), format!("A??{}0", "x".repeat(30)));
}

#[test]
fn every_move_comes_back_and_no_damaged_one_panics() {
    let random = &mut seeded(&[1]);
    for name in ["international", "frisian", "killer"].repeat(10) {
        let rules = named(name);
        let mut game = Game::new(&rules, rules.start());
        while let Some(&played) = game.legal_moves().choose(random).filter(|_| game.outcome().is_none()) {
            let mut bytes = Message::of_move(&rules, played, Duration::MAX).to_string().into_bytes();
            let Some(Message::Move { squares, seconds: 9999 }) = Message::parse(&bytes) else { panic!("{bytes:?}") };
            assert_eq!(Message::legal_move(&game, &squares), Ok(played));
            let place = random.random_range(0..bytes.len());
            bytes[place] = random.random();
            if let Some(Message::Move { squares, .. }) = Message::parse(&bytes) {
                let read = Message::legal_move(&game, &squares).ok();
                assert!(read.is_none_or(|other| game.legal_moves().contains(&other)));
            }
            game.play(played);
        }
    }
}
