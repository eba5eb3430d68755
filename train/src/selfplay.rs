//! One generation of self-play games.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::{Game, Move, Random, Rules, Side, seeded};
use damzero_models::Network;
use damzero_search::{Effort, Evaluation, Evaluator, Request, SelfPlaySearch};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::replay::Shard;
use crate::trainer::Stream;
use crate::{CalibrationBin, Config, Metrics};

const OPENING_PLY: usize = 20;
const CALIBRATION_BINS: usize = 10;
/// A draw is clear only after this many plies of king moves.
const QUIET_PLIES_FOR_DRAW: usize = 4;

/// All that a generation's games depend on.
pub(crate) struct SelfPlay<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) config: &'a Config,
    pub(crate) network: &'a Network,
    pub(crate) generation: u32,
    /// Generations before this one, those of a parent bot included.
    pub(crate) earlier: u32,
    pub(crate) stop: &'a AtomicBool,
}

/// A finished game. A worker sends it through serde, and the skipped fields by other means.
#[derive(Serialize, Deserialize)]
pub(crate) struct Played {
    #[serde(skip)]
    rows: Shard,
    /// Kept only for the sample games.
    #[serde(skip)]
    pub(crate) game: Option<Game>,
    /// The winner on the board, or by the search's verdict if the game stopped early.
    pub(crate) winner: Option<Side>,
    plies: usize,
    #[serde(skip)]
    effort: Effort,
    opening: u64,
    entropy: f32,
    calibration: [CalibrationBin; CALIBRATION_BINS],
}

/// A generation's games, in order.
pub(crate) struct Harvest {
    pub(crate) games: Vec<Played>,
    pub(crate) shard: Shard,
    pub(crate) effort: Effort,
}

/// What a search said about a position.
struct Verdict {
    turn: Side,
    forecast: Evaluation,
    estimate: f32,
    /// Where it is stored, if it is trained on.
    row: Option<usize>,
}

/// A game that is in the middle of a search, or over.
struct Ongoing<'a> {
    play: &'a SelfPlay<'a>,
    index: u32,
    random: Random,
    search: SelfPlaySearch,
    may_stop_early: bool,
    rows: Shard,
    verdicts: Vec<Verdict>,
    entropy: f32,
    /// For White, once the game is over.
    ending: Option<Evaluation>,
    /// The legal moves at the root of the search.
    moves: Vec<Move>,
    order: Vec<u32>,
}

impl SelfPlay<'_> {
    /// Plays on the current thread pool. `None` if it was stopped.
    pub(crate) fn play(&self) -> Option<Harvest> {
        self.play_range(0..self.config.selfplay.games_after(self.earlier))
    }

    /// Plays some of the generation's games. None depends on the range or on the number of threads.
    ///
    /// A network's last digits may depend on the batch. So the same games always share their batches, and a range that
    /// cuts through such a group costs as much as the whole group.
    pub(crate) fn play_range(&self, indices: Range<u32>) -> Option<Harvest> {
        let (size, total) = (self.network.batch_size(), self.config.selfplay.games_after(self.earlier));
        let play_group = |network: &mut Network, group: u32| match size {
            1 => self.play_alone(network, group).map(|played| vec![played]),
            _ => self.play_together(network, group * size..total.min((group + 1) * size)),
        };
        let groups = (indices.start / size..indices.end.div_ceil(size)).into_par_iter().with_max_len(2);
        let groups: Vec<_> = groups.map_init(|| self.network.clone(), play_group).collect();
        let games = groups.into_iter().collect::<Option<Vec<_>>>()?.into_iter().flatten();
        let games: Vec<Played> = games.skip((indices.start % size) as usize).take(indices.len()).collect();
        let mut effort = Effort::default();
        games.iter().for_each(|game| effort += game.effort);
        Some(Harvest { shard: Shard::concat(games.iter().map(|game| &game.rows)), games, effort })
    }

    fn play_alone(&self, network: &mut Network, index: u32) -> Option<Played> {
        let mut game = Ongoing::new(self, index);
        while game.ending.is_none() {
            if self.stop.load(Ordering::Relaxed) {
                return None;
            }
            while let Some(request) = game.request() {
                let evaluation = network.evaluate(request);
                game.search.answer(evaluation);
            }
            game.make_move()?;
        }
        game.finish()
    }

    /// Each batch holds one position from each game that is not over.
    fn play_together(&self, network: &mut Network, indices: Range<u32>) -> Option<Vec<Played>> {
        let mut games: Vec<Ongoing> = indices.map(|index| Ongoing::new(self, index)).collect();
        while !self.stop.load(Ordering::Relaxed) {
            for game in &mut games {
                while game.ending.is_none() && game.request().is_none() {
                    game.make_move()?;
                }
            }
            let mut waiting: Vec<&mut Ongoing> = games.iter_mut().filter(|game| game.ending.is_none()).collect();
            if waiting.is_empty() {
                return games.into_iter().map(Ongoing::finish).collect();
            }
            let mut requests: Vec<Request> = waiting.iter_mut().map(|game| game.request()).collect::<Option<_>>()?;
            let evaluations = network.evaluate_batch(&mut requests);
            waiting.into_iter().zip(evaluations).for_each(|(game, evaluation)| game.search.answer(evaluation));
        }
        None
    }
}

