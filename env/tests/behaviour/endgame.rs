//! Endgame tables against known counts, their own successors and a plain search, and their cache under faults.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use atomic_write_file::AtomicWriteFile;
use damzero_env::endgame::{EndgameError, Material, News, Tables, Value};
use damzero_env::{Crowning, Game, Goal, Move, Outcome, Position, Priority, RULE_SETS, Rules, Side, seeded};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::support::{all_named, house, named};

fn without_a_move(rules: &Rules) -> Value {
    if rules.is_giveaway() { Value::Win(0) } else { Value::Loss(0) }
}

fn best_move(tables: &Tables, game: &Game) -> Option<(Value, Move)> {
    let worth = |played| {
        let mut next = game.clone();
        next.play(played);
        (tables.probe_game(&next).unwrap().one_ply_earlier(), played)
    };
    game.legal_moves().into_iter().map(worth).max()
}

/// If this holds for every position, it proves the tables right.
fn check_successors(rules: &Rules, tables: &Tables, samples: usize) {
    for position in tables.samples(1).take(samples) {
        let best = best_move(tables, &Game::new(rules, position)).map_or(without_a_move(rules), |best| best.0);
        assert_eq!(tables.probe(&position), Some(best), "{} in {:?}", rules.fen(&position), rules.spec());
    }
}

/// Whether `side` can force a win within `plies`, found without tables or their values.
fn forces_win(rules: &Rules, position: &Position, side: Side, plies: u16) -> bool {
    let moves = rules.legal_moves(position);
    let wins = |&played: &Move| plies > 0 && forces_win(rules, &position.after(played), side, plies - 1);
    match (moves.is_empty(), position.turn() == side) {
        (true, is_stuck) => is_stuck == rules.is_giveaway(),
        (false, true) => moves.iter().any(wins),
        (false, false) => moves.iter().all(wins),
    }
}

fn check_by_search(rules: &Rules, tables: &Tables) {
    const DEPTH: u16 = 5;
    let short = |position: &Position| tables.probe(position).filter(|value| value.plies().is_some_and(|n| n <= DEPTH));
    let decided: Vec<_> =
        tables.samples(2).take(100_000).filter(|position| short(position).is_some()).take(150).collect();
    assert_eq!(decided.len(), 150);
    for position in decided.into_iter().chain(tables.samples(3).take(50)) {
        let quickest = |side| (0..=DEPTH).find(|&plies| forces_win(rules, &position, side, plies));
        let found = quickest(position.turn()).map(Value::Win).or_else(|| quickest(!position.turn()).map(Value::Loss));
        assert_eq!(short(&position), found, "{} {}", rules.name(), rules.fen(&position));
    }
}

/// The tables, what was reported other than building, and the numbers of pieces that were built.
fn open(rules: &Rules, pieces: usize, cache: &Path) -> (Tables, Vec<News>, Vec<usize>) {
    let mut notices = Vec::new();
    let mut built = Vec::new();
    let tables = Tables::open(rules, pieces, Some(cache), &AtomicBool::new(false), |news| match news {
        News::Building { pieces, done, total } => built.extend((done == total).then_some(pieces)),
        notice => notices.push(notice),
    });
    (tables.unwrap(), notices, built)
}

/// Everything but the locks, with its bytes.
fn files(cache: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path());
    let entry = |path: PathBuf| (path.strip_prefix(cache).unwrap().to_owned(), fs::read(&path).unwrap());
    paths.filter(|path| path.extension().unwrap() != "lock").map(entry).collect()
}

#[test]
fn king_against_king_matches_known_counts() {
    let known = [("english", 230, 654, 108, 11), ("russian", 194, 796, 2, 3), ("international", 424, 2024, 2, 3)];
    for (name, wins, draws, losses, longest) in known {
        let rules = named(name);
        let tables = Tables::build(&rules, 2).unwrap();
        let squares = || 1..=rules.board().square_count();
        let fens = squares().flat_map(|white| squares().map(move |black| format!("W:WK{white}:BK{black}")));
        let values: Vec<Value> = fens.filter_map(|fen| tables.probe(&rules.parse_fen(&fen).ok()?)).collect();
        let of_sign = |sign| values.iter().filter(move |value| value.sign() == sign);
        assert_eq!([1, 0, -1].map(|sign| of_sign(sign).count()), [wins, draws, losses], "{name}");
        assert_eq!(of_sign(1).min(), Some(&Value::Win(longest)), "{name}");
    }
}

