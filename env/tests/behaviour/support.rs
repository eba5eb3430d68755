//! Random rules, positions and games, and the reference data.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use damzero_env::pdn::{Reader, Record};
use damzero_env::{Game, Goal, Position, RULE_SETS, Random, Rules, Side, SquareSet};
use rand::RngExt;

pub use crate::fuzzing::{mutate, pick, rounds};

pub fn giveaway_toml() -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../configs/rules/international-giveaway.toml");
    std::fs::read_to_string(path).unwrap()
}

pub fn named(id: &str) -> Rules {
    Rules::named(id).unwrap()
}

pub fn all_named() -> impl Iterator<Item = Rules> {
    RULE_SETS.iter().map(|id| named(id))
}

pub fn house(toml: &str) -> Rules {
    Rules::from_toml(toml, "house").unwrap()
}

pub fn game_from(rules: &Rules, fen: &str) -> Game {
    Game::new(rules, rules.parse_fen(fen).unwrap())
}

/// The games of a PDN text, which must all replay.
pub fn records(text: &str) -> Vec<Record> {
    Reader::new(text, None).map(|entry| entry.record.unwrap_or_else(|error| panic!("{text}: {error}"))).collect()
}

pub fn random_house_rules(random: &mut Random) -> Rules {
    let base = pick(random, RULE_SETS);
    std::iter::repeat_with(|| Rules::from_toml(&random_switches(base, random), "house")).flatten().next().unwrap()
}

/// Some of these mixes are refused.
fn random_switches(base: &str, random: &mut Random) -> String {
    let must_capture = random.random_bool(0.8);
    let mut priorities = vec!["most-pieces", "by-king", "most-kings", "kings-earliest", "most-value"];
    priorities.sort_by_cached_key(|_| random.random::<u32>());
    priorities.truncate(if must_capture { pick(random, &[0, 1, 2, 3, 4]) } else { 0 });
    let mut toml = format!(
        "base = {base:?}\nthree_move_ballots = false\nmust_capture = {must_capture}\ncapture_priority = {priorities:?}\n"
    );
    for (key, choices) in [
        ("board_size", "8 10 12"),
        ("empty_rows", "2 4 6"),
        ("numbering", "'standard' 'italian' 'spanish'"),
        ("notation", "'numeric' 'algebraic' 'algebraic-colon'"),
        ("first_move", "'white' 'black'"),
        ("men_capture_backward", "true false"),
        ("men_capture_kings", "true false"),
        ("flying_kings", "true false"),
        ("crowning_in_capture", "'stop' 'continue-as-man' 'continue-as-king'"),
        ("goal", "'normal' 'normal' 'giveaway' 'giveaway' 'breakthrough'"),
        ("straight_captures", "true false"),
        ("halt_behind_king", "true false false"),
        ("king_step_limit", "0 0 0 1 2 3"),
    ] {
        toml += &format!("{key} = {}\n", pick(random, &choices.split(' ').collect::<Vec<_>>()));
    }
    toml
}

/// The named rule sets, then `count` random ones.
pub fn named_and_random(random: &mut Random, count: usize) -> Vec<Rules> {
    all_named().chain((0..count).map(|_| random_house_rules(random))).collect()
}

/// A set-up of any density. Half of them have their victims on alternate rows, which makes for long captures.
pub fn random_position(rules: &Rules, random: &mut Random) -> Position {
    let board = rules.board();
    loop {
        let turn = pick(random, &[Side::White, Side::Black]);
        let own_share = pick(random, &[0.05, 0.1, 0.3]);
        // With eight directions, a king has so many routes on a crowded board that the plain generator cannot list them.
        let thinning = if rules.spec().straight_captures { 0.5 } else { 1.0 };
        let enemy_share = thinning * pick(random, &[0.1, 0.25, 0.4]);
        let king_share = if rules.spec().goal == Goal::Breakthrough { 0.0 } else { pick(random, &[0.0, 0.3, 0.8]) };
        let lattice = pick(random, &[None, None, Some(0), Some(1)]);
        let mut draw = |share: &dyn Fn(usize) -> f64| -> SquareSet {
            board.squares().filter(|&square| random.random_bool(share(board.coordinates(square).1))).collect()
        };
        let own = draw(&|_| own_share);
        let enemy =
            draw(&|rank| lattice.map_or(enemy_share, |row| if rank % 2 == row { thinning * 0.6 } else { 0.03 })) - own;
        let (white, black) = if turn == Side::White { (own, enemy) } else { (enemy, own) };
        let crowned = white & board.far_row(Side::White) | black & board.far_row(Side::Black);
        if let Ok(position) = rules.position(turn, white, black, draw(&|_| king_share) | crowned) {
            return with_random_runs(rules, position, random);
        }
    }
}

fn with_random_runs(rules: &Rules, position: Position, random: &mut Random) -> Position {
    let limit = rules.spec().king_step_limit;
    if limit == 0 {
        return position;
    }
    let [black, white] = [Side::Black, Side::White].map(|side| {
        let kings: Vec<_> = (position.pieces(side) & position.kings()).collect();
        match random.random_range(0..=limit) {
            steps if steps == 0 || kings.is_empty() => "0".to_owned(),
            steps => format!("{steps}{:02}", rules.board().number(pick(random, &kings))),
        }
    });
    rules.parse_fen(&format!("{}:+{black}+{white}", rules.fen(&position))).unwrap()
}

/// Random moves until the game ends or has `plies` of them.
pub fn play_randomly(mut game: Game, plies: usize, random: &mut Random) -> Game {
    while game.moves().len() < plies && game.outcome().is_none() {
        game.play(pick(random, &game.legal_moves()));
    }
    game
}

#[track_caller]
pub fn assert_says(message: impl Display, expected: &str) {
    let message = message.to_string();
    assert!(message.contains(expected), "expected {expected:?} in: {message}");
}

/// Games and positions that may not be redistributed. The tests that read them are ignored unless asked for.
pub fn reference_data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name)
}
