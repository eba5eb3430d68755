//! The top of a search's tree.

mod picture;

use damzero_env::{Game, Move, seeded};
use damzero_play::{BotPlayer, casual};
use damzero_search::{Branch, Effort, Evaluator, Limits, Proof, SelfPlaySearch};
use damzero_train::{Config, RootSearch};
use serde_json::{Value, json};

use crate::{Error, Result};

/// Play's graph can unfold into far more lines than it has nodes. The levels are listed in turn, up to this many moves.
const MOST_MOVES: usize = 100_000;
/// What a run's config allows.
const SELF_PLAY_SIMULATIONS: std::ops::RangeInclusive<u64> = 2..=100_000;

/// How to search, and how much of the tree to keep.
pub struct TreeRequest {
    /// Whether to search as the bot's self-play did.
    pub is_self_play: bool,
    /// They apply unless the player has its own.
    pub limits: Option<Limits>,
    /// In plies.
    pub depth: usize,
    pub seed: u64,
}

struct Node {
    branch: Branch,
    /// Up to and including this move.
    line: Vec<Move>,
    /// Their places among the nodes, with the most visited first.
    children: Vec<usize>,
}

pub struct SearchTree {
    game: Game,
    search: &'static str,
    effort: Effort,
    chosen: Move,
    /// What self-play would teach the policy.
    targets: Vec<(Move, f32)>,
    /// The first are the `roots` moves at the root.
    nodes: Vec<Node>,
    roots: usize,
}

impl TreeRequest {
    /// Searches the game's last position for as long as `goes_on`.
    pub fn search(&self, player: &BotPlayer, game: &Game, goes_on: &dyn Fn() -> bool) -> Result<SearchTree> {
        if game.outcome().is_some() {
            return Err(Error::bad_input("the game is over in this position, so there is no tree: choose another"));
        }
        let tree = if self.is_self_play {
            self.as_in_self_play(player, game, goes_on)?
        } else {
            let mut engine = player.engine();
            engine.new_game(self.seed);
            let analysis = engine.analyze_while(game, casual::limits(player, self.limits), |_| goes_on());
            let tree = analysis.chosen.map(|chosen| SearchTree::new(game, "play", analysis.effort, chosen));
            tree.map(|tree| tree.grown(self.depth, |_, game| engine.branches(game)))
        };
        tree.filter(|tree| tree.roots > 0).ok_or_else(|| {
            Error::bad_input("this search builds no tree: leave out the options search=alphabeta, sims=0 and endgames=")
        })
    }

    fn as_in_self_play(
        &self,
        player: &BotPlayer,
        game: &Game,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<Option<SearchTree>> {
        let origin = player.bot.origin();
        let settings = Config::from_recipe(&origin.config)?.selfplay;
        let simulations = match player.own_limits.or(self.limits).map(|limits| limits.simulations) {
            None => settings.simulations_after(origin.experience.generations),
            Some(Some(simulations)) if SELF_PLAY_SIMULATIONS.contains(&simulations) => simulations as u32,
            Some(_) => {
                return Err(Error::bad_input("self-play's search takes 2 to 100000 simulations, and no other limit"));
            }
        };
        let (mut network, mut random) = (player.bot.network(), seeded(&[self.seed]));
        let mut search = SelfPlaySearch::new(settings.tree, settings.root_rule(), game);
        search.begin(simulations, false);
        while goes_on()
            && let Some(request) = search.request(&mut random)
        {
            let evaluation = network.evaluate(request);
            search.answer(evaluation);
        }
        let effort = search.effort();
        let Some(decision) = search.decision(&mut random) else { return Ok(None) };
        let name = if settings.search == RootSearch::Gumbel { "gumbel" } else { "classic" };
        let mut tree = SearchTree::new(game, name, effort, decision.played);
        tree.targets = decision.moves.iter().copied().zip(decision.policy.iter().copied()).collect();
        Ok(Some(tree.grown(self.depth, |line, _| search.branches(line))))
    }
}

impl SearchTree {
    fn new(game: &Game, search: &'static str, effort: Effort, chosen: Move) -> Self {
        Self { game: game.clone(), search, effort, chosen, targets: Vec::new(), nodes: Vec::new(), roots: 0 }
    }

