//! The match runner and its openings.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use damzero_arena::*;
use damzero_env::{Game, Move, RULE_SETS, Rules, Side};
use damzero_search::{EngineSettings, Evaluation, Limits, Request};

fn english() -> Openings {
    Openings::balanced(&Rules::named("english").unwrap())
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

type Choice = fn(&Game) -> Result<Move, Fault>;

/// Chooses by a function of the game, and counts a move as one unit of work.
struct Scripted(Choice, AtomicUsize);

struct ScriptedPlayer(Choice, u64);

fn scripted(choice: Choice) -> Scripted {
    Scripted(choice, AtomicUsize::new(0))
}

fn first_move() -> Scripted {
    scripted(|game| Ok(game.legal_moves()[0]))
}

impl Entrant for Scripted {
    fn name(&self) -> String {
        "scripted".into()
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        self.1.fetch_add(1, Ordering::Relaxed);
        Ok(Box::new(ScriptedPlayer(self.0, 0)))
    }
}

impl Player for ScriptedPlayer {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        Ok(())
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Fault> {
        self.1 += 1;
        self.0(game)
    }

    fn work(&self) -> u64 {
        self.1
    }
}

#[test]
fn pairs_share_an_opening_and_are_counted_in_order() {
    let openings = english();
    let first = first_move();
    let mut pairs = Vec::new();
    let terms = Match::new(&first, &RandomEntrant, &openings).games(41).seed(3);
    let watch = |pair: &Pair, so_far: &MatchResult| {
        pairs.push(pair.clone());
        assert_eq!((pair.index + 1, so_far.pairs.total()), (pairs.len() as u64, pairs.len() as u64));
        Ok(())
    };
    let result = on_threads(3, || terms.play_watched(watch)).unwrap();
    assert!(first.1.into_inner() <= 3);
    let mut wins = 0;
    let mut turns = 0;
    for (pair, opening) in pairs.iter().zip(openings.deal(3)) {
        for (played, side) in pair.games.iter().zip([Side::White, Side::Black]) {
            assert_eq!((played.first_side, &played.game.moves()[..played.opening_plies]), (side, opening.moves()));
            wins += u64::from(played.game.outcome().unwrap().winner() == Some(side));
            turns += played.game.history().skip(played.opening_plies).filter(|(at, _)| at.turn() == side).count();
        }
    }
    assert_eq!((result.games(), result.wins, result.work), (42, wins, [turns as u64, 0]));
    assert_eq!(result.score(), (result.wins as f64 + result.draws as f64 / 2.0) / 42.0);
    assert_eq!((result.distinct_games, result.repeated_pairs(), result.interrupted), (42, 0, false));
}

#[test]
fn threads_change_neither_result_nor_stopping_point() {
    let openings = english();
    let sprt = Sprt::new(EloModel::Logistic, 0.0, 60.0).unwrap();
    let terms = Match::new(&RandomEntrant, &RandomEntrant, &openings).games(u64::MAX).sprt(sprt);
    let alone = on_threads(1, || rayon::join(|| terms.play().unwrap(), || ()).0);
    assert!(alone.verdict.is_some() && !alone.interrupted);
    for threads in [2, 5] {
        assert_eq!(on_threads(threads, || terms.play().unwrap()), alone);
    }
    assert_ne!(terms.seed(1).play().unwrap(), alone);
}

#[test]
fn repeated_pairs_are_no_evidence() {
    let openings = Openings::given(english().deal(0).take(3).collect()).unwrap();
    let first = first_move();
    let last = scripted(|game| Ok(*game.legal_moves().last().unwrap()));
    let [short, long] = [6, 60].map(|games| Match::new(&first, &last, &openings).games(games).play().unwrap());
    assert_eq!((long.games(), long.distinct_games, long.repeated_pairs()), (60, 6, 27));
    assert_eq!(long.elo(), short.elo());
}

#[test]
fn faults_and_illegal_moves_forfeit() {
    let openings = english();
    let cheat = scripted(|game| Ok(*game.moves().last().unwrap()));
    let result = Match::new(&RandomEntrant, &cheat, &openings).games(4).play().unwrap();
    assert_eq!((result.wins, result.forfeits.len(), result.forfeits[3].game, result.forfeits[3].entrant), (4, 4, 3, 1));
    assert!(result.forfeits[0].reason.to_string().contains("illegal move"));
    let quitter = scripted(|_| Err(Fault::new("tired")));
    let result = Match::new(&quitter, &RandomEntrant, &openings).games(2).play().unwrap();
    assert_eq!((result.losses, &result.forfeits[0].reason), (2, &Fault::new("tired")));
}

#[test]
fn a_flag_or_a_failing_watcher_ends_the_match() {
    let openings = english();
    let stop = AtomicBool::new(false);
    let terms = Match::new(&RandomEntrant, &RandomEntrant, &openings).games(u64::MAX);
    let watch = |pair: &Pair, _: &MatchResult| {
        stop.fetch_or(pair.index == 4, Ordering::Relaxed);
        Ok(())
    };
    let cut = terms.stop_on(&stop).play_watched(watch).unwrap();
    assert!(cut.interrupted && cut.games() >= 10);
    assert_eq!(cut.pairs, terms.games(cut.games()).play().unwrap().pairs);
    assert!(matches!(terms.play_watched(|_, _| Err(std::io::Error::other("full"))), Err(MatchError::Watcher(_))));
}

#[test]
#[should_panic = "only once"]
fn a_panic_in_one_game_ends_the_match() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    let buggy = scripted(|game| {
        assert!(HAS_FAILED.swap(true, Ordering::Relaxed), "only once");
        Ok(game.legal_moves()[0])
    });
    on_threads(3, || Match::new(&buggy, &RandomEntrant, &english()).games(u64::MAX).play()).ok();
}

