use damzero::Result;
use damzero::shared::match_json;
use damzero_arena::{Hypothesis, MatchResult, Pair, Sprt};
use serde_json::{Map, Value, json};

use crate::cli::console::{print_json, short};

/// What each player has spent on the moves that were not forced.
#[derive(Default)]
pub(super) struct Usage {
    moves: [f64; 2],
    seconds: [f64; 2],
    nodes: [f64; 2],
}

impl Usage {
    pub(super) fn add(&mut self, pair: &Pair) {
        for played in &pair.games {
            for (side, thought) in played.choices() {
                let player = usize::from(side != played.first_side);
                self.moves[player] += 1.0;
                self.seconds[player] += thought.time.as_secs_f64();
                self.nodes[player] += thought.work as f64;
            }
        }
    }

    /// A total of zero means that nothing was counted.
    fn means(&self, totals: [f64; 2]) -> [Option<f64>; 2] {
        [0, 1].map(|player| (totals[player] > 0.0).then(|| totals[player] / self.moves[player]))
    }
}

pub(super) struct MatchSummary<'a> {
    pub(super) names: [&'a str; 2],
    pub(super) variant: &'a str,
    pub(super) seed: u64,
    pub(super) sprt: Option<Sprt>,
    pub(super) result: &'a MatchResult,
    pub(super) usage: Usage,
}

impl MatchSummary<'_> {
    pub(super) fn print(&self, as_json: bool) -> Result<()> {
        let forfeits = self.result.forfeits.len();
        let repeats = self.result.repeated_pairs();
        if forfeits > 0 {
            note!("WARNING: {forfeits} of the games were forfeited. They count as losses, and say nothing of strength");
        }
        if repeats > 0 {
            note!("warning: {repeats} pairs repeat an earlier one, so Elo leaves them out: use more openings");
        }
        let openings = self.result.distinct_openings;
        if 4 * openings < self.result.games() {
            note!("warning: the games open alike, so the result holds for {openings} line(s) only: use more openings");
        }
        match as_json {
            true => self.print_json(),
            false if self.result.games() == 0 => say!("No pair of games was finished, so there is no result."),
            false => self.print_text(),
        }
    }

    fn print_json(&self) -> Result<()> {
        let Self { names: [a, b], variant, seed, result, usage, .. } = self;
        let pairs = &result.distinct_pairs;
        let sound = &result.unforfeited_pairs;
        let without_forfeits = (sound.total() > 0).then(|| {
            let elo = sound.elo();
            json!({ "pairs": sound, "score": sound.score(), "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high })
        });
        let more = json!({
            "a": a, "b": b, "variant": variant, "seed": seed, "games": result.games(),
            "normalised_elo": pairs.normalised_elo().value, "superiority": pairs.superiority(),
            "repeated_pairs": result.repeated_pairs(), "without_forfeits": without_forfeits,
            "adjudicated": result.rulings, "interrupted": result.interrupted,
            "seconds_per_move": usage.means(usage.seconds), "nodes_per_move": usage.means(usage.nodes),
        });
        let parts = [more, match_json(result, self.sprt)];
        print_json(&parts.iter().filter_map(Value::as_object).flat_map(Map::clone).collect::<Value>())
    }

    fn print_text(&self) -> Result<()> {
        let Self { names: [a, b], variant, result, usage, .. } = self;
        let pairs = &result.distinct_pairs;
        let sound = &result.unforfeited_pairs;
        let rulings = if result.rulings > 0 { format!(" and {} adjudicated", result.rulings) } else { String::new() };
        say!("{a} against {b} ({variant})")?;
        say!("  games        {}, of which {} distinct{rulings}", result.games(), result.distinct_games)?;
        say!("  result       {}", tally(result))?;
        for (colour, [wins, draws, losses]) in [("White", result.as_white), ("Black", result.as_black)] {
            say!("  as {colour}     {wins} won, {draws} drawn, {losses} lost")?;
        }
        let [white, black] = result.wins_by_colour();
        say!("  by colour    White won {white}, and Black {black}")?;
        say!("  mean length  {:.0} plies", result.mean_plies())?;
        say!("  pairs        {:?} with 0, 0.5, 1, 1.5 and 2 points", result.pairs.0)?;
        say!("  Elo (95%)    {}", result.elo())?;
        say!("  superiority  {:.1}%", 100.0 * pairs.superiority())?;
        if let [Some(a), Some(b)] = usage.means(usage.seconds) {
            let nodes = usage.means(usage.nodes).map(|mean| mean.map(|mean| format!(" and {} nodes", short(mean))));
            let [own, other] = nodes.map(Option::unwrap_or_default);
            say!("  each move    {:.2} ms{own}, against {:.2} ms{other}", 1e3 * a, 1e3 * b)?;
        }
        if !result.forfeits.is_empty() {
            let rest = match sound.total() {
                0 => "no pair is without one".to_owned(),
                count => {
                    format!("the {count} pairs without one give {:.1}%, Elo {}", 100.0 * sound.score(), sound.elo())
                }
            };
            say!("  forfeits     {}; {rest}", result.forfeits.len())?;
        }
        let Some(sprt) = self.sprt else { return Ok(()) };
        let words = match result.verdict {
            Some(Hypothesis::H1) => "H1 accepted: the lead is nearer the upper bound",
            Some(_) => "H0 accepted: the lead is nearer the lower bound",
            None if result.repeated_pairs() > 0 => "no verdict: more openings are needed",
            None => "no verdict: more games are needed",
        };
        say!("  SPRT         {words} (LLR {:.2}). Elo at an early stop is biased", sprt.llr(pairs))
    }
}

pub(super) fn tally(result: &MatchResult) -> String {
    format!("{} won, {} drawn, {} lost: {:.1}%", result.wins, result.draws, result.losses, 100.0 * result.score())
}
