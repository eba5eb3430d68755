//! What a bot's search and its bare network make of one position.

use std::fmt;

use damzero_env::{Game, Move, Side};
use damzero_search::{EngineSettings, Evaluation, Evaluator, Limits, Line, Proof, Request, softmax};
use serde::Serialize;

use crate::{BotPlayer, line_names, verdict};

/// A table shows this many plies of each line.
const SHOWN_PLIES: usize = 8;
/// Only contrived set-ups have more moves.
const MOST_LINES: usize = 200;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Chances {
    win: f32,
    draw: f32,
    loss: f32,
}

impl From<Evaluation> for Chances {
    fn from(evaluation: Evaluation) -> Self {
        let [win, draw, loss] = evaluation.chances();
        Self { win, draw, loss }
    }
}

impl Chances {
    fn percent(self) -> [f32; 3] {
        [self.win, self.draw, self.loss].map(|chance| (100.0 * chance).round())
    }
}

impl fmt::Display for Chances {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [win, draw, loss] = self.percent();
        write!(out, "win {win}%, draw {draw}%, loss {loss}%")
    }
}

/// A bot's opinion of a position. Every forecast in it is for the side to move. It prints as a table.
#[derive(Serialize)]
pub struct PositionAnalysis {
    variant: String,
    fen: String,
    turn: Side,
    verdict: Option<String>,
    simulations: u64,
    evaluations: u64,
    lines: Vec<Candidate>,
    network: Network,
}

#[derive(Serialize)]
struct Candidate {
    #[serde(rename = "move")]
    canonical: String,
    /// In customary notation, from this move on.
    line: Vec<String>,
    #[serde(flatten)]
    chances: Option<Chances>,
    proof: Option<String>,
    visits: u32,
    policy: f32,
}

#[derive(Serialize)]
struct Network {
    #[serde(flatten)]
    chances: Chances,
    policy: Vec<Prior>,
}

#[derive(Serialize)]
struct Prior {
    #[serde(skip)]
    played: Move,
    #[serde(rename = "move")]
    canonical: String,
    logit: f32,
    probability: f32,
}

impl PositionAnalysis {
    /// Searches the game's last position, and keeps the best `count` lines, which all get a fair share of the search.
    /// Without a count, it lists every move of a search that looks only for the best.
    pub fn new(player: &BotPlayer, game: &Game, limits: Limits, count: Option<usize>) -> Self {
        let rules = game.rules();
        let position = game.position();
        let network = Network::ask(player, game);
        let settings = EngineSettings { lines: count.unwrap_or(1), ..player.settings };
        let analysis = BotPlayer { settings, ..player.clone() }.engine().analyze(game, limits);
        let describe = |line: &Line| Candidate {
            canonical: rules.canonical_move(line.moves[0]),
            line: line_names(rules, position, &line.moves),
            chances: line.forecast.map(Chances::from),
            proof: line.proof.map(describe_proof),
            visits: line.visits,
            policy: network.policy.iter().find(|it| it.played == line.moves[0]).map_or(0.0, |it| it.probability),
        };
        Self {
            variant: rules.name().to_owned(),
            fen: rules.fen(position),
            turn: position.turn(),
            verdict: verdict(game),
            simulations: analysis.effort.simulations,
            evaluations: analysis.effort.evaluations,
            lines: analysis.lines.iter().take(count.unwrap_or(MOST_LINES)).map(describe).collect(),
            network,
        }
    }
}

impl Network {
    fn ask(player: &BotPlayer, game: &Game) -> Self {
        let moves = game.legal_moves();
        let mut logits = vec![0.0; moves.len()];
        let request = Request { position: game.position(), moves: &moves, logits: &mut logits };
        let chances = player.bot.network().evaluate(request).into();
        let mut probabilities = logits.clone();
        softmax(&mut probabilities, 1.0);
        let prior = |(index, &played): (usize, &Move)| Prior {
            played,
            canonical: game.rules().canonical_move(played),
            logit: logits[index],
            probability: probabilities[index],
        };
        let mut policy: Vec<Prior> = moves.iter().enumerate().map(prior).collect();
        policy.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        Self { chances, policy }
    }
}

fn describe_proof(proof: Proof) -> String {
    match proof {
        Proof::Win(plies) => format!("win in {}", plies.div_ceil(2)),
        Proof::Draw => "draw".into(),
        Proof::Loss(plies) => format!("loss in {}", plies.div_ceil(2)),
    }
}

impl fmt::Display for PositionAnalysis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(verdict) = &self.verdict {
            return out.write_str(verdict);
        }
        writeln!(out, "{} to move. The network alone says: {}.", self.turn, self.network.chances)?;
        let width = self.lines.iter().map(|candidate| candidate.line[0].len()).max().unwrap_or(0).max(4);
        write!(out, "\n  {:width$}   win  draw  loss    visits  policy  expected to follow", "move")?;
        for Candidate { line, chances, proof, visits, policy, .. } in &self.lines {
            let cells =
                chances.map_or(["-"; 3].map(String::from), |known| known.percent().map(|one| format!("{one}%")));
            let [win, draw, loss] = cells;
            let proof = proof.iter().map(|proof| format!("({proof})"));
            let rest: Vec<String> = line.iter().take(SHOWN_PLIES).skip(1).cloned().chain(proof).collect();
            let rest = rest.join(" ");
            let first = &line[0];
            let policy = 100.0 * policy;
            let row = format!("  {first:width$}  {win:>4}  {draw:>4}  {loss:>4} {visits:>9}  {policy:5.1}%  {rest}");
            write!(out, "\n{}", row.trim_end())?;
        }
        Ok(())
    }
}
