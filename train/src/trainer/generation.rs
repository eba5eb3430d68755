//! One generation, as a pure function of the config and the state before it.
//!
//! While the learner makes checkpoint `g` from the rows up to `g`, self-play makes rows `g + 1` with checkpoint
//! `g - 1`. So both run at once, and a generation lasts as long as the slower one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use damzero_env::pdn::{GameResult, Record};
use damzero_env::{DrawReason, Outcome, seeded};
use damzero_models::{Bot, Device, Experience, Learner, Network, Origin};

use super::Stream;
use super::learn::learn;
use crate::replay::{Shard, Window};
use crate::run::{Commit, Progress, Restored, ShardId};
use crate::selfplay::{Harvest, SelfPlay};
use crate::{Config, Metrics, Run, TrainError, Workers, workers};

/// What never changes in a run.
pub(super) struct Recipe {
    pub(super) run: Run,
    pub(super) config: Config,
    pub(super) device: Device,
    pub(super) parent: Option<String>,
    pub(super) inherited: Experience,
    /// Where the games are played, if not here. That changes no result.
    pub(super) workers: Option<Box<dyn Workers>>,
}

/// What each generation changes.
pub(super) struct State {
    pub(super) progress: Progress,
    learner: Learner,
    window: Window,
    newest: Checkpoint,
}

/// A checkpoint, as self-play needs it here and elsewhere.
struct Checkpoint {
    network: Network,
    file: Vec<u8>,
}

impl Recipe {
    /// The state before the first generation.
    pub(super) fn beginning(&self) -> Result<Restored, TrainError> {
        let (rules, architecture) = (self.run.rules(), &self.config.network);
        let random_weights =
            || architecture.initial_weights(rules.board(), &mut seeded(&[self.config.seed, Stream::Weights as u64]));
        let weights = self.run.parent()?.map_or_else(random_weights, |bot| bot.weights().clone());
        let learner = Learner::new(rules, architecture, weights).map_err(TrainError::BadInput)?;
        Ok(Restored { progress: Progress::default(), learner, shards: Vec::new() })
    }

    /// The state in memory, and its checkpoint.
    pub(super) fn load(&self, Restored { progress, learner, shards }: Restored) -> Result<(State, Bot), TrainError> {
        let learner = learner.on(&self.device).map_err(TrainError::Failed)?;
        let (bot, newest) = self.unless_lost(self.checkpoint(&learner, &progress))?;
        let mut window = Window::default();
        shards.into_iter().for_each(|shard| self.add_to_window(&mut window, shard, &progress));
        Ok((State { progress, learner, window, newest }, bot))
    }

    /// Runs the next generation on the current thread pool. If it is stopped or fails, the state is left half-changed.
    /// Running times are left for the caller to add.
    pub(super) fn advance(&self, state: &mut State, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        self.unless_lost(self.generate(state, stop))
    }

    /// Whatever a failed GPU gave is worthless, and so is any error that came of it.
    fn unless_lost<T>(&self, result: Result<T, TrainError>) -> Result<T, TrainError> {
        let lost = |problem| {
            TrainError::Failed(format!("{problem}. Finished generations are kept, and the run can be resumed"))
        };
        self.device.failure().map(lost).map_or(result, Err)
    }

    fn generate(&self, state: &mut State, stop: &AtomicBool) -> Result<Option<Commit>, TrainError> {
        let (generation, started) = (state.progress.generation + 1, Instant::now());
        let (mut metrics, mut shards) = (Metrics { generation, ..Metrics::default() }, Vec::new());
        let before = state.progress.totals;
        if generation == 1 {
            let Some(first) = self.self_play(&state.newest, 1, stop)? else { return Ok(None) };
            shards.push(self.store(state, 1, first));
        }
        let oldest_shard = state.progress.shards.first().map_or(0, |id| id.generation);
        let State { progress, learner, window, newest } = &mut *state;
        (progress.generation, progress.learned_games) = (generation, progress.totals.games);
        progress.learned_positions = progress.totals.positions;

        let learn_and_rate = || {
            let (started, mut random) =
                (Instant::now(), seeded(&[self.config.seed, Stream::Learner as u64, generation.into()]));
            learn(learner, window, &self.config.learner, self.inherited.steps, &mut random, stop, &mut metrics)
                .map_err(|problem| TrainError::Diverged { generation, problem })?;
            progress.totals.steps = learner.steps();
            let (bot, checkpoint) = self.checkpoint(learner, progress)?;
            let made = (checkpoint, learner.state());
            metrics.learner_s = started.elapsed().as_secs_f32();
            let started = Instant::now();
            progress.ratings.rate(&bot, progress.totals.evaluations, &self.config, &self.run, &self.device, stop)?;
            (metrics.rating_matches, metrics.elo) =
                (progress.ratings.matches_of(generation), progress.ratings.elo(generation));
            metrics.rating_s = started.elapsed().as_secs_f32();
            Ok::<_, TrainError>(made)
        };
        let (made, (harvest, selfplay_s)) = self
            .join(learn_and_rate, || (self.self_play(newest, generation + 1, stop), started.elapsed().as_secs_f32()));
        let (made, learner) = made?;
        let Some(harvest) = harvest?.filter(|_| !stop.load(Ordering::Relaxed)) else { return Ok(None) };

        let checkpoint = made.file.clone();
        *newest = made;
        harvest.describe(self.run.rules(), &mut metrics);
        let sample_games = sample_games(&harvest, generation);
        shards.push(self.store(state, generation + 1, harvest));
        let (progress, seconds) = (state.progress.clone(), started.elapsed().as_secs_f32());
        metrics.simulations_per_move = self.config.selfplay.simulations_after(self.inherited.generations + generation);
        (metrics.generation_s, metrics.selfplay_s) = (seconds, selfplay_s);
        metrics.evaluations_per_s = (progress.totals.evaluations - before.evaluations) as f32 / seconds;
        metrics.positions_per_s = (progress.totals.positions - before.positions) as f32 / seconds;
        Ok(Some(Commit { progress, learner, checkpoint, shards, oldest_shard, sample_games, metrics }))
    }

