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
use serde_json::json;

/// TensorBoard reads the files that have `tfevents` in their names.
const FILE: &str = "events.out.tfevents.damzero";
/// The name under which a new file is written. TensorBoard would read a temporary copy of [`FILE`] as well.
const DRAFT: &str = "draft";
/// Each tag is a group and a key of `metrics.jsonl`.
const TAGS: [(&str, &str); 7] = [
    ("strength", "elo elo_low elo_high exam_error"),
    ("learner", "policy_loss value_loss fresh_policy_loss fresh_value_loss learning_rate window"),
    ("learner", "held_out_policy_loss held_out_value_loss"),
    ("selfplay", "simulations_per_move policy_entropy distinct_openings"),
    ("selfplay", "game_length draw_rate first_mover_win_rate wrong_stop_rate score_against_opponent"),
    ("speed", "evaluations_per_s positions_per_s generation_s selfplay_s learner_s rating_s save_s"),
    ("totals", "games positions evaluations cpu_s"),
];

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
        Event {
            wall_time: self.origin + metrics.totals.elapsed_s,
            step: metrics.generation.into(),
            file_version: None,
            summary: Some(Summary { values: scalars(metrics) }),
        }
    }
}

fn scalars(metrics: &Metrics) -> Vec<Scalar> {
    let mut line = json!(metrics);
    let elo = metrics.elo.unwrap_or_default();
    (line["elo"], line["elo_low"], line["elo_high"]) = (json!(elo.value), json!(elo.low), json!(elo.high));
    let keys = TAGS.iter().flat_map(|(group, keys)| keys.split(' ').map(move |key| (group, key)));
    let ours = keys.filter_map(|(group, key)| Some((format!("{group}/{key}"), line[key].as_f64()? as f32)));
    let own = metrics.model.iter().map(|(name, &value)| (format!("model/{name}"), value));
    ours.chain(own).map(|(tag, value)| Scalar { tag, value: Some(value) }).collect()
}

/// An event in TFRecord framing: its length and its bytes, each followed by a masked checksum.
fn record(event: &Event) -> Vec<u8> {
    let checksum = |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let bytes = event.encode_to_vec();
    let length = (bytes.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &bytes, &checksum(&bytes)].concat()
}
