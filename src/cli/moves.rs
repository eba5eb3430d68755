use std::io::{self, BufRead, Read};

use damzero::{Error, Result};
use damzero_env::{Game, Outcome, Rules, input};
use serde_json::{Value, json};

use super::console::{found_bad_input, print_json};
use super::flags::Variant;

const MAX_LINE_BYTES: u64 = 1 << 20;

/// Answer each `FEN [move ...]` line of stdin with the legal moves and the result, as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo 'W:W31-50:B1-20 32-28 19-23' | damzero moves --variant international")]
pub(crate) struct Args {
    #[command(flatten)]
    variant: Variant,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let rules = self.variant.rules([])?;
        let mut faults = 0;
        let mut answer = |line: Result<&str>| {
            let reply = line.and_then(|line| describe(&rules, line));
            if reply.is_err() {
                faults += 1;
                found_bad_input();
            }
            print_json(&reply.unwrap_or_else(|error| json!({ "error": error.to_string() })))
        };
        let mut stdin = io::stdin().lock();
        let unreadable = |error| Error::BadInput(format!("cannot read stdin: {error}"));
        // UTF-16 cannot be split at newline bytes, and no program that waits for each answer writes it.
        let is_wide = stdin.fill_buf().map_err(unreadable)?.iter().take(4).any(|&byte| byte == 0 || byte == 0xff);
        loop {
            let mut bytes = Vec::new();
            let mut limited = stdin.by_ref().take(MAX_LINE_BYTES << if is_wide { 8 } else { 0 });
            let read = if is_wide { limited.read_to_end(&mut bytes) } else { limited.read_until(b'\n', &mut bytes) };
            if read.map_err(unreadable)? == 0 {
                break;
            } else if limited.limit() == 0 && bytes.last() != Some(&b'\n') {
                answer(Err(Error::bad_input("the line is longer than 1 MiB: give one position to a line")))?;
                stdin.skip_until(b'\n').map_err(unreadable)?;
            } else {
                let text =
                    if is_wide { input::decode_file("stdin".as_ref(), &bytes, |_| {})? } else { input::decode(&bytes) };
                text.lines().filter(|line| !line.trim().is_empty()).try_for_each(|line| answer(Ok(line)))?;
            }
        }
        if faults == 0 { Ok(()) } else { Err(Error::BadInput(format!("{faults} line(s) had an error"))) }
    }
}

fn describe(rules: &Rules, line: &str) -> Result<Value> {
    let words: Vec<&str> = line.split_whitespace().collect();
    // A FEN goes on across a space next to one of its own separators.
    let is_joined =
        |pair: &[&str]| pair[0].ends_with([',', ':']) || pair[1].starts_with([',', ':']) || pair[0] == "[FEN";
    let (fen, moves) = words.split_at(words.windows(2).take_while(|pair| is_joined(pair)).count() + 1);
    let mut game = Game::new(rules, rules.parse_fen(&fen.join(" "))?);
    let is_move_number =
        |word: &&&str| word.ends_with('.') && word.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit());
    for (ply, text) in moves.iter().filter(|word| !is_move_number(word)).enumerate() {
        game.play_text(text).map_err(|error| Error::BadInput(format!("ply {}: {error}", ply + 1)))?;
    }
    let mut legal: Vec<String> = game.legal_moves().into_iter().map(|legal| rules.canonical_move(legal)).collect();
    legal.sort_unstable();
    let cause = if rules.is_won_by_crowning(game.position()) { "crowning" } else { "no move" };
    let (result, reason) = match game.outcome() {
        None => (None, None),
        Some(Outcome::Win(side)) => (Some(side.letter().to_string()), Some(cause.to_owned())),
        Some(Outcome::Draw(reason)) => (Some("draw".to_owned()), Some(reason.to_string())),
    };
    Ok(json!({ "fen": rules.fen(game.position()), "moves": legal, "result": result, "reason": reason }))
}