    /// Adds every move at the root, and below it those that were tried.
    fn grown(mut self, depth: usize, branches: impl Fn(&[Move], &Game) -> Vec<Branch>) -> Self {
        self.add(&[], branches(&[], &self.game));
        let (chosen, roots) = (self.chosen, self.nodes.len());
        self.nodes.sort_by_key(|node| node.branch.played != chosen);
        let mut next = 0;
        while let Some(Node { branch, line, .. }) = self.nodes.get(next).filter(|_| self.nodes.len() < MOST_MOVES) {
            if line.len() < depth && branch.visits > 0 {
                let (line, game) = (line.clone(), self.after(line));
                let mut found = branches(&line, &game);
                if let ([], [forced], None) = (&found[..], &game.legal_moves()[..], game.outcome()) {
                    found.push(reply(*branch, *forced));
                }
                found.retain(|branch| branch.visits > 0);
                self.nodes[next].children = self.add(&line, found);
            }
            next += 1;
        }
        Self { roots, ..self }
    }

    fn add(&mut self, line: &[Move], mut branches: Vec<Branch>) -> Vec<usize> {
        branches.sort_by(|a, b| b.visits.cmp(&a.visits).then(b.prior.total_cmp(&a.prior)));
        let first = self.nodes.len();
        let node = |branch: Branch| Node { branch, line: [line, &[branch.played]].concat(), children: Vec::new() };
        self.nodes.extend(branches.into_iter().map(node));
        (first..self.nodes.len()).collect()
    }

    fn after(&self, line: &[Move]) -> Game {
        let mut game = self.game.clone();
        line.iter().for_each(|&played| game.play(played));
        game
    }

    /// As players write it.
    fn name(&self, node: &Node) -> String {
        self.game.rules().customary_move(self.after(&node.line[..node.line.len() - 1]).position(), node.branch.played)
    }

    fn target(&self, node: &Node) -> Option<f32> {
        self.targets.iter().find(|target| node.line == [target.0]).map(|target| target.1)
    }

    /// The tree as nested lists of moves.
    pub fn json(&self) -> Value {
        let rules = self.game.rules();
        json!({
            "variant": rules.name(), "fen": rules.fen(self.game.position()), "turn": self.game.position().turn(),
            "search": self.search, "simulations": self.effort.simulations, "evaluations": self.effort.evaluations,
            "chosen": rules.canonical_move(self.chosen),
            "moves": self.nodes[..self.roots].iter().map(|node| self.json_of(node)).collect::<Vec<_>>(),
        })
    }

    fn json_of(&self, node: &Node) -> Value {
        let Branch { played, visits, prior, forecast, proof, .. } = node.branch;
        let rounded = |number: f32| (f64::from(number) * 1e5).round() / 1e5;
        let mut entry = json!({
            "move": self.game.rules().canonical_move(played), "name": self.name(node), "visits": visits,
            "prior": rounded(prior), "value": forecast.map(|forecast| rounded(forecast.value)),
            "draw": forecast.map(|forecast| rounded(forecast.chances()[1])), "proof": proof.map(result_in_words),
            "moves": node.children.iter().map(|&child| self.json_of(&self.nodes[child])).collect::<Vec<_>>(),
        });
        if let Some(target) = self.target(node) {
            entry["target"] = rounded(target).into();
        }
        entry
    }
}

/// Play's graph has no node for a forced move, which has the same figures as the move before it.
fn reply(branch: Branch, forced: Move) -> Branch {
    let forecast = branch.forecast.map(|forecast| forecast.flipped());
    Branch { played: forced, prior: 1.0, forecast, proof: branch.proof.map(Proof::for_parent), ..branch }
}

fn result_in_words(proof: Proof) -> &'static str {
    match proof {
        Proof::Win(_) => "win",
        Proof::Draw => "draw",
        Proof::Loss(_) => "loss",
    }
}