#[test]
fn every_rule_set_agrees_with_successors_and_search() {
    for rules in all_named() {
        let tables = Tables::build(&rules, 3).unwrap();
        check_successors(&rules, &tables, 40_000);
        check_by_search(&rules, &tables);
    }
}

#[test]
fn house_rules_agree_with_successors_and_never_get_another_games_file() {
    let cache = tempfile::tempdir().unwrap();
    let mut random = seeded(&[4]);
    for round in 0..20 {
        let mut spec = named("italian").spec().clone();
        [spec.men_capture_backward, spec.men_capture_kings, spec.flying_kings, spec.must_capture] = random.random();
        spec.capture_priority = vec![Priority::MostPieces, Priority::ByKing, Priority::MostKings];
        spec.capture_priority.shuffle(&mut random);
        spec.capture_priority.truncate(if spec.must_capture { random.random_range(0..4) } else { 0 });
        spec.crowning_in_capture =
            [Crowning::Stop, Crowning::ContinueAsMan, Crowning::ContinueAsKing][random.random_range(0..3)];
        spec.goal = if random.random() { Goal::Normal } else { Goal::Giveaway };
        spec.straight_captures = spec.men_capture_backward && random.random();
        spec.halt_behind_king = spec.flying_kings && random.random();
        spec.king_step_limit = [0, 0, 1, 2, 3][round % 5];
        let rules = Rules::new(spec).unwrap();
        check_successors(&rules, &open(&rules, 3, cache.path()).0, 20_000);
    }
}

#[test]
fn the_limits_of_frisian_are_in_its_tables_at_every_count() {
    let rules = named("frisian");
    let cache = tempfile::tempdir().unwrap();
    open(&rules, 3, cache.path());
    let (tables, _, built) = open(&rules, 3, cache.path());
    let mut too_late = 0;
    for position in tables.samples(4).filter(|position| position.occupied() == position.kings()).take(2000) {
        let mut game = Game::new(&rules, position);
        while game.outcome().is_none() {
            let value = tables.probe_game(&game);
            assert_eq!(value, best_move(&tables, &game).map(|best| best.0), "{}", rules.fen(&position));
            too_late += usize::from(value != tables.probe(game.position()));
            game.play(tables.valued_moves(&rules, game.position()).iter().max_by_key(|next| next.1.sign()).unwrap().0);
        }
        assert_eq!(tables.probe_game(&game) == Some(Value::Draw), game.outcome().unwrap().winner().is_none());
    }
    assert!(built.is_empty() && too_late > 100, "{too_late}");
}

/// With four pieces both sides can have a run, or one side a choice of kings. Short kings keep the tables quick.
#[test]
fn runs_of_both_sides_agree_with_successors() {
    let rules = house("base = 'english'\nking_step_limit = 2");
    check_successors(&rules, &Tables::build(&rules, 4).unwrap(), 200_000);
}

#[test]
fn two_kings_beat_one_in_killer_and_frisian() {
    let mostly_won = |name: &str| {
        let tables = Tables::build(&named(name), 3).unwrap();
        let ending = tables.samples(1).filter(|position| Material::of(position).unwrap().to_string() == "KK v K");
        let signs: Vec<i8> = ending.take(2000).map(|position| tables.probe(&position).unwrap().sign()).collect();
        signs.iter().filter(|&&sign| sign == 1).count() > signs.iter().filter(|&&sign| sign == 0).count()
    };
    assert_eq!(["international", "killer", "frisian"].map(mostly_won), [false, true, true]);
}

#[test]
fn probe_covers_finished_games_and_nothing_larger() {
    for (name, over, one_ply) in
        [("english", Value::Loss(0), Value::Win(1)), ("suicide", Value::Win(0), Value::Loss(1))]
    {
        let rules = named(name);
        let tables = Tables::build(&rules, 2).unwrap();
        let probe = |fen| tables.probe(&rules.parse_fen(fen).unwrap());
        assert_eq!(probe("W:W:B1,K2"), Some(over));
        assert_eq!(probe("W:W5:B1"), Some(over));
        assert_eq!(probe("B:W:B1,K2"), Some(one_ply));
        assert_eq!(probe("W:W30:B1,2"), None);
    }
}

#[test]
fn values_sort_from_worst_to_best() {
    let values = [Value::Loss(0), Value::Loss(300), Value::Draw, Value::Win(301), Value::Win(1)];
    assert!(values.windows(2).all(|pair| pair[0] < pair[1]));
}

