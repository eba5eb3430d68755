use std::path::PathBuf;

use damzero::{Error, Result};
use damzero_env::position_list::{Problem, Verdict, read_problems};
use damzero_env::{Move, Rules};
use damzero_lab::Table;
use serde::Serialize;
use serde_json::json;

use super::console::print_json;
use super::exam::{Answer, Candidate, Exam, Score, count_forfeits};

const HELP: &str = "\
A table has the columns `fen`, and `key` (the first move) or `value` (win, draw or loss for the side to move) or \
both. A FEN line has the key after the position. In PDN, the first move is the key and the result is the value. \
Baselines and hub engines give no values, so only their moves are judged.

Examples:
  damzero solve runs/international combinations.tsv --sims 10000
  damzero solve builtin endings.pdn --variant english";

/// Score a player on a file of problems, and list its misses
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub(crate) struct Args {
    #[command(flatten)]
    exam: Exam,
    /// FEN lines, a TSV or CSV table, or PDN
    file: PathBuf,
}

#[derive(Serialize)]
struct Miss {
    line: usize,
    fen: String,
    key: Option<String>,
    played: Option<String>,
    value: Option<&'static str>,
    claimed: Option<&'static str>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (rules, candidate, pool) = self.exam.open()?;
        let (problems, skipped) = self.problems(&rules, matches!(candidate, Candidate::Bot { .. }))?;
        let positions: Vec<_> = problems.iter().map(|problem| problem.position).collect();
        let answers = candidate.ask(&rules, &positions, self.exam.seed, &pool)?;

        let [mut solved, mut keys, mut values] = [Score::default(); 3];
        let mut misses = Vec::new();
        for (problem, answer) in problems.iter().zip(&answers) {
            let key = problem.key.map(|key| answer.played == Some(key));
            let value = problem.value.zip(answer.search).map(|(stated, claimed)| stated == claimed);
            let is_solved = key != Some(false) && value != Some(false);
            keys.add(key);
            values.add(value);
            solved.add(Some(is_solved));
            misses.extend((!is_solved).then(|| self.miss(&rules, problem, answer)));
        }
        let forfeits = count_forfeits(&answers);
        if self.exam.json {
            return print_json(&json!({
                "player": self.exam.player, "variant": rules.name(), "problems": solved.asked, "skipped": skipped,
                "solved": solved.json(), "key": keys.json(), "value": values.json(), "forfeits": forfeits,
                "misses": misses,
            }));
        }
        print_misses(misses)?;
        say!("{} on {} ({})", self.exam.player, self.file.display(), rules.name())?;
        let mut parts = vec![("key move", keys), ("value", values)];
        parts.retain(|(_, score)| score.asked > 0);
        if parts.len() > 1 {
            parts.push(("solved", solved));
        }
        for (name, score) in parts {
            say!("  {name:10}{} of {}: {}", score.right, score.asked, score.percent())?;
        }
        Ok(())
    }

    /// Those that state something to judge this player by, and the number of the others.
    fn problems(&self, rules: &Rules, has_values: bool) -> Result<(Vec<Problem>, usize)> {
        let list = read_problems(&self.file, rules)?;
        list.warnings.iter().for_each(|warning| note!("warning: {warning}"));
        let (problems, skipped): (Vec<_>, Vec<_>) =
            list.items.into_iter().partition(|problem| problem.key.is_some() || has_values && problem.value.is_some());
        let file = self.file.display();
        let (lack, remedy) = if has_values {
            ("no key move and no value", "add a `key` or a `value` column")
        } else {
            ("no key move", "add a `key` column, or name a bot, since only a bot gives values")
        };
        let Some(first) = skipped.first() else { return Ok((problems, 0)) };
        if problems.is_empty() {
            return Err(Error::BadInput(format!("{file} states {lack} for any position: {remedy}")));
        }
        note!("warning: {file}: skipped {} with {lack}, the first on line {}", skipped.len(), first.line);
        Ok((problems, skipped.len()))
    }

    fn miss(&self, rules: &Rules, problem: &Problem, answer: &Answer) -> Miss {
        let notation = |played: Move| {
            if self.exam.json { rules.canonical_move(played) } else { rules.customary_move(&problem.position, played) }
        };
        let word = |verdict| match verdict {
            Verdict::Win => "win",
            Verdict::Draw => "draw",
            Verdict::Loss => "loss",
        };
        Miss {
            line: problem.line,
            fen: rules.fen(&problem.position),
            key: problem.key.map(notation),
            played: answer.played.map(notation),
            value: problem.value.map(word),
            claimed: answer.search.map(word),
        }
    }
}

fn print_misses(misses: Vec<Miss>) -> Result<()> {
    if misses.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["Line", "Key", "Played", "Value", "Claimed", "Missed position"]);
    for Miss { line, fen, key, played, value, claimed } in misses {
        let [value, claimed] = [value, claimed].map(|word| word.unwrap_or_default().to_owned());
        table.add([line.to_string(), key.unwrap_or_default(), played.unwrap_or_default(), value, claimed, fen]);
    }
    say!("{}\n", table.plain())
}
