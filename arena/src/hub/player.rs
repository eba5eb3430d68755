//! The client's side of the conversation with an engine.

use std::time::{Duration, Instant};

use damzero_env::input::{excerpt, suggestion};
use damzero_env::{Game, Move, Rules};

use super::process::Process;
use super::setup::Setup;
use super::version::Version;
use super::{Line, variant_name};
use crate::clock::Clock;
use crate::{Fault, Player};

const TIMEOUT: Duration = Duration::from_secs(30);
/// Engines load their data after `init`, so a program that takes longer to greet is not going to.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// What a timed move gets on top of twice its time.
const SLACK: Duration = Duration::from_secs(3);

pub(super) struct HubPlayer {
    setup: Setup,
    /// `None` from a fault until the next game.
    process: Option<Process>,
    version: Version,
    nodes: u64,
    score: Option<f32>,
    clock: Clock,
}

impl HubPlayer {
    pub(super) fn start(setup: Setup) -> Result<Self, Fault> {
        let (process, version) = launch(&setup)?;
        Ok(Self { process: Some(process), version, setup, nodes: 0, score: None, clock: Clock::default() })
    }

    fn think(&mut self, process: &mut Process, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        let Setup { dialect, settings, .. } = &self.setup;
        let version = self.version;
        let started = Instant::now();
        process.send(&version.think(&self.setup, game));
        let timed = settings.move_time.map(|time| time.saturating_mul(2).saturating_add(SLACK));
        let limit = settings.timeout.or(timed).unwrap_or(TIMEOUT);
        let answer = version.done();
        let (mut last_nodes, mut last_score) = (None, None);
        let note = |line: Line| {
            let (nodes, score) = version.info(&line);
            (last_nodes, last_score) = (nodes.or(last_nodes), score.or(last_score));
        };
        let done = process.wait_for(answer, limit, is_cancelled, note)?.ok_or_else(|| silence(answer, limit))?;
        if let Some(time) = settings.move_time {
            self.clock.give(time);
            self.clock.spend(started.elapsed())?;
        }
        self.nodes = self.nodes.saturating_add(last_nodes.unwrap_or(0));
        self.score = last_score;
        let text = version.chosen(&done).ok_or_else(|| Fault::new(format!("it sent `{answer}` without a move")))?;
        dialect.parse_move(game.rules(), game.position(), text).map_err(|cause| {
            Fault::new(format!("it played an illegal move in {}: {cause}", game.rules().fen(game.position())))
        })
    }
}

impl Player for HubPlayer {
    fn new_game(&mut self, seed: u64, _: &dyn Fn() -> bool) -> Result<(), Fault> {
        self.clock = Clock::default();
        let process = self.process.take().map_or_else(|| launch(&self.setup).map(|started| started.0), Ok)?;
        let process = self.process.insert(process);
        // Without a seed, our own engine would make every game different, and no match could be repeated.
        let is_own = self.setup.greeting.get().into_iter().flatten().any(|line| line.get("name") == Some("damzero"));
        if is_own && !self.setup.settings.params.iter().any(|(name, _)| name == "seed") {
            process.send(&[self.version.set_param("seed", &(1 + seed % i32::MAX as u64).to_string())]);
        }
        process.send(&[self.version.new_game()]);
        Ok(())
    }

    fn choose(&mut self, game: &Game, is_cancelled: &dyn Fn() -> bool) -> Result<Move, Fault> {
        let mut process = self.process.take().ok_or_else(|| Fault::new("it has already forfeited this game"))?;
        let chosen = self.think(&mut process, game, is_cancelled);
        if chosen.is_ok() {
            self.process = Some(process);
        } else {
            process.kill();
        }
        chosen
    }

    fn work(&self) -> u64 {
        self.nodes
    }

    fn score(&self) -> Option<f32> {
        self.score
    }
}

fn silence(answer: &str, limit: Duration) -> Fault {
    let advice = if answer == "wait" {
        "check that it speaks Hub; many engines need the argument `hub`"
    } else {
        "if it is only slow, raise its timeout"
    };
    Fault::new(format!("it did not send `{answer}` within {} s: {advice}", limit.as_secs_f64()))
}

