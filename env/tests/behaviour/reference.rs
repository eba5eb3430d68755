//! The move generator against published and independently computed counts and move lists.

use crate::support::named;

const QUICK_NODES: u64 = 30_000_000;

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

fn check_perft(wanted: impl Fn(u64) -> bool) -> usize {
    let mut checked = 0;
    for row in rows(include_str!("../data/perft.tsv")).filter(|row| wanted(row[4].parse().unwrap())) {
        let rules = named(row[0]);
        let nodes = rules.perft(&rules.parse_fen(row[2]).unwrap(), row[3].parse().unwrap());
        assert_eq!(nodes.to_string(), row[4], "{} {} at depth {}", row[0], row[1], row[3]);
        checked += 1;
    }
    checked
}

#[test]
fn perft_counts_match() {
    assert!(check_perft(|nodes| nodes <= QUICK_NODES) > 250);
}

#[test]
#[ignore = "takes minutes"]
fn slow_perft_counts_match() {
    assert!(check_perft(|nodes| nodes > QUICK_NODES) > 30);
}

#[test]
fn move_lists_match() {
    let mut checked = 0;
    for row in rows(include_str!("../data/moves.tsv")) {
        let rules = named(row[0]);
        let position = rules.parse_fen(row[1]).unwrap();
        let mut moves: Vec<_> = rules.legal_moves(&position).into_iter().map(|m| rules.canonical_move(m)).collect();
        moves.sort();
        assert_eq!(moves.join(" "), row[2], "{} {}", row[0], row[1]);
        assert_eq!(rules.fen(&position), row[1]);
        assert_eq!(rules.can_move(&position), !moves.is_empty());
        checked += 1;
    }
    assert_eq!(checked, 107);
}

#[test]
fn start_positions_match() {
    for row in rows(include_str!("../data/perft.tsv")).filter(|row| row[1] == "start") {
        let rules = named(row[0]);
        assert_eq!(rules.fen(&rules.start()), row[2], "{}", row[0]);
    }
}
