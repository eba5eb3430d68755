use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::File;
use std::io;
use std::path::Path;

use damzero::{Player, Result};
use damzero_arena::hub::variant_name;
use damzero_env::Rules;
use damzero_models::Bot;
use damzero_models::archive::write_atomically;

use super::folder::Folder;
use crate::cli::hub::folder::{BOT, PROGRAM, SETTINGS, settings_text};

const README: &str = "README.md";

pub(super) fn folder(out: &Path, force: bool) -> Result<Folder<'_>> {
    let names = [BOT, SETTINGS, README, &program_name()].map(String::from);
    Folder::check(out, SETTINGS, &names, force)
}

fn program_name() -> String {
    format!("{PROGRAM}{EXE_SUFFIX}")
}

pub(super) fn fill(folder: &Path, bot: &Bot, player: &Player) -> io::Result<()> {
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
