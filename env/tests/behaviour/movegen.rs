//! Moves, their effects and their routes, against the plain generator.

use std::collections::BTreeSet;

use damzero_env::{Game, Move, Position, RULE_SETS, Rules, Side, seeded};

use crate::plain_rules::{self, cell, grid, king_run};
use crate::support::{named, named_and_random, play_randomly, random_position, reference_data};

/// Returns how many of the moves have several routes.
pub fn assert_agrees(rules: &Rules, position: &Position) -> usize {
    let context = || format!("{} under {:?}", rules.fen(position), rules.spec());
    let legal = rules.legal_moves(position);
    let mut expected = plain_rules::moves(rules, position);
    assert_eq!(legal.len(), expected.len(), "{}", context());
    assert_eq!(rules.position_from_bytes(&position.to_bytes()), Some(*position), "{}", context());
    assert_eq!(rules.can_move(position), !legal.is_empty(), "{}", context());
    let mut captures = Vec::new();
    rules.append_captures(position, &mut captures);
    assert!(captures.iter().eq(legal.iter().filter(|played| played.is_capture())), "{}", context());
    assert_eq!(rules.can_capture(position), !captures.is_empty(), "{}", context());
    let mut with_several_routes = 0;
    for played in legal {
        let victims = played.victims().map(|victim| cell(rules, victim)).collect();
        let effect = expected.remove(&(cell(rules, played.from()), cell(rules, played.to()), victims));
        let effect = effect.unwrap_or_else(|| panic!("{played:?} is illegal in {}", context()));
        let after = position.after(played);
        assert_eq!((grid(rules, &after), after.turn()), (effect.after, !position.turn()), "{}", context());
        assert_eq!(after.kings() - after.occupied(), Default::default(), "{}", context());
        assert_runs_follow(rules, position, played);
        let is_new_king = after.kings().contains(played.to()) && !position.kings().contains(played.from());
        assert_eq!(played.crowns(), is_new_king, "{}", context());
        let routes = rules.routes(position, played);
        let routes: BTreeSet<Vec<_>> =
            routes.iter().map(|route| route.iter().map(|&stop| cell(rules, stop)).collect()).collect();
        assert!(routes.is_subset(&effect.routes), "{played:?} has an illegal route in {}", context());
        assert_eq!(routes.len(), effect.routes.len().min(512), "{played:?} in {}", context());
        with_several_routes += usize::from(routes.len() > 1);
    }
    with_several_routes
}

fn assert_runs_follow(rules: &Rules, before: &Position, played: Move) {
    let after = before.after(played);
    let mover = before.turn();
    let counts = |side: Side| rules.spec().king_step_limit > 0 && !(after.pieces(side) - after.kings()).is_empty();
    let earlier = king_run(rules, before, mover).filter(|run| run.0 == cell(rules, played.from()));
    let own = (counts(mover) && !played.is_capture() && before.kings().contains(played.from()))
        .then(|| (cell(rules, played.to()), earlier.map_or(1, |run| run.1 + 1)));
    let is_taken = |king| played.victims().any(|victim| cell(rules, victim) == king);
    let other = king_run(rules, before, !mover).filter(|run| counts(!mover) && !is_taken(run.0));
    let found = [mover, !mover].map(|side| king_run(rules, &after, side));
    assert_eq!(found, [own, other], "{played:?} in {}", rules.fen(before));
}

#[test]
fn set_up_positions_agree() {
    let mut random = seeded(&[1]);
    let mut with_several_routes = 0;
    for (index, rules) in named_and_random(&mut random, 300).iter().enumerate() {
        for _ in 0..if index < RULE_SETS.len() { 250 } else { 15 } {
            with_several_routes += assert_agrees(rules, &random_position(rules, &mut random));
        }
    }
    assert!(with_several_routes > 1000, "only {with_several_routes}");
}

#[test]
fn positions_from_play_agree() {
    let mut random = seeded(&[2]);
    for rules in named_and_random(&mut random, 60) {
        let game = play_randomly(rules.new_game(&mut random), 200, &mut random);
        game.history().for_each(|(position, _)| _ = assert_agrees(&rules, position));
    }
}

#[test]
fn ballots_are_drawn_from_the_whole_deck() {
    let rules = named("three-move");
    let mut random = seeded(&[3]);
    let deck: BTreeSet<_> = rules.ballots().iter().map(|game| game.moves().to_vec()).collect();
    let drawn: BTreeSet<_> = (0..2000).map(|_| rules.new_game(&mut random).moves().to_vec()).collect();
    assert_eq!((deck.len(), &drawn), (156, &deck));
    assert!(deck.iter().all(|moves| moves.len() == 3));
    let english = named("english");
    assert!(english.ballots().is_empty());
    assert_eq!(english.new_game(&mut random), Game::new(&english, english.start()));
}

#[test]
#[ignore = "needs ../shared/data"]
fn ballots_match_the_federation_list() {
    let table = std::fs::read_to_string(reference_data("three-move-deck.tsv")).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>()).filter(|row| row[3] == "deck");
    let rules = named("three-move");
    let describe = |game: &Game| {
        let moves: Vec<_> = game.moves().iter().map(|&played| rules.canonical_move(played)).collect();
        (moves.join(" "), rules.fen(game.position()))
    };
    let expected: Vec<_> = rows.map(|row| (row[1].to_owned(), row[2].to_owned())).collect();
    assert_eq!(rules.ballots().iter().map(describe).collect::<Vec<_>>(), expected);
}
