use damzero_env::{Game, Outcome, RULE_SETS, Rules, Side};
use damzero_models::Bot;
use damzero_search::{Engine, EngineSettings, Level, Limits};

use crate::export::engine;
use crate::hub::{Client, declared};
use crate::support::{Lab, number};

#[test]
fn the_weakest_levels_finish_a_plainly_won_game() {
    let wins = [
        ("english", "W:WK29,K30,K31:BK1"),
        ("english", "W:WK29,K30,K31,K32:BK5"),
        ("english", "W:W21-24:BK3,1"),
        ("russian", "W:WK29,K30,K31,K32:BK1"),
        ("international", "W:WK46,K47,K48,K49,K50:BK1"),
        ("international", "W:WK47,K48,K49,K50:BK5"),
    ];
    for (name, fen) in wins {
        let rules = Rules::named(name).unwrap();
        let bot = Bot::builtin(&rules).unwrap();
        let lowest = bot.level_at(*bot.calibration().unwrap().range().start()).unwrap();
        for (seed, level) in (0..).zip([lowest, bot.level(1).unwrap(), bot.level(3).unwrap()]) {
            let settings = EngineSettings { level, ..bot.settings() };
            let (mut winner, mut defender) = (Engine::new(bot.network(), settings), bot.engine());
            let mut game = Game::new(&rules, rules.parse_fen(fen).unwrap());
            while game.bounded_outcome().is_none() {
                let chosen = match game.position().turn() {
                    Side::White => winner.choose(&game, Level::limits()),
                    Side::Black => defender.choose(&game, Limits::simulations(200 + 500 * seed)),
                };
                game.play(chosen.unwrap());
            }
            assert_eq!(game.outcome(), Some(Outcome::Win(Side::White)), "{name} {fen} at {level}");
        }
    }
}

#[test]
fn every_built_in_bot_plays_at_the_rating_asked_for() {
    let lab = Lab::new();
    for (name, elo) in RULE_SETS.iter().zip([-400.0, 0.0, 120.0].iter().cycle()) {
        // In suicide the anchor is as weak as the lowest level.
        let elo = lab.json(&format!("info builtin --variant {name}"))["elo_range"][0].as_f64().unwrap().max(*elo);
        let result = lab.json(&format!("eval builtin,elo={elo} alphabeta:4 --variant {name} --games 600 --seed 11"));
        let [low, high] = ["elo_low", "elo_high"].map(|key| number(&result[key]) - elo);
        assert!(low < 60.0 && high > -60.0, "{name} at {elo} is off by {low} to {high}");
    }
}

#[test]
fn the_levels_are_even_steps_with_a_calibration_or_without() {
    let lab = Lab::after("train --from builtin --generations 1 --out run");
    assert!(lab.json("info run")["level_elos"].is_null());
    let ratings = lab.json("info builtin --variant russian")["level_elos"].clone();
    let games = |option: &str| lab.games_of(&format!("builtin,{option}"), "--variant russian");
    assert_eq!(games("level=3"), games(&format!("elo={}", ratings[2])));
    let bots = [("builtin", "russian"), ("run@0", "international")];
    for ((bot, name), level) in bots.into_iter().flat_map(|bot| (1..6).map(move |level| (bot, level))) {
        let result =
            lab.json(&format!("eval {bot},level={} {bot},level={level} --variant {name} --games 400", level + 1));
        assert!((0.65..0.85).contains(&number(&result["score"])), "{bot} over level {level}: {}", result["score"]);
    }
}

#[test]
fn a_rating_plays_alike_whether_or_not_its_engine_is_kept() {
    let rules = Rules::named("english").unwrap();
    let bot = Bot::builtin(&rules).unwrap();
    let mut settings = bot.settings();
    // The lower levels lapse by chance.
    settings.level = bot.level(9).unwrap();
    let mut kept = Engine::new(bot.network(), settings);
    let mut game = Game::new(&rules, rules.start());
    for _ in 0..10 {
        let analysis = kept.analyze(&game, Level::limits());
        assert_eq!(analysis.lines, Engine::new(bot.network(), settings).analyze(&game, Level::limits()).lines);
        game.play(analysis.lines[0].moves[0]);
    }
}

#[test]
fn an_export_plays_at_the_level_that_it_was_given() {
    let lab = Lab::new();
    let games = |player: &str| lab.games_of(player, "--sims 3");
    for options in ["elo=250", "level=6", "level=8,variety=0.5,sims=60"] {
        lab.ok(&format!("export builtin,{options} --out kept.bot"));
        assert_eq!(games("kept.bot"), games(&format!("builtin,{options}")), "{options}");
    }
    assert_eq!(games("kept.bot,elo=-300,variety=0"), games("builtin,elo=-300"));

    assert_eq!(lab.json("info builtin,level=2")["level"], 2);
    assert!(lab.ok("info builtin,level=2,nodes=7").contains("at most 7 evaluations"));
    for player in ["kept.bot", "builtin,level=1"] {
        assert_eq!(lab.json(&format!("analyze --bot {player} --sims 700"))["simulations"], 700, "{player}");
    }

    lab.ok("export builtin,elo=-600 --format engine --out engine");
    let mut client = Client::start(engine(&lab, "engine", &[]));
    let greeting = client.ask("hub", "wait");
    let number = declared(&greeting, "level", "value");
    assert!(client.ask("set-param name=elo value=9999", "error")[0].to_string().contains("for this bot"));
    client.ask(&format!("set-param name=level value={number}; init"), "ready");
    assert!(client.nodes("level nodes=5000; go analyze") >= 5000);
    assert!(client.nodes("level nodes=5000; go think") < 100);
    assert!(client.nodes("set-param name=level value=10; level nodes=5000; go think") >= 5000);
}

#[test]
fn a_bot_of_ones_own_is_calibrated_and_bad_ratings_are_explained() {
    let lab = Lab::new();
    lab.write("few.toml", "base = 'breakthrough'\nname = 'few'\nboard_size = 8\nempty_rows = 6\n");
    assert!(lab.progress("train smoke --variant few.toml --generations 3 --out run").contains("--from builtin"));
    lab.refuses("eval run,elo=0 random", &["run,elo=0", "not calibrated", "--calibrate"]);
    lab.refuses("eval builtin,elo=2500 random", &["elo=2500", "for this bot", "simulations"]);
    lab.refuses("eval builtin,elo=high random", &["elo=high", "whole number"]);
    lab.refuses("eval builtin,elo=0,level=3 random", &["only one"]);
    let warning = lab.progress("export run,elo=5000 --calibrate --format engine --out rated");
    assert!(warning.contains("elo=5000 is out of reach"));
    let range = &lab.json("info rated/bot.safetensors")["elo_range"];
    assert!(lab.text("rated/damzero-engine.toml").contains(&format!("elo = {}", range[1])));
    let middle = (range[0].as_i64().unwrap() + range[1].as_i64().unwrap()) / 2;
    let result = lab.json(&format!("eval rated/bot.safetensors,elo={middle} alphabeta:4 --games 1000 --seed 11"));
    assert!((number(&result["elo"]) - middle as f64).abs() < 75.0, "{middle} of {range}: {result}");
}