impl<'a> Ongoing<'a> {
    fn new(play: &'a SelfPlay<'a>, index: u32) -> Self {
        let settings = &play.config.selfplay;
        let mut random = seeded(&[play.config.seed, Stream::SelfPlay as u64, play.generation.into(), index.into()]);
        let mut opening = play.rules.new_game(&mut random);
        for _ in 0..random.random_range(0..=settings.random_plies) {
            let moves = opening.legal_moves();
            if opening.outcome().is_none() {
                opening.play(moves[random.random_range(0..moves.len() as u32) as usize]);
            }
        }
        let may_stop_early = random.random::<f32>() < settings.early_stop_share;
        let mut game = Self {
            play,
            index,
            random,
            search: SelfPlaySearch::new(settings.tree, settings.root_rule(), &opening),
            may_stop_early,
            rows: Shard::default(),
            verdicts: Vec::new(),
            entropy: 0.0,
            ending: None,
            moves: Vec::new(),
            order: Vec::new(),
        };
        game.begin_search();
        game
    }

    /// What the search waits for, which stays the same until it is answered. `None` once the search is over.
    #[inline]
    fn request(&mut self) -> Option<Request<'_>> {
        self.search.request(&mut self.random)
    }

    /// Plays through forced moves, up to a choice or the end of the game.
    fn begin_search(&mut self) {
        let Self { play, search, moves, .. } = self;
        loop {
            if let Some(outcome) = search.game().outcome() {
                let (value, draw) = (outcome.value_for(Side::White), f32::from(outcome.winner().is_none()));
                self.ending = Some(Evaluation { value, draw });
                return;
            }
            moves.clear();
            play.rules.append_moves(search.game().position(), moves);
            let [forced] = moves[..] else { break };
            search.play(forced);
        }
        search.begin(play.config.selfplay.simulations_after(play.earlier), play.config.selfplay.reuse_tree);
    }

    /// Stores what a finished search found, plays its move and begins the next.
    fn make_move(&mut self) -> Option<()> {
        let Self { play, random, search, rows, verdicts, moves, order, .. } = self;
        let settings = &play.config.selfplay;
        let (position, quiet_plies) = (*search.game().position(), search.game().quiet_plies());
        let decision = search.decision(random)?;
        let (played, forecast) = (decision.played, decision.forecast);
        let is_kept = random.random::<f32>() < settings.tactical_share
            || !moves[0].is_capture() && play.rules.find_shot(&position, moves).is_none();
        let row = is_kept.then_some(rows.len());
        if is_kept {
            rows.push(position, &decision, order);
            self.entropy -=
                decision.policy.iter().filter(|&&share| share > 1e-4).map(|share| share * share.ln()).sum::<f32>();
        }
        verdicts.push(Verdict { turn: position.turn(), forecast, estimate: decision.estimate, row });
        search.play(played);
        let is_clear = forecast.value.abs() > settings.early_stop_value
            || forecast.draw > settings.early_stop_draw && quiet_plies >= QUIET_PLIES_FOR_DRAW;
        if self.may_stop_early && is_clear {
            self.ending = Some(for_side(position.turn(), forecast));
        } else {
            self.begin_search();
        }
        Some(())
    }

    fn finish(self) -> Option<Played> {
        let Self { play, index, search, may_stop_early, mut rows, verdicts, entropy, .. } = self;
        let ending = self.ending?;
        set_targets(&mut rows, &verdicts, ending, play.config.selfplay.td_lambda);
        let game = search.game();
        let [white, draw, black] = ending.chances();
        Some(Played {
            rows,
            game: (index < play.config.storage.sample_games).then(|| game.clone()),
            winner: (white.max(black) > draw).then_some(if white > black { Side::White } else { Side::Black }),
            plies: game.moves().len(),
            effort: search.effort(),
            opening: game.history().nth(OPENING_PLY).map_or(game.position(), |ply| ply.0).key(),
            entropy,
            // Games that may stop early would count only when they were close.
            calibration: calibration(if may_stop_early { &[] } else { &verdicts }, ending),
        })
    }
}