#[test]
fn samples_are_uniform_and_seeded() {
    let tables = Tables::build(&named("english"), 2).unwrap();
    // For each side to move: king against king, king against man either way round, and man against man.
    let positions = 2 * (32 * 31 + 2 * 28 * 31 + 28 * 28 - 24);
    let mut seen: HashMap<Position, f64> = HashMap::new();
    for position in tables.samples(5).take(40 * positions) {
        *seen.entry(position).or_default() += 1.0;
    }
    assert_eq!(seen.len(), positions);
    let chi_squared: f64 = seen.values().map(|count| (count - 40.0).powi(2) / 40.0).sum();
    assert!((chi_squared - positions as f64).abs() < 4.0 * (2.0 * positions as f64).sqrt(), "{chi_squared}");
    assert!(tables.samples(5).take(20).eq(tables.samples(5).take(20)));
    assert!(tables.samples(5).take(20).ne(tables.samples(6).take(20)));
}

#[test]
fn too_many_pieces_are_refused_with_the_limit() {
    for (name, pieces, limit) in
        [("english", 6, 5), ("international", 5, 4), ("canadian", usize::MAX, 4), ("czech", 1, 5)]
    {
        let error = Tables::build(&named(name), pieces).unwrap_err().to_string();
        assert!(error.ends_with(&format!("in {name}: use 2 to {limit}")), "{error}");
    }
}

#[test]
fn only_the_same_game_shares_files() {
    let cache = tempfile::tempdir().unwrap();
    let shared = |name: &&str| open(&named(name), 2, cache.path()).2.is_empty();
    assert_eq!(RULE_SETS.iter().copied().filter(shared).collect::<Vec<_>>(), ["portuguese", "three-move", "frysk"]);
    assert_eq!(open(&named("english"), 3, cache.path()).2, [3]);
    let mirrored = house("base = 'english'\nnumbering = 'spanish'\ndraws.no_progress = 9");
    let (tables, notices, built) = open(&mirrored, 3, cache.path());
    assert_eq!((notices, built), (vec![], vec![]));
    check_successors(&mirrored, &tables, 20_000);
    for change in [
        "men_capture_backward = true",
        "men_capture_kings = false",
        "flying_kings = true",
        "men_capture_backward = true\nstraight_captures = true",
        "flying_kings = true\nhalt_behind_king = true",
        "king_step_limit = 2",
        "king_step_limit = 3",
        "goal = 'breakthrough'",
        "draws.endings = [{ kind = 'king-against-king', plies = 4 }]",
        "draws.endings = [{ kind = 'king-against-king', plies = 5 }]",
        "capture_priority = ['most-value']",
        "crowning_in_capture = 'continue-as-man'",
        "crowning_in_capture = 'continue-as-king'",
        "capture_priority = ['by-king', 'kings-earliest']",
        "capture_priority = ['kings-earliest', 'by-king']",
    ] {
        let rules = house(&format!("base = 'english'\n{change}"));
        assert_eq!(open(&rules, 2, cache.path()).2, [2], "{change}");
    }
}

#[test]
fn files_are_the_same_on_any_thread_count_and_with_rival_builders() {
    let build = |threads, cache: &Path| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| open(&named("russian"), 3, cache).1), []);
    };
    let alone = tempfile::tempdir().unwrap();
    let crowded = tempfile::tempdir().unwrap();
    build(1, alone.path());
    std::thread::scope(|scope| {
        for threads in [2, 3, 8] {
            let cache = crowded.path();
            scope.spawn(move || build(threads, cache));
        }
    });
    assert_eq!(files(alone.path()).len(), 2);
    assert!(files(alone.path()) == files(crowded.path()));
}

/// A change to the index or the codes needs a new format version, and this file must still be read.
#[test]
fn a_version_one_file_is_read() {
    let rules = named("english");
    let cache = tempfile::tempdir().unwrap();
    let name = "8x8-kc-stop-2.v1.endgame";
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name), cache.path().join(name)).unwrap();
    let (tables, notices, built) = open(&rules, 2, cache.path());
    assert_eq!((notices, built), (vec![], vec![]));
    check_successors(&rules, &tables, 20_000);
}