#[test]
fn cramped_house_rules_never_run_out_of_openings() {
    let rules = Rules::from_toml("base = 'english'\nempty_rows = 6", "tiny").unwrap();
    for openings in [Openings::balanced(&rules), Openings::unbalanced(&rules)] {
        assert_eq!(openings.deal(0).take(3000).filter(|game| game.outcome().is_none()).count(), 3000);
    }
}

#[test]
fn generated_openings_are_distinct_and_seeded() {
    for name in RULE_SETS {
        let openings = Openings::balanced(&Rules::named(name).unwrap());
        // These use up their shortest lines, which takes seconds on 8x8.
        let count = if ["international", "english", "three-move"].contains(name) { 1500 } else { 60 };
        let games: Vec<Game> = openings.deal(1).take(count).collect();
        assert_eq!(games.iter().map(Game::position).collect::<HashSet<_>>().len(), count, "{name}");
        assert!(games.iter().all(|game| game.outcome().is_none() && game.moves().len() <= 7), "{name}");
        assert!(openings.deal(1).take(20).eq(games[..20].iter().cloned()));
        assert!(openings.deal(2).take(20).ne(games[..20].iter().cloned()));
    }
}

#[test]
fn no_opening_gives_a_man_away() {
    let rules = Rules::named("international").unwrap();
    for game in Openings::balanced(&rules).deal(0).take(500) {
        let position = game.position();
        for capture in game.legal_moves().into_iter().filter(|legal| legal.is_capture()) {
            let after = position.after(capture);
            let is_answered = rules.legal_moves(&after)[0].is_capture();
            assert!(is_answered || after.own().len() >= after.enemy().len(), "{}", rules.fen(position));
        }
    }
}

#[test]
fn three_move_deals_the_deck_first() {
    let rules = Rules::named("three-move").unwrap();
    let ballots = rules.ballots();
    let games = Openings::balanced(&rules).deal(0).take(200).collect::<Vec<_>>();
    assert!(games[..156] != ballots && ballots.iter().all(|ballot| games[..156].contains(ballot)));
    let extends =
        |game: &Game| game.moves().len() > 3 && ballots.iter().any(|ballot| ballot.moves() == &game.moves()[..3]);
    assert!(games[156..].iter().all(extends));
}

#[test]
fn unusable_openings_are_refused() {
    let [rules, other] = ["english", "russian"].map(|name| Rules::named(name).unwrap());
    let start = Game::new(&rules, rules.start());
    let over = Game::new(&rules, rules.parse_fen("B:WK5:B").unwrap());
    assert_eq!(Openings::given(vec![]).unwrap_err(), OpeningsError::Empty);
    assert_eq!(Openings::given(vec![start.clone(), over]).unwrap_err(), OpeningsError::Finished(2));
    assert_eq!(
        Openings::given(vec![start, Game::new(&other, other.start())]).unwrap_err(),
        OpeningsError::MixedRules(2)
    );
}

/// Its players wait, at their first move, until this many of them do. It fails once they have made so many moves.
#[derive(Clone)]
struct Gathering {
    barrier: Arc<Barrier>,
    at_once: usize,
    moves_left: Arc<AtomicIsize>,
    has_gathered: bool,
}

