//! One generation of self-play games.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::{Game, Rules, Side, seeded};
use damzero_models::Network;
use damzero_search::{Effort, Evaluation, Evaluator, SelfPlaySearch};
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

impl SelfPlay<'_> {
    /// Plays on the current thread pool. `None` if it was stopped.
    pub(crate) fn play(&self) -> Option<Harvest> {
        self.play_range(0..self.config.selfplay.games_after(self.earlier))
    }

    /// Plays some of the generation's games. None may depend on which others are played with it.
    pub(crate) fn play_range(&self, indices: Range<u32>) -> Option<Harvest> {
        let indices = indices.into_par_iter().with_max_len(2);
        let games = indices.map_init(|| self.network.clone(), |network, index| self.play_game(network, index));
        let games: Vec<Played> = games.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let mut effort = Effort::default();
        games.iter().for_each(|game| effort += game.effort);
        Some(Harvest { shard: Shard::concat(games.iter().map(|game| &game.rows)), games, effort })
    }

    fn play_game(&self, network: &mut Network, index: u32) -> Option<Played> {
        let settings = &self.config.selfplay;
        let mut random = seeded(&[self.config.seed, Stream::SelfPlay as u64, self.generation.into(), index.into()]);
        let mut opening = self.rules.new_game(&mut random);
        for _ in 0..random.random_range(0..=settings.random_plies) {
            let moves = opening.legal_moves();
            if opening.outcome().is_none() {
                opening.play(moves[random.random_range(0..moves.len() as u32) as usize]);
            }
        }
        let may_stop_early = random.random::<f32>() < settings.early_stop_share;
        let mut search = SelfPlaySearch::new(settings.tree, settings.root_rule(), &opening);
        let (mut rows, mut verdicts, mut entropy) = (Shard::default(), Vec::new(), 0.0);
        let (mut moves, mut order) = (Vec::new(), Vec::new());
        // For White.
        let ending = loop {
            let (position, quiet_plies) = (*search.game().position(), search.game().quiet_plies());
            if let Some(outcome) = search.game().outcome() {
                break Evaluation {
                    value: outcome.value_for(Side::White),
                    draw: f32::from(outcome.winner().is_none()),
                };
            }
            moves.clear();
            self.rules.append_moves(&position, &mut moves);
            if let [forced] = moves[..] {
                search.play(forced);
                continue;
            }
            if self.stop.load(Ordering::Relaxed) {
                return None;
            }
            search.begin(settings.simulations_after(self.earlier), settings.reuse_tree);
            while let Some(request) = search.request(&mut random) {
                let evaluation = network.evaluate(request);
                search.answer(evaluation);
            }
            let decision = search.decision(&mut random)?;
            let (played, forecast) = (decision.played, decision.forecast);
            let is_kept = random.random::<f32>() < settings.tactical_share
                || !moves[0].is_capture() && self.rules.find_shot(&position, &mut moves).is_none();
            let row = is_kept.then_some(rows.len());
            if is_kept {
                rows.push(position, &decision, &mut order);
                entropy -=
                    decision.policy.iter().filter(|&&share| share > 1e-4).map(|share| share * share.ln()).sum::<f32>();
            }
            verdicts.push(Verdict { turn: position.turn(), forecast, estimate: decision.estimate, row });
            search.play(played);
            let is_clear = forecast.value.abs() > settings.early_stop_value
                || forecast.draw > settings.early_stop_draw && quiet_plies >= QUIET_PLIES_FOR_DRAW;
            if may_stop_early && is_clear {
                break for_side(position.turn(), forecast);
            }
        };
        set_targets(&mut rows, &verdicts, ending, settings.td_lambda);
        let game = search.game();
        let [white, draw, black] = ending.chances();
        Some(Played {
            rows,
            game: (index < self.config.storage.sample_games).then(|| game.clone()),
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
