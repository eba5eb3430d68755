use std::fs::{self, Metadata};
use std::path::Path;

use damzero_env::input::excerpt;
use damzero_env::{Game, Rules};

use super::player::HubPlayer;
use super::setup::{HubSettings, Setup};
use super::{Dialect, Line};
use crate::{Entrant, Fault, Player};

/// Larger programs are not hashed into an identity.
const LARGEST_PROGRAM: u64 = 256 << 20;

/// `hub:COMMAND`: an engine in a child process. Its work is the nodes that it reports. It may speak version 2 of Hub or
/// version 1, as its greeting shows.
///
/// An engine that crashes, reports an error, does not answer in time, writes without end or plays an illegal move
/// forfeits the game. It is then ended, on Unix with all that it started, and starts afresh for the next game.
#[derive(Clone, Debug)]
pub struct HubEntrant {
    name: String,
    identity: String,
    setup: Setup,
}

impl HubEntrant {
    /// `command` is split into words as a shell would, but no shell runs it. Nothing starts yet.
    pub fn new(command: &str, rules: &Rules, settings: HubSettings) -> Result<Self, Fault> {
        let words = shell_words::split(command)
            .map_err(|cause| Fault::new(format!("cannot split the command {}: {cause}", excerpt(command))))?;
        if words.is_empty() {
            return Err(Fault::new("the engine's command is empty: write it as in \"hub:./scan hub\""));
        }
        check(&settings)?;
        let level = level(&settings)?;
        let dialect = Dialect::customary(rules);
        // A rebuilt engine is another player, so the programs that the command names count by their content.
        let dir = settings.dir.clone().unwrap_or_default();
        let programs: Vec<String> = words.iter().filter_map(|word| program_hash(&dir.join(word))).collect();
        let setup = serde_json::json!([programs, dir.to_string_lossy(), settings.params, format!("{dialect:?}")]);
        let limits = level.to_string().replacen("level", "", 1).replace(' ', ",");
        let name = format!("hub:{}{limits}", command.trim());
        let identity = format!("{name},setup={}", crate::short_hash(setup.to_string()));
        Ok(Self { name, identity, setup: Setup { words, rules: rules.clone(), dialect, level, settings } })
    }
}

impl Entrant for HubEntrant {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn spawn(&self) -> Result<Box<dyn Player>, Fault> {
        Ok(Box::new(HubPlayer::start(self.setup.clone())?))
    }

    fn check_opening(&self, opening: &Game) -> Result<(), Fault> {
        if !opening.start().counts_king_steps() {
            return Ok(());
        }
        let fen = opening.rules().fen(opening.start());
        Err(Fault::new(format!("Hub cannot carry the count of king steps in {fen}: remove it, or give them as moves")))
    }
}

fn check(settings: &HubSettings) -> Result<(), Fault> {
    if let Some(dir) = settings.dir.as_ref().filter(|dir| !dir.is_dir()) {
        return Err(Fault::new(format!("the engine's directory {} is not a directory", dir.display())));
    }
    let mut texts = settings.params.iter().flat_map(|(name, value)| [name, value]);
    match texts.find(|text| text.contains(|letter: char| letter == '"' || letter.is_control())) {
        Some(text) => {
            Err(Fault::new(format!("Hub cannot carry {}: remove quotes and control characters", excerpt(text))))
        }
        None => Ok(()),
    }
}

fn level(settings: &HubSettings) -> Result<Line, Fault> {
    let limits = [
        ("depth", settings.depth.map(|depth| depth.to_string())),
        ("nodes", settings.nodes.map(|nodes| nodes.to_string())),
        ("move-time", settings.move_time.map(|time| time.as_secs_f64().to_string())),
    ];
    let given: Vec<_> = limits.into_iter().filter_map(|(key, limit)| Some((key, limit?))).collect();
    if given.is_empty() || given.iter().any(|(_, limit)| limit == "0") {
        return Err(Fault::new("a Hub engine needs a limit above zero: give it depth=, nodes= or move-time="));
    }
    Ok(given.into_iter().fold(Line::new("level"), |line, (key, limit)| line.with(key, limit)))
}

fn program_hash(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= LARGEST_PROGRAM && is_program(path, file))?;
    fs::read(path).ok().map(crate::short_hash)
}

#[cfg(unix)]
fn is_program(_: &Path, file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_program(path: &Path, _: &Metadata) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"))
}