fn launch(setup: &Setup) -> Result<(Process, Version), Fault> {
    let Setup { rules, settings, .. } = setup;
    let command = setup.command();
    let limit = settings.timeout.unwrap_or(TIMEOUT);
    let program = excerpt(&command.get_program().to_string_lossy());
    let mut process = Process::start(command).map_err(|cause| Fault::new(format!("cannot run {program}: {cause}")))?;

    let mut heard = Vec::new();
    process.send(&[Line::new("hub")]);
    let greeting = settings.timeout.unwrap_or(GREETING_TIMEOUT);
    process.wait_for("wait", greeting, &|| false, |line| heard.push(line))?.ok_or_else(|| silence("wait", greeting))?;

    let version = Version::of(&heard);
    version.check(setup)?;
    // A banner may hold the time of day.
    heard.retain(|line| ["id", "name", "param"].contains(&line.command()));
    let id = |lines: &[Line]| lines.iter().find(|line| line.command() == "id").cloned();
    if id(setup.greeting.get_or_init(|| heard.clone())) != id(&heard) {
        return Err(Fault::new("it has changed since its first game: give it a bot that stays the same"));
    }
    heard.retain(|line| line.command() == "param");
    // Version 1 declares no parameters.
    let params = if version == Version::One { settings.params.clone() } else { choose_params(setup, &heard)? };
    params.iter().for_each(|(name, value)| process.send(&[version.set_param(name, value)]));
    process.send(&[Line::new("init")]);
    process.wait_for("ready", limit, &|| false, drop)?.ok_or_else(|| silence("ready", limit))?;

    // An engine that names no variants most likely plays only 10x10. Let it object now, not in every game.
    if variant_name(rules) != "normal" && !params.iter().any(|(name, _)| name == "variant") {
        process.send(&[setup.dialect.game_line(&Game::new(rules, rules.start())), Line::new("ping")]);
        let refused = |fault| Fault::new(format!("it does not seem to play {}: {fault}", rules.name()));
        process.wait_for("pong", limit.min(SLACK), &|| false, drop).map_err(refused)?;
    }
    Ok((process, version))
}

fn choose_params(setup: &Setup, declared: &[Line]) -> Result<Vec<(String, String)>, Fault> {
    let mut params = setup.settings.params.clone();
    let names: Vec<&str> = declared.iter().filter_map(|param| param.get("name")).collect();
    if let Some((name, _)) = params.iter().find(|(name, _)| !names.contains(&name.as_str())) {
        let hint = suggestion(name, names.iter().copied());
        let all = excerpt(&names.join(" "));
        return Err(Fault::new(format!("it has no parameter {}.{hint} It declares {all}", excerpt(name))));
    }
    let variant = declared.iter().find(|param| param.get("name") == Some("variant"));
    if let Some(variant) = variant.filter(|_| !params.iter().any(|(name, _)| name == "variant")) {
        params.insert(0, ("variant".into(), choose_variant(&setup.rules, variant)?.into()));
    }
    Ok(params)
}

fn choose_variant<'a>(rules: &'a Rules, declared: &'a Line) -> Result<&'a str, Fault> {
    let usual = variant_name(rules);
    let Some(values) = declared.get("values") else { return Ok(usual) };
    // In Hub, `losing` is the 10x10 game, not the 8x8 one that also goes by that name.
    let is_same = |value: &&str| *value != "losing" && Rules::named(value).is_ok_and(|named| named.is_same_game(rules));
    // An engine that lists frysk beside frisian has a bot for it.
    let own = values.split_whitespace().find(|value| *value == rules.name() && is_same(value));
    let exact = own.or_else(|| values.split_whitespace().find(|&value| value == usual));
    exact.or_else(|| values.split_whitespace().find(is_same)).ok_or_else(|| {
        let remedy = "choose other rules, or set its `variant` parameter yourself";
        Fault::new(format!("it plays {}, not {}: {remedy}", excerpt(values), rules.name()))
    })
}