/// Turns White's forecast into that of `side`, or back.
fn for_side(side: Side, forecast: Evaluation) -> Evaluation {
    if side == Side::White { forecast } else { forecast.flipped() }
}

/// TD(λ): each target mixes the position's own search with the target of the next searched position.
fn set_targets(rows: &mut Shard, verdicts: &[Verdict], ending: Evaluation, lambda: f32) {
    let mut target = ending;
    for verdict in verdicts.iter().rev() {
        let own = for_side(verdict.turn, verdict.forecast);
        target.value = own.value + lambda * (target.value - own.value);
        target.draw = own.draw + lambda * (target.draw - own.draw);
        verdict.row.into_iter().for_each(|row| rows.set_target(row, for_side(verdict.turn, target)));
    }
}

fn calibration(verdicts: &[Verdict], ending: Evaluation) -> [CalibrationBin; CALIBRATION_BINS] {
    let mut bins = [CalibrationBin::default(); CALIBRATION_BINS];
    for verdict in verdicts {
        let bin =
            &mut bins[(((verdict.estimate + 1.0) / 2.0 * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1)];
        bin.count += 1;
        bin.forecast += verdict.estimate;
        bin.result += for_side(verdict.turn, ending).value;
    }
    bins
}

impl Harvest {
    /// Fills in the figures that describe the games.
    pub(crate) fn describe(&self, rules: &Rules, metrics: &mut Metrics) {
        let mean = |of: &dyn Fn(&Played) -> f32| self.games.iter().map(of).sum::<f32>() / self.games.len() as f32;
        metrics.game_length = mean(&|game| game.plies as f32);
        metrics.draw_rate = mean(&|game| f32::from(game.winner.is_none()));
        metrics.first_mover_win_rate = mean(&|game| f32::from(game.winner == Some(rules.spec().first_move)));
        metrics.policy_entropy =
            self.games.iter().map(|game| game.entropy).sum::<f32>() / self.shard.len().max(1) as f32;
        let openings: HashSet<u64> = self.games.iter().map(|game| game.opening).collect();
        metrics.distinct_openings = openings.len() as f32 / self.games.len() as f32;
        metrics.calibration = vec![CalibrationBin::default(); CALIBRATION_BINS];
        for game in &self.games {
            for (total, bin) in metrics.calibration.iter_mut().zip(game.calibration) {
                total.count += bin.count;
                total.forecast += bin.forecast;
                total.result += bin.result;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sparse network gives the same digits in any batch, so it can tell.
    #[test]
    fn games_in_a_batch_go_as_they_would_alone() {
        let (rules, config) = (&Rules::named("russian").unwrap(), &Config::default());
        let weights = config.network.initial_weights(rules.board(), &mut seeded(&[1]));
        let network = &Network::new(rules.board(), &config.network, &weights).unwrap();
        let play = SelfPlay { rules, config, network, generation: 1, earlier: 0, stop: &AtomicBool::new(false) };
        let together = play.play_together(&mut network.clone(), 3..20).unwrap();
        let rows = Shard::concat(together.iter().map(|game| &game.rows));
        assert!(rows.len() > 100 && rows.to_bytes() == play.play_range(3..20).unwrap().shard.to_bytes());
        play.stop.store(true, Ordering::Relaxed);
        assert!(play.play_together(&mut network.clone(), 3..20).is_none());
    }
}
