//! `--format engine`: the folder is built beside its place, and renamed into it when it is whole.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::io;
use std::path::{self, Path};

use damzero::arena::hub::variant_name;
use damzero::env::Rules;
use damzero::models::Bot;
use damzero::models::archive::write_atomically;
use damzero::{Player, Result};

use crate::cli::hub::folder::{BOT, PROGRAM, SETTINGS, settings_text};
use crate::cli::signals::interrupt;
use damzero::shared::output::{bad_out, cannot_write};

const README: &str = "README.md";

pub(super) fn write(out: &Path, bot: &Bot, player: &Player) -> Result<()> {
    // A link to an earlier export stays a link.
    let place =
        out.canonicalize().or_else(|_| path::absolute(out)).map_err(|error| bad_out(out, &error.to_string()))?;
    let place: path::PathBuf = place.components().collect();
    let parent = place.parent().filter(|parent| parent.is_dir());
    let parent =
        parent.ok_or_else(|| bad_out(out, "the directory that should hold it does not exist: create it first"))?;
    check_replaceable(&place).map_err(|problem| bad_out(out, &format!("{problem}: name a new folder")))?;
    // The few steps that are left are finished even after Ctrl-C.
    interrupt();
    let build = || {
        let stage = tempfile::Builder::new().prefix(".damzero-export-").tempdir_in(parent)?;
        let new = stage.path().join("new");
        let old = stage.path().join("old");
        fill(&new, bot, player)?;
        if place.exists() {
            fs::rename(&place, &old)?;
        }
        fs::rename(&new, &place).inspect_err(|_| _ = fs::rename(&old, &place))
    };
    build().map_err(|error| cannot_write(out, &error))
}

fn program_name() -> String {
    format!("{PROGRAM}{EXE_SUFFIX}")
}

/// Only an empty folder gives way, or an earlier export that nothing was added to.
fn check_replaceable(place: &Path) -> Result<(), String> {
    if place.symlink_metadata().is_err() {
        return Ok(());
    } else if !place.is_dir() {
        return Err("it exists and is not a folder".into());
    } else if Path::new(".").canonicalize().is_ok_and(|current| current == place) {
        return Err("it is the current directory".into());
    }
    let entries = fs::read_dir(place).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.map_err(|error| format!("it cannot be read ({error})"))?;
    let ours = [BOT, SETTINGS, README, &program_name()];
    let is_ours = |entry: &&fs::DirEntry| entry.path().is_file() && ours.iter().any(|name| entry.file_name() == *name);
    if !entries.is_empty() && !place.join(SETTINGS).is_file() {
        Err("it is a folder that is not an earlier export".into())
    } else if let Some(added) = entries.iter().find(|entry| !is_ours(entry)) {
        Err(format!("it holds {}, which is no part of an export and would be lost", added.file_name().display()))
    } else {
        Ok(())
    }
}

fn fill(folder: &Path, bot: &Bot, player: &Player) -> io::Result<()> {
    fs::create_dir(folder)?;
    // An installed program is often read-only, so its copy is written before it gets the permissions.
    let mut running = File::open(std::env::current_exe()?)?;
    let mut copy = File::create(folder.join(program_name()))?;
    io::copy(&mut running, &mut copy)?;
    copy.set_permissions(running.metadata()?.permissions())?;
    copy.sync_all()?;
    write_atomically(&folder.join(BOT), &bot.to_bytes())?;
    write_atomically(&folder.join(SETTINGS), settings_text(player).as_bytes())?;
    write_atomically(&folder.join(README), readme(bot).as_bytes())
}

fn readme(bot: &Bot) -> String {
    let variants = match variant_name(bot.rules()) {
        "normal" => Some("standard, fromPosition"),
        "losing" => Some("antidraughts"),
        "bt" => Some("breakthrough"),
        "frisian" if Rules::named("frysk").is_ok_and(|frysk| frysk.is_same_game(bot.rules())) => Some("frysk"),
        name => ["russian", "brazilian", "frisian"].into_iter().find(|&known| known == name),
    };
    let lidraughts = variants.map_or("Lidraughts does not offer this rule set.\n".into(), |variants| {
        let draws = if bot.rules().board().size() == 8 { include_str!("lidraughts-draws.md") } else { "" };
        format!(include_str!("lidraughts.md"), program = program_name(), variants = variants) + draws
    });
    format!(
        include_str!("readme.md"),
        rules = bot.rules().name(),
        generation = bot.origin().generation,
        version = env!("CARGO_PKG_VERSION"),
        system = format_args!("{OS} on {ARCH}"),
        program = program_name(),
        bot = BOT,
        settings = SETTINGS,
        lidraughts = lidraughts,
    )
}