    /// Waiting for workers takes no thread from the pool, or a pool of one would learn and wait by turns.
    fn join<A: Send, B: Send>(&self, learn: impl FnOnce() -> A + Send, play: impl FnOnce() -> B + Send) -> (A, B) {
        if self.workers.is_none() {
            return rayon::join(learn, play);
        }
        thread::scope(|scope| {
            let playing = scope.spawn(play);
            (learn(), playing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    fn self_play(&self, with: &Checkpoint, generation: u32, stop: &AtomicBool) -> Result<Option<Harvest>, TrainError> {
        let (network, earlier) = (&with.network, self.inherited.generations + generation - 1);
        let play = SelfPlay { rules: self.run.rules(), config: &self.config, network, generation, earlier, stop };
        self.workers.as_deref().map_or_else(|| Ok(play.play()), |others| workers::delegate(others, &play, &with.file))
    }

    /// Adds a generation's games to the totals and the window, and returns its shard's file.
    fn store(&self, State { progress, window, .. }: &mut State, generation: u32, harvest: Harvest) -> (u32, Vec<u8>) {
        let (totals, bytes) = (&mut progress.totals, harvest.shard.to_bytes());
        totals.games += harvest.games.len() as u64;
        totals.positions += harvest.shard.len() as u64;
        totals.simulations += harvest.effort.simulations;
        totals.evaluations += harvest.effort.evaluations;
        self.add_to_window(window, harvest.shard, progress);
        progress.shards.push(ShardId { generation, checksum: Shard::checksum(&bytes) });
        progress.shards.drain(..progress.shards.len() - window.shard_count());
        (generation, bytes)
    }

    fn add_to_window(&self, window: &mut Window, shard: Shard, progress: &Progress) {
        let (config, positions) = (&self.config.learner, self.inherited.positions + progress.totals.positions);
        let wanted = (positions as f64 * f64::from(config.window_share)) as u64;
        window.push(Arc::new(shard), wanted, config.window_max.into());
    }

    /// The averaged weights as a bot and as a checkpoint. Self-play uses exactly what the file holds.
    fn checkpoint(&self, learner: &Learner, progress: &Progress) -> Result<(Bot, Checkpoint), TrainError> {
        let (config, generation) = (&self.config, progress.generation);
        let experience = Experience {
            generations: self.inherited.generations + generation,
            positions: self.inherited.positions + progress.learned_positions,
            steps: self.inherited.steps + learner.steps(),
        };
        let mut origin = Origin::default();
        (origin.seed, origin.generation, origin.games) = (config.seed, generation, progress.learned_games);
        (origin.config, origin.parent, origin.experience) = (config.recipe(), self.parent.clone(), experience);
        let diverged = |problem: String| TrainError::Diverged { generation, problem };
        learner.check().map_err(diverged)?;
        let file = Bot::encode(self.run.rules(), &config.network, &learner.averaged(), config.play, origin)
            .map_err(diverged)?;
        let bot = Bot::from_bytes(&file).map_err(|error| diverged(error.to_string()))?;
        let network = bot.network_on(&self.device).map_err(TrainError::Failed)?;
        Ok((bot, Checkpoint { network, file }))
    }
}

fn sample_games(harvest: &Harvest, generation: u32) -> String {
    let games = harvest.games.iter().filter_map(|played| Some((played.game.clone()?, played.winner)));
    let records = games.enumerate().map(|(index, (game, winner))| {
        let mut record = Record::new(game);
        record.set_tag("Event", format!("damzero self-play, generation {generation}"));
        record.set_tag("Round", (index + 1).to_string());
        if record.result.is_none() {
            record.set_tag("Termination", "adjudication");
            record.result = Some(GameResult::from(winner.map_or(Outcome::Draw(DrawReason::NoProgress), Outcome::Win)));
        }
        format!("{record}\n")
    });
    records.collect()
}
