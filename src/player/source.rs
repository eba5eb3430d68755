use std::path::Path;

use damzero_arena::Baseline;
use damzero_arena::dxp::Peer;
use damzero_arena::shell;
use damzero_env::input;
use damzero_models::Bot;
use damzero_train::Run;

use super::options::starts_option;
use crate::text::{note, shadowing, warn};
use crate::{Error, Result};

/// A full-width search any deeper would seem to hang.
const MAX_DEPTH: u32 = 16;
/// Longer names are refused before the file system is asked about each of their commas.
const MAX_NAME_BYTES: usize = 8192;

#[derive(Clone, Debug)]
pub(super) enum Source {
    Stored { bot: Box<Bot>, run: Option<Box<Run>>, is_whole_run: bool },
    Builtin,
    Baseline(Baseline),
    Hub(String),
    Dxp(Peer),
}

impl Source {
    /// The source, and the text of its options. The longest start of the name that is a path is taken whole.
    pub(super) fn find(name: &str) -> Result<(Self, &str)> {
        if name.len() > MAX_NAME_BYTES {
            return Err(in_player(&input::excerpt(name), "the name is longer than 8192 bytes"));
        }
        let is_stored = |path: &str| Path::new(path).is_file() || Run::exists_at(Path::new(path));
        for end in [name.len()].into_iter().chain(name.rmatch_indices(',').map(|comma| comma.0)) {
            let (head, options) = name.split_at(end);
            if is_stored(head) {
                if Self::built_in(head, head).is_ok() {
                    warn(&shadowing(head, "the built-in player"));
                }
                return Ok((Self::stored(head, None)?, options));
            }
            if let Some((path, generation)) =
                head.rsplit_once('@').filter(|parts| is_stored(parts.0) && !parts.1.contains(','))
            {
                return Ok((Self::stored(path, Some(generation))?, options));
            }
        }
        if let Some(rest) = after_prefix(name, "hub:") {
            let (command, options) = rest.split_at(end_of_command(rest));
            return Ok((Self::Hub(command.to_owned()), options));
        }
        let (head, options) = name.split_at(name.find(',').unwrap_or(name.len()));
        if let Some(address) = after_prefix(head, "dxp:") {
            let peer = Peer::new(address, note).map_err(|fault| in_player(name, &fault.to_string()))?;
            return Ok((Self::Dxp(peer), options));
        }
        Ok((Self::built_in(head, name)?, options))
    }

    /// The player that needs no file and is called `head`, which is the start of `name`.
    fn built_in(head: &str, name: &str) -> Result<Self> {
        let word = head.trim().to_lowercase();
        Ok(match word.split_once(':').unwrap_or((&word, "")) {
            ("builtin", "") => Self::Builtin,
            ("random", "") => Self::Baseline(Baseline::Random),
            ("alphabeta", depth) => match depth.trim().parse() {
                Ok(depth @ 1..=MAX_DEPTH) => Self::Baseline(Baseline::AlphaBeta(depth)),
                _ => return Err(in_player(name, &format!("give a depth from 1 to {MAX_DEPTH}, as in alphabeta:4"))),
            },
            _ => return Err(not_a_player(&name[..end_of_command(name)])),
        })
    }

    fn stored(path: &str, generation: Option<&str>) -> Result<Self> {
        if Path::new(path).is_file() {
            if generation.is_some() {
                return Err(in_player(path, "a bot file has only one generation: leave out the @"));
            }
            let bot = Bot::load(path).map_err(|error| Error::BadInput(format!("{path} {error}")))?;
            return Ok(Self::Stored { bot: Box::new(bot), run: None, is_whole_run: false });
        }
        let run = Run::open(path)?;
        let bot = match generation.map(str::to_lowercase).as_deref() {
            None | Some("latest") => run.newest()?,
            Some("best") => {
                let rate = format!("run `damzero rate {}`", shell::quote(path));
                let unrated = || Error::BadInput(format!("{path} has no best checkpoint yet: {rate} first"));
                let best = run.best()?.ok_or_else(unrated)?;
                if run.is_best_outdated() {
                    warn(&format!("{path}@best was chosen by another version's games: {rate} again"));
                }
                run.checkpoint(best)?
            }
            Some(number) => {
                let problem =
                    |_| in_player(path, &format!("@{number} is not a generation: use a number, best or latest"));
                run.checkpoint(number.parse().map_err(problem)?)?
            }
        };
        Ok(Self::Stored { bot: Box::new(bot), run: Some(Box::new(run)), is_whole_run: generation.is_none() })
    }
}

fn after_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = name.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// Options start at the first comma that is outside quotes and has `key=` after it.
fn end_of_command(text: &str) -> usize {
    let starts_options = |&comma: &usize| starts_option(&text[comma + 1..]) && shell::split(&text[..comma]).is_ok();
    text.match_indices(',').map(|comma| comma.0).find(starts_options).unwrap_or(text.len())
}

fn not_a_player(head: &str) -> Error {
    if Path::new(head).is_dir()
        && let Err(error) = Run::open(head)
    {
        return error.into();
    }
    Error::BadInput(format!(
        "{} is not a player: no run or bot file is there.{} A player is RUN, RUN@GENERATION, a bot file, builtin, \
         random, alphabeta:DEPTH, hub:COMMAND or dxp:ADDRESS",
        input::excerpt(head),
        input::suggestion(head, ["builtin", "random", "alphabeta:4"]),
    ))
}

pub(super) fn in_player(name: &str, problem: &str) -> Error {
    Error::BadInput(format!("player {name}: {problem}"))
}