impl Gathering {
    fn new(at_once: usize, moves: isize) -> Self {
        Self {
            barrier: Arc::new(Barrier::new(at_once)),
            at_once,
            moves_left: Arc::new(moves.into()),
            has_gathered: false,
        }
    }
}

impl Entrant for Gathering {
    fn name(&self) -> String {
        "gathering".into()
    }

    fn identity(&self) -> String {
        self.name()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(self.clone()))
    }

    fn games_at_once(&self) -> RangeInclusive<usize> {
        self.at_once..=usize::MAX
    }

    fn failure(&self) -> Option<Fault> {
        (self.moves_left.load(Ordering::Relaxed) < 0).then(|| Fault::new("the GPU is gone"))
    }
}

impl Player for Gathering {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        Ok(())
    }

    fn choose(&mut self, game: &Game) -> Result<Move, Fault> {
        if !std::mem::replace(&mut self.has_gathered, true) {
            self.barrier.wait();
        }
        self.moves_left.fetch_sub(1, Ordering::Relaxed);
        Ok(game.legal_moves()[0])
    }
}

#[test]
fn a_player_that_waits_gets_more_games_at_once_while_its_opponent_keeps_to_the_threads() {
    static THINKING: [AtomicUsize; 2] = [AtomicUsize::new(0), AtomicUsize::new(0)];
    let evaluator = |_: Request<'_>| {
        THINKING[1].fetch_max(THINKING[0].fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::yield_now();
        THINKING[0].fetch_sub(1, Ordering::SeqCst);
        Evaluation::default()
    };
    let engine = |limits| EngineEntrant::new("engine", "", evaluator, EngineSettings::default(), limits);
    let openings = english();
    let opponent = engine(Limits::simulations(4));
    let play =
        |first: &dyn Entrant| on_threads(1, || Match::new(first, &opponent, &openings).games(20).play().unwrap());
    let together = play(&Gathering::new(12, isize::MAX));
    let alone = play(&first_move());
    assert_eq!((together.pairs, together.work[1]), (alone.pairs, alone.work[1]));
    assert_eq!(THINKING[1].load(Ordering::SeqCst), 1);
    assert_eq!(engine(Limits::time(std::time::Duration::from_millis(1))).games_at_once(), 1..=1);
    assert_eq!(engine(Limits::simulations(1_000_000_000)).games_at_once(), 1..=8);
}

#[test]
fn an_entrants_failure_ends_the_match_and_its_game_does_not_count() {
    let openings = english();
    let mut moves = 0;
    let count = |pair: &Pair, _: &MatchResult| {
        moves += pair.games.iter().map(|game| game.work[1]).sum::<u64>();
        Ok(())
    };
    let result = on_threads(1, || Match::new(&Gathering::new(1, 300), &first_move(), &openings).play_watched(count));
    let error = result.unwrap_err();
    assert!(error.to_string() == "the GPU is gone" && !error.is_bad_input() && (100..=310).contains(&moves), "{moves}");
}

#[test]
fn ballots_are_distinct_and_three_plies_long() {
    for name in damzero_env::RULE_SETS {
        let rules = Rules::named(name).unwrap();
        let games: Vec<Game> = Openings::ballots(&rules).unwrap().deal(1).take(1000).collect();
        assert!(games.iter().all(|game| game.moves().len() == 3 && *game.rules() == rules));
        let count = games.iter().map(|game| *game.position()).collect::<std::collections::HashSet<_>>().len();
        assert!(count > 50 && games[count] == games[0], "{name}: {count}");
        assert!(count == 156 || !["english", "three-move"].contains(name), "{name}: {count}");
    }
}

#[test]
fn balanced_openings_of_any_length_lose_no_man_within_ten_plies() {
    let rules = Rules::named("russian").unwrap();
    let losing = |openings: Openings| {
        let lead = |game: &Game| damzero_search::Yardstick::new(10).score(&rules, game.position());
        openings.deal(1).take(50).filter(|game| lead(game) != 0).count()
    };
    assert_eq!(losing(Openings::balanced(&rules)), 0);
    assert!(losing(Openings::roughly_balanced(&rules)) > 0);
    let balanced = Openings::balanced(&rules);
    let longer: Vec<Game> = balanced.deal(1).take(1000).filter(|game| game.moves().len() > 4).collect();
    let is_level = |game: &Game| damzero_search::Yardstick::new(10).score(&rules, game.position()) == 0;
    assert!(!longer.is_empty() && longer.iter().all(is_level));
}
