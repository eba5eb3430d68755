use damzero_arena::{Estimate, Standings};
use damzero_lab::Table;
use serde_json::{Value, json};

use super::field::{Field, WholeRun};
use crate::{Error, Result};

/// More players would make the cross-table wider than a terminal.
const MOST_IN_CROSS_TABLE: usize = 25;

/// A run's highest-rated checkpoint.
pub(super) struct Best {
    run: String,
    member: usize,
    generation: u32,
    /// The generation of the next one, and the lead over it.
    next: Option<(u32, Estimate)>,
    is_recorded: bool,
}

impl Best {
    /// Finds it, and records it in the run. Of equals, the newest wins.
    pub(super) fn find(whole: &WholeRun, standings: &Standings, warn: &mut dyn FnMut(&str)) -> Result<Self> {
        let mut order = whole.checkpoints.clone();
        order.sort_by(|a, b| standings.ratings[a.0].elo.total_cmp(&standings.ratings[b.0].elo));
        let (member, generation) = order.pop().ok_or_else(|| Error::failed("a run has no checkpoint to rate"))?;
        let lead_over =
            |(other, generation)| standings.anchored_at(other).map(|all| (generation, all[member].estimate()));
        let next = order.pop().map(lead_over).transpose().map_err(Error::failed)?;
        let run = whole.run.path().display().to_string();
        let recorded = whole.run.mark_rated(&[], Some(generation));
        if let Err(error) = &recorded {
            warn(&format!("{error}. So write {run}@{generation}, not {run}@best"));
        }
        Ok(Self { run, member, generation, next, is_recorded: recorded.is_ok() })
    }

    fn is_within_noise(&self) -> bool {
        self.next.is_some_and(|(_, lead)| lead.contains(0.0))
    }

    fn sentence(&self) -> String {
        let name = if self.is_recorded { format!("{}@best", self.run) } else { format!("The best of {}", self.run) };
        let lead = self.next.map(|(next, lead)| format!(" Its lead over generation {next} is {lead:.0}"));
        let verdict = match self.next {
            Some(_) if self.is_within_noise() => ", which is within noise: more --games may separate them.",
            Some(_) => ".",
            None => "",
        };
        format!("{name} is generation {}.{}{verdict}", self.generation, lead.unwrap_or_default())
    }

    fn json(&self) -> Value {
        let lead = self.next.map(|next| next.1).unwrap_or_default();
        json!({
            "run": self.run, "generation": self.generation, "recorded": self.is_recorded,
            "next_generation": self.next.map(|next| next.0), "lead": lead.value, "lead_low": lead.low,
            "lead_high": lead.high, "within_noise": self.is_within_noise(),
        })
    }
}

pub struct Ratings {
    pub(super) variant: String,
    pub(super) field: Field,
    pub(super) standings: Standings,
    pub(super) best: Vec<Best>,
}

impl Ratings {
    /// What makes them less trustworthy. Each starts with the word that marks a warning.
    pub fn warnings(&self) -> Vec<String> {
        let forfeits = self.field.members.iter().zip(&self.standings.forfeits).filter(|entry| *entry.1 > 0);
        let forfeits = forfeits.map(|(member, games)| {
            format!("WARNING: {} forfeited {games} games, which count as losses. `damzero eval` tells why", member.name)
        });
        let repeats = self.standings.repeated_pairs;
        let repeats = (repeats > 0)
            .then(|| format!("warning: {repeats} pairs repeat an earlier one, and are left out: use more openings"));
        forfeits.chain(repeats).collect()
    }

    /// The tables, and a sentence on each run's best checkpoint.
    pub fn text(&self) -> String {
        let Self { variant, field, standings, .. } = self;
        let mut table = Table::new(["Player", "Elo (95%)", "Games", ""]);
        for (place, (member, rating)) in field.members.iter().zip(&standings.ratings).enumerate() {
            let elo = if rating.low == rating.high { "0 (anchor)".into() } else { format!("{:.0}", rating.estimate()) };
            let mark = if self.best.iter().any(|best| best.member == place) { "best" } else { "" };
            table.add([member.name.clone(), elo, rating.games.to_string(), mark.into()]);
        }
        let played = standings.played_games;
        let reused = standings.reused_games;
        let (ratings, scores) = (table.plain(), self.cross_table());
        let summary =
            format!("{ratings}\n\n{scores}\n\nRules: {variant}. Games: {played} played now, {reused} reused.");
        self.best.iter().fold(summary, |text, best| text + "\n" + &best.sentence())
    }

    /// Each row's score against each column, in percent.
    fn cross_table(&self) -> String {
        let count = self.field.members.len();
        if count > MOST_IN_CROSS_TABLE {
            return "With so many players, only --json has the score of each pairing.".into();
        }
        let mut cells = vec![vec![".".to_owned(); count]; count];
        for ([first, second], pairs) in self.standings.pairings() {
            cells[first][second] = format!("{:.0}", 100.0 * pairs.score());
            cells[second][first] = format!("{:.0}", 100.0 * pairs.reversed().score());
        }
        let line = |cells: Vec<String>| cells.iter().map(|cell| format!("{cell:>4}")).collect::<String>();
        let mut table =
            Table::new(["Score (%) against", &line((1..=count).map(|number| number.to_string()).collect())]);
        for ((number, member), row) in (1..).zip(&self.field.members).zip(cells) {
            table.add([format!("{number:>2} {}", member.name), line(row)]);
        }
        table.plain()
    }

    pub fn json(&self) -> Value {
        let Self { variant, field, standings, best } = self;
        let players = field.members.iter().zip(&standings.ratings).zip(&standings.forfeits);
        let players = players.map(|((member, rating), forfeits)| {
            let elo = rating.estimate();
            let checkpoint = member.checkpoint.as_ref();
            json!({
                "name": member.name, "run": checkpoint.map(|it| it.0.path().to_string_lossy()),
                "generation": checkpoint.map(|it| it.1), "elo": elo.value, "elo_low": elo.low, "elo_high": elo.high,
                "games": rating.games, "forfeits": forfeits,
            })
        });
        let pairings = standings.pairings().into_iter().map(|(places, pairs)| {
            let [a, b] = places.map(|place| &field.members[place].name);
            json!({ "a": a, "b": b, "games": 2 * pairs.total(), "score": pairs.score() })
        });
        json!({
            "variant": variant, "anchor": field.members[0].name, "players": players.collect::<Vec<_>>(),
            "best": best.iter().map(Best::json).collect::<Vec<_>>(), "played_games": standings.played_games,
            "reused_games": standings.reused_games, "repeated_pairs": standings.repeated_pairs,
            "pairings": pairings.collect::<Vec<_>>(), "program_version": crate::VERSION,
        })
    }
}
