//! A run's metrics as a TensorBoard event file.
//!
//! The file is a function of `metrics.jsonl`, so it can always be checked and made again, and never needs syncing.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use damzero_models::archive::write_atomically;
use damzero_train::{Metrics, Run, TrainError, remove_partial_files};
use prost::Message;

/// TensorBoard reads the files that have `tfevents` in their names.
const FILE: &str = "events.out.tfevents.damzero";
/// The name under which a new file is written. TensorBoard would read a temporary copy of [`FILE`] as well.
const DRAFT: &str = "draft";

#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    /// Optional, so that a zero is written too.
    #[prost(float, optional, tag = "2")]
    value: Option<f32>,
}

#[derive(Debug)]
pub(crate) struct EventFile {
    folder: PathBuf,
    /// When the run began, in Unix time. Events add their training time to it, which leaves out pauses.
    origin: f64,
}

impl EventFile {
    pub(crate) fn new(run: &Run, folder: PathBuf) -> Self {
        let origin = run.created().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        remove_partial_files(&folder, |name| name == DRAFT);
        Self { folder, origin: origin.as_secs() as f64 }
    }

    /// Makes the file hold exactly `history`. A sound beginning is kept, so that a watching TensorBoard reads on.
    pub(crate) fn match_history(&self, history: &[Metrics]) -> Result<(), TrainError> {
        let header = Event { wall_time: self.origin, file_version: Some("brain.Event:2".into()), ..Event::default() };
        let events = [header].into_iter().chain(history.iter().map(|metrics| self.event(metrics)));
        let (path, draft) = (self.folder.join(FILE), self.folder.join(DRAFT));
        let bytes = events.map(|event| record(&event)).collect::<Vec<_>>().concat();
        let written = match fs::read(&path) {
            Ok(old) if bytes.starts_with(&old) => self.extend(&bytes[old.len()..]),
            _ => fs::create_dir_all(&self.folder)
                .and_then(|()| write_atomically(&draft, &bytes))
                .and_then(|()| fs::rename(&draft, &path)),
        };
        written.map_err(TrainError::io("write", &path))
    }

    /// Adds the next generation to a file that holds all before it.
    pub(crate) fn append(&self, metrics: &Metrics) -> io::Result<()> {
        self.extend(&record(&self.event(metrics)))
    }

    fn extend(&self, bytes: &[u8]) -> io::Result<()> {
        OpenOptions::new().append(true).open(self.folder.join(FILE))?.write_all(bytes)
    }

    fn event(&self, metrics: &Metrics) -> Event {
        let own = metrics.model.iter().map(|(name, &value)| (format!("model/{name}"), value));
        let all = scalars(metrics).map(|(tag, value)| (tag.to_owned(), value)).chain(own);
        let values = all.map(|(tag, value)| Scalar { tag, value: Some(value) }).collect();
        Event {
            wall_time: self.origin + metrics.totals.elapsed_s,
            step: metrics.generation.into(),
            file_version: None,
            summary: Some(Summary { values }),
        }
    }
}

/// Each tag is a group and a key of `metrics.jsonl`.
fn scalars(metrics: &Metrics) -> impl Iterator<Item = (&'static str, f32)> {
    let (totals, elo) = (metrics.totals, metrics.elo.unwrap_or_default());
    let strength = [("strength/elo", elo.value), ("strength/elo_low", elo.low), ("strength/elo_high", elo.high)];
    let always = [
        ("learner/policy_loss", metrics.policy_loss),
        ("learner/value_loss", metrics.value_loss),
        ("learner/fresh_policy_loss", metrics.fresh_policy_loss),
        ("learner/fresh_value_loss", metrics.fresh_value_loss),
        ("learner/learning_rate", metrics.learning_rate),
        ("learner/window", metrics.window as f32),
        ("selfplay/simulations_per_move", metrics.simulations_per_move as f32),
        ("selfplay/policy_entropy", metrics.policy_entropy),
        ("selfplay/distinct_openings", metrics.distinct_openings),
        ("speed/evaluations_per_s", metrics.evaluations_per_s),
        ("speed/positions_per_s", metrics.positions_per_s),
        ("speed/generation_s", metrics.generation_s),
        ("speed/selfplay_s", metrics.selfplay_s),
        ("speed/learner_s", metrics.learner_s),
        ("speed/rating_s", metrics.rating_s),
        ("speed/save_s", metrics.save_s),
        ("totals/games", totals.games as f32),
        ("totals/positions", totals.positions as f32),
        ("totals/evaluations", totals.evaluations as f32),
        ("totals/cpu_s", totals.cpu_s as f32),
    ];
    let sometimes = [
        ("selfplay/game_length", metrics.game_length),
        ("selfplay/draw_rate", metrics.draw_rate),
        ("selfplay/first_mover_win_rate", metrics.first_mover_win_rate),
        ("selfplay/wrong_stop_rate", metrics.wrong_stop_rate),
        ("selfplay/score_against_opponent", metrics.score_against_opponent),
        ("strength/exam_error", metrics.exam_error),
        ("learner/held_out_policy_loss", metrics.held_out_policy_loss),
        ("learner/held_out_value_loss", metrics.held_out_value_loss),
    ];
    let strength = strength.into_iter().map(|(tag, value)| (tag, value.map(|value| value as f32)));
    strength.chain(sometimes).filter_map(|(tag, value)| Some((tag, value?))).chain(always)
}

/// An event in TFRecord framing: its length and its bytes, each followed by a masked checksum.
fn record(event: &Event) -> Vec<u8> {
    let checksum = |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let bytes = event.encode_to_vec();
    let length = (bytes.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &bytes, &checksum(&bytes)].concat()
}
