//! `cargo bench -p damzero-benches`. The learner is timed by `damzero bench`, as it would bring burn into this build.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use damzero_env::{Game, Position, Rules, seeded};
use damzero_models::Bot;
use damzero_search::{
    Algorithm, Engine, Evaluator, GumbelSettings, Limits, Request, RootRule, SelfPlaySearch, TreeSettings,
};

/// Enough games that the CPU cannot learn their branches.
const GAMES: u64 = 40;
const PLIES: usize = 80;
const SEARCH_EVALUATIONS: u64 = 20_000;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["international", "english", "canadian"] {
        let rules = Rules::named(name).expect("it is a named rule set");
        let bot = Bot::builtin(&rules).expect("every named rule set has a bot");
        let games: Vec<Game> = (0..GAMES).map(|seed| self_play(&bot, &mut bot.network(), seed)).collect();
        let positions: Vec<Position> = games.iter().flat_map(Game::history).map(|(&position, _)| position).collect();
        for_each_position(&mut criterion, &bot, &positions);
        searches(&mut criterion, &bot, &games[0]);
    }
    criterion.final_summary();
}

fn self_play(bot: &Bot, network: &mut impl Evaluator, seed: u64) -> Game {
    let (mut random, rule) = (seeded(&[seed]), RootRule::Gumbel(GumbelSettings::default()));
    let mut search = SelfPlaySearch::new(TreeSettings::default(), rule, &bot.rules().new_game(&mut random));
    while search.game().moves().len() < PLIES && search.game().outcome().is_none() {
        search.begin(24, true);
        while let Some(request) = search.request(&mut random) {
            let evaluation = network.evaluate(request);
            search.answer(evaluation);
        }
        let played = search.decision(&mut random).expect("the game is not over").played;
        search.play(played);
    }
    search.game().clone()
}

fn for_each_position(criterion: &mut Criterion, bot: &Bot, positions: &[Position]) {
    let (rules, mut network) = (bot.rules(), bot.network());
    let (mut moves, mut logits) = (Vec::new(), Vec::new());
    let mut group = criterion.benchmark_group(rules.name());
    group.throughput(Throughput::Elements(positions.len() as u64));
    let mut time = |name: &str, work: &mut dyn FnMut(&Position)| {
        group.bench_function(name, |bencher| bencher.iter(|| positions.iter().for_each(&mut *work)));
    };
    time("moves", &mut |position| {
        moves.clear();
        rules.append_moves(position, black_box(&mut moves));
    });
    time("shots", &mut |position| {
        black_box(rules.find_shot(position, &mut moves));
    });
    time("value", &mut |position| {
        black_box(network.evaluate(Request { position, moves: &[], logits: &mut [] }));
    });
    time("moves, value and policy", &mut |position| {
        moves.clear();
        rules.append_moves(position, &mut moves);
        logits.resize(moves.len(), 0.0);
        black_box(network.evaluate(Request { position, moves: &moves, logits: &mut logits }));
    });
}

fn searches(criterion: &mut Criterion, bot: &Bot, game: &Game) {
    let mut middle = game.clone();
    middle.truncate(game.moves().len() / 4);
    let by_evaluations = Limits { evaluations: Some(SEARCH_EVALUATIONS), ..Limits::default() };
    let mut group = criterion.benchmark_group(bot.rules().name());
    for (name, algorithm, limits) in [
        ("800 simulations", Algorithm::Mcts, Limits::simulations(800)),
        ("MCTS", Algorithm::Mcts, by_evaluations),
        ("alpha-beta", Algorithm::AlphaBeta, by_evaluations),
    ] {
        let mut settings = bot.settings();
        settings.algorithm = algorithm;
        let mut engine = Engine::new(bot.network(), settings);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                engine.new_game(0);
                engine.analyze(&middle, limits)
            });
        });
    }
    let mut network = bot.network();
    group.bench_function("self-play game", |bencher| bencher.iter(|| self_play(bot, &mut network, 0)));
}