#[test]
fn a_damaged_file_is_named_and_rebuilt() {
    let rules = named("english");
    let cache = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    open(&rules, 2, cache.path());
    let (name, sound) = files(cache.path()).pop_first().unwrap();
    let path = cache.path().join(name);
    open(&named("suicide"), 2, other.path());
    let mut damaged = vec![[&sound[..], &[0]].concat(), files(other.path()).pop_first().unwrap().1];
    for at in (0..40).chain((40..sound.len()).step_by(331)).chain([sound.len() - 1]) {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        damaged.extend([flipped, sound[..at].to_vec()]);
    }
    for bytes in damaged {
        fs::write(&path, bytes).unwrap();
        let (tables, notices, _) = open(&rules, 2, cache.path());
        assert!(matches!(&notices[..], [News::Damaged { path: named, .. }] if *named == path), "{notices:?}");
        check_successors(&rules, &tables, 20_000);
        assert!(fs::read(&path).unwrap() == sound);
    }
}

#[test]
fn a_killed_writer_is_cleaned_up_after_and_a_live_one_is_left_alone() {
    let rules = named("english");
    let cache = tempfile::tempdir().unwrap();
    open(&rules, 2, cache.path());
    let sound = files(cache.path());
    let path = cache.path().join(sound.keys().next().unwrap());
    fs::remove_file(&path).unwrap();
    let lock = fs::File::open(path.with_added_extension("lock")).unwrap();
    lock.lock().unwrap();
    let mut writer = AtomicWriteFile::open(&path).unwrap();
    writer.write_all(b"half").unwrap();
    assert_eq!(open(&rules, 2, cache.path()).1, []);
    assert_eq!(files(cache.path()).into_values().collect::<Vec<_>>(), [b"half"]);
    // A kill frees the lock and runs no destructor.
    std::mem::forget(writer);
    drop(lock);
    assert_eq!(open(&rules, 2, cache.path()).1, []);
    assert!(files(cache.path()) == sound);
}

#[test]
fn an_unwritable_cache_gives_tables_and_one_notice() {
    let rules = named("english");
    // A file in the directory's place stops even a user who may write anywhere.
    let blocker = tempfile::NamedTempFile::new().unwrap();
    let (tables, notices, _) = open(&rules, 3, &blocker.path().join("cache"));
    assert!(matches!(&notices[..], [News::NotSaved { path, .. }] if path.starts_with(blocker.path())));
    check_successors(&rules, &tables, 1000);
}

#[test]
fn a_stopped_build_keeps_what_it_finished() {
    let rules = named("english");
    let cache = tempfile::tempdir().unwrap();
    let stop = AtomicBool::new(false);
    let stopped = Tables::open(&rules, 5, Some(cache.path()), &stop, |news| {
        stop.fetch_or(matches!(news, News::Building { pieces: 3, done: 1.., .. }), Ordering::Relaxed);
    });
    assert_eq!(stopped.unwrap_err(), EndgameError::Stopped);
    let (_, notices, built) = open(&rules, 3, cache.path());
    assert_eq!((notices, built), (vec![], vec![3]));
}

/// When both sides follow the tables, a win takes as long as they say, unless the draw rules cut it short.
fn check_length_of_win(rules: &Rules, tables: &Tables, position: Position) {
    let mut game = Game::new(rules, position);
    while game.outcome().is_none() {
        game.play(best_move(tables, &game).unwrap().1);
    }
    let cut_short = matches!(game.outcome(), Some(Outcome::Draw(_)));
    assert!(cut_short || tables.probe(&position) == Some(Value::Win(game.moves().len() as u16)));
}

fn check_full_size(rules: &Rules, pieces: usize) {
    let cache = tempfile::tempdir().unwrap();
    open(rules, pieces, cache.path());
    let (tables, notices, built) = open(rules, pieces, cache.path());
    assert_eq!((notices, built), (vec![], vec![]));
    check_successors(rules, &tables, 300_000);
    check_by_search(rules, &tables);
    let wins = tables.samples(7).filter(|position| tables.probe(position).unwrap().sign() > 0);
    wins.take(20_000).for_each(|win| check_length_of_win(rules, &tables, win));
}

#[test]
#[ignore = "takes a minute"]
fn slow_four_pieces_agree_with_successors_and_search() {
    for &name in RULE_SETS {
        check_full_size(&named(name), if ["canadian", "frysk"].contains(&name) { 3 } else { 4 });
    }
}

#[test]
#[ignore = "takes minutes"]
fn slow_largest_tables_agree_with_successors_and_search() {
    for rules in ["english", "suicide", "canadian"].map(named) {
        check_full_size(&rules, Tables::max_pieces(&rules));
    }
}
