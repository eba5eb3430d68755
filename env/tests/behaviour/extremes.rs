//! The set-ups with the most moves and routes that hill climbing found.

use damzero_env::{Rules, Side, SquareSet};

use crate::movegen::assert_agrees;
use crate::notation::assert_round_trips;
use crate::support::{assert_says, house, named};

fn russian(size: usize) -> Rules {
    house(&format!("base = 'russian'\nboard_size = {size}\nnotation = 'numeric'"))
}

#[test]
fn crowded_move_lists_are_whole() {
    for (rules, moves, fen) in [
        (named("russian"), 65, "W:WK4,K5,K12,K20,K21,K28,K30,K32:B6,7,8,14,15,22,23,24"),
        (named("international"), 191, "W:WK2,K12,K35,K42,K45:B7,8,13,15,17,19,20,27,29,30,33,37,38,40"),
        (russian(10), 975, "W:WK1,K5,K6,K16,K32,K45,K46,K47,K49,K50:B7-10,19-21,27-30,37,38,41,43,44"),
        (
            named("canadian"),
            798,
            "W:WK2,K3,K5-8,K16,K18,K43,K55,K66-70:B1,9-11,19,20,23,27,29,32,36,44,45,48,51,58-60,64,K72",
        ),
    ] {
        let position = rules.parse_fen(fen).unwrap();
        assert_eq!(rules.legal_moves(&position).len(), moves);
        assert_agrees(&rules, &position);
        assert_round_trips(&rules, &position, 100);
    }
}

#[test]
fn forty_thousand_moves_have_distinct_names() {
    let rules = russian(12);
    let fen = "W:WK1,K3,K6,K7,K31,K42,K66,K70,K72:B8-12,20,21,23,24,27,32,34,36,40,44,45,47,48,56-61,K67";
    let position = rules.parse_fen(fen).unwrap();
    assert_eq!(rules.legal_moves(&position).len(), 40_632);
    assert_round_trips(&rules, &position, 3);
    let error = rules.parse_move(&position, "2-1").unwrap_err().to_string();
    assert_says(&error, "the legal moves include");
    assert!(error.len() < 20_000);
}

/// Victims on every inner square of alternate rows give one king the most ways round.
#[test]
fn full_lattices_have_routes() {
    let mut most_routes = 0;
    for id in ["english", "italian", "russian", "international", "canadian"] {
        let rules = named(id);
        let board = rules.board();
        let is_inner = |line: usize| (1..board.size() - 1).contains(&line);
        let is_victim = |(file, rank): (usize, usize)| rank % 2 == 1 && is_inner(file) && is_inner(rank);
        let victims: SquareSet = board.squares().filter(|&square| is_victim(board.coordinates(square))).collect();
        for start in board.squares().filter(|&square| board.coordinates(square).1 == 2) {
            let kings = victims.step_by(2).chain([start]).collect();
            let position = rules.position(Side::White, start.into(), victims, kings).unwrap();
            assert_round_trips(&rules, &position, 2);
            most_routes = most_routes.max(rules.routes(&position, rules.legal_moves(&position)[0]).len());
        }
    }
    assert_eq!(most_routes, 512);
}
