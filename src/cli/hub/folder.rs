//! An exported engine: a copy of this program, with a bot and a settings file beside it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use damzero::{Error, Player, Result};
use damzero_env::input;
use damzero_play::hub::Setup;
use toml::{Table, Value};

use crate::cli::host::Desktop;

/// The program's name, without the ending that Windows adds.
pub(crate) const PROGRAM: &str = "engine";
pub(crate) const BOT: &str = "bot.safetensors";
pub(crate) const SETTINGS: &str = "damzero-engine.toml";
const VERSION: i64 = 1;
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

pub(crate) fn settings_text(player: &Player) -> String {
    let value = |text: &str| match (text.parse(), text.parse::<f64>()) {
        (Ok(whole), _) => Value::Integer(whole),
        (_, Ok(real)) if real.is_finite() => Value::Float(real),
        _ => Value::from(text),
    };
    let options: Table = player.options().map(|(key, text)| (key, value(text))).collect();
    format!(
        "# Player options and Hub parameters, such as: level = 5\n\
         # README.md lists them. What a client sets wins over this file.\n\
         version = {VERSION}\n{options}"
    )
}

/// The program's folder, if it is an export and the arguments are only `hub` and `--key=value`.
///
/// A program that has kept its name counts even without its files. It must not play another bot in silence.
pub(super) fn find() -> Option<PathBuf> {
    let is_from_client = |word: &str| word.is_empty() || word == "hub" || word.starts_with("--") && word.contains('=');
    let words: Vec<String> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    // pydraughts does not quote a value with spaces, so anything can follow such a flag.
    let judged = words.iter().position(|word| word != "hub").map_or(words.len(), |first| first + 1);
    if !words[..judged].iter().all(|word| is_from_client(word)) {
        return None;
    }
    let program = env::current_exe().and_then(|program| program.canonicalize()).ok()?;
    let folder = program.parent()?;
    (program.file_stem()? == PROGRAM || folder.join(SETTINGS).is_file()).then(|| folder.to_owned())
}

pub(super) fn load(folder: &Path) -> Result<Setup> {
    let path = folder.join(SETTINGS);
    let bot = folder.join(BOT);
    if let Some(missing) = [&path, &bot].into_iter().find(|file| !file.is_file()) {
        let remedy = "keep the files of an exported engine together, or export it again";
        return Err(Error::BadInput(format!("{} is missing: {remedy}", missing.display())));
    }
    let in_file = |problem: &dyn std::fmt::Display| Error::BadInput(format!("{}: {problem}", path.display()));
    let text = input::read_file(&path, MAX_SETTINGS_BYTES, damzero::text::warn)?;
    let mut settings = input::parse_toml(&text).map_err(|error| in_file(&error))?;
    if let Some(version) = settings.remove("version").filter(|version| version.as_integer() != Some(VERSION)) {
        let remedy =
            if version.is_integer() { "upgrade damzero" } else { "write it as a whole number, with no quotes" };
        return Err(in_file(&format!("it has version {version}, and this program reads {VERSION}: {remedy}")));
    }
    let player = Player::parse(&bot.to_string_lossy())?;
    let rules = damzero::common_rules(None, [&player])?;
    let mut setup = Setup::new(Box::new(player), rules, Arc::new(Desktop))?;
    set_all(&mut setup, "", &settings).and_then(|()| setup.apply()).map_err(|error| in_file(&error))?;
    Ok(setup)
}

fn set_all(setup: &mut Setup, prefix: &str, settings: &Table) -> damzero_play::Result<()> {
    settings.iter().try_for_each(|(key, value)| {
        let key = if prefix.is_empty() && !key.contains('.') {
            key.to_lowercase().replace('_', "-")
        } else {
            format!("{prefix}{key}")
        };
        match value {
            Value::Table(inner) => set_all(setup, &format!("{key}."), inner),
            Value::String(text) => setup.set(&key, text),
            other => setup.set(&key, &other.to_string()),
        }
    })
}
