use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering;

use damzero::{Error, Player, Result};
use damzero_env::Rules;
use damzero_env::pdn::{Entry, Record};
use damzero_play::{BotPlayer, annotate, casual, with_usual_tables};
use rayon::prelude::*;
use serde_json::json;

use super::Args;
use crate::cli::console::{Gauge, found_bad_input, print_json};
use crate::cli::host::Desktop;
use crate::cli::signals::interrupt;
use damzero::shared::output::{Kind, Output, cannot_write, check_distinct};

struct Job {
    number: usize,
    line: usize,
    record: Record,
    player: BotPlayer,
}

impl Args {
    pub(super) fn annotate_file(&self, player: &Player, path: &Path, text: &str) -> Result<()> {
        let mut entries = self.reader(text, player)?.peekable();
        let open = |out| {
            check_distinct("--out", out, &[path])?;
            Output::check("--out", out, Kind::Annotations, self.replace.force)?.begin().map(|file| (file, out))
        };
        let mut file = self.out.as_deref().map(open).transpose()?;
        let line_count = text.lines().count().max(1);
        let mut progress = Gauge::new();
        let mut loaded = None;
        let mut done = 0;
        let mut faults = 0;
        let interrupted = || interrupt().load(Ordering::Relaxed);
        while entries.peek().is_some() && !interrupted() {
            let mut jobs = Vec::new();
            for entry in entries.by_ref().take(rayon::current_num_threads()) {
                for warning in &entry.warnings {
                    progress.line(&format!("warning: {}: {warning}", path.display()));
                }
                match prepare(entry, player, &mut loaded) {
                    Ok(job) => jobs.push(job),
                    Err(fault) => {
                        faults += 1;
                        found_bad_input();
                        progress.line(&format!("error: {}: {fault}", path.display()));
                    }
                }
            }
            let judge = |job: &mut Job| {
                annotate(&mut job.record, &job.player, casual::limits(&job.player, self.thinking.limits()), interrupt())
            };
            let judgements: Vec<_> = jobs.par_iter_mut().map(judge).collect();
            if interrupted() {
                break;
            }
            for (Job { number, line, record, .. }, moves) in jobs.iter().zip(judgements) {
                if let Some((file, out)) = &mut file {
                    write!(file, "{record}").map_err(|error| cannot_write(out, &error))?;
                } else if !self.json {
                    say!("{}\n", record.to_string().trim_end())?;
                }
                if self.json {
                    let variant = record.game.rules().name();
                    print_json(&json!({ "game": number, "line": line, "variant": variant, "moves": moves }))?;
                }
                done += 1;
                progress.update(*line as f64 / line_count as f64, || format!("{done} games"));
            }
        }
        drop(progress);
        if let Some((file, out)) = file.filter(|_| done > 0) {
            file.commit().map_err(|error| cannot_write(out, &error))?;
            note!("wrote {done} annotated game(s) to {}", out.display());
        }
        match faults {
            _ if interrupted() => Err(Error::Failed(format!("interrupted after {done} game(s)"))),
            0 => Ok(()),
            _ => Err(Error::BadInput(format!("{faults} game(s) of {} had an error, and are left out", path.display()))),
        }
    }
}

/// `loaded` keeps the bot of the last game, since most files hold one rule set.
fn prepare(entry: Entry, player: &Player, loaded: &mut Option<(Rules, BotPlayer)>) -> Result<Job> {
    let Entry { number, line, record, .. } = entry;
    let record = record.map_err(Error::bad_input)?;
    let rules = record.game.rules();
    let in_game = |error| Error::BadInput(format!("game {number}, line {line}: {error}"));
    let player = match loaded.take() {
        Some((known, bot)) if known == *rules => bot,
        _ => player.analyst(rules).map_err(in_game)?,
    };
    *loaded = Some((rules.clone(), player.clone()));
    let player = with_usual_tables(player, &record.game, &Desktop);
    Ok(Job { number, line, record, player })
}
