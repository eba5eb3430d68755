//! `data.rows`: a run's copy of its data, in small blocks that can be read in any order.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use atomic_write_file::AtomicWriteFile;
use damzero_env::{Move, Position, Rules};
use damzero_models::Rows;
use damzero_search::Evaluation;

use super::other_rules;
use crate::replay::shard;
use crate::run::Source;
use crate::{Run, TrainError};

pub(super) const MAGIC: &[u8; 8] = b"damzdata";
const VERSION: u32 = 1;
/// A few games. A lesson takes hundreds of blocks, so its batches are well mixed.
pub(crate) const BLOCK_ROWS: usize = 256;
/// Its multiples spread evenly over the 64-bit numbers, so even a few games have their share held out.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
/// Copies are recognised among this many games, which bounds the memory.
const MAX_KNOWN_GAMES: usize = 900_000;

/// What a frame holds. Each starts with this byte and its length.
const TRAINING: u8 = 0;
const HELD_OUT: u8 = 1;
const RULES: u8 = 2;
const END: u8 = 3;

pub(super) struct Row {
    pub(super) position: Position,
    pub(super) policy: Vec<(Move, f32)>,
    pub(super) target: Evaluation,
}

#[derive(Default)]
pub(crate) struct Contents {
    /// For training, and held out.
    pub(crate) rows: [u64; 2],
    pub(crate) training_blocks: u64,
    /// The CRC-32C of the blocks' checksums.
    pub(crate) checksum: u32,
}

pub(super) struct BlockWriter<'a> {
    path: &'a Path,
    file: BufWriter<AtomicWriteFile>,
    held_out: f32,
    stop: &'a AtomicBool,
    /// For training, and held out.
    open: [Rows; 2],
    /// The number of the first game with each hash of its positions.
    first_copies: HashMap<u64, u64>,
    contents: Contents,
}

impl<'a> BlockWriter<'a> {
    pub(super) fn begin(
        path: &'a Path,
        rules: &Rules,
        held_out: f32,
        stop: &'a AtomicBool,
    ) -> Result<Self, TrainError> {
        let mut file = BufWriter::new(AtomicWriteFile::open(path).map_err(TrainError::io("write", path))?);
        file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat()).map_err(TrainError::io("write", path))?;
        let mut writer = Self {
            path,
            file,
            held_out,
            stop,
            open: Default::default(),
            first_copies: HashMap::new(),
            contents: Contents::default(),
        };
        writer.frame(RULES, &serde_json::to_vec(rules).expect("rules are plain data"))?;
        Ok(writer)
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The rows of one game are held out together, and with those of its copies, or the network would know their
    /// result from the others.
    pub(super) fn add(&mut self, number: u64, game: Vec<Row>) -> Result<(), TrainError> {
        let hash = game.iter().fold(0u64, |hash, row| hash.wrapping_mul(GOLDEN_RATIO) ^ row.position.key());
        let number = self.first_copies.get(&hash).copied().unwrap_or(number);
        if self.first_copies.len() < MAX_KNOWN_GAMES {
            self.first_copies.insert(hash, number);
        }
        let kind = u8::from((number.wrapping_mul(GOLDEN_RATIO) as f32 / u64::MAX as f32) > 1.0 - self.held_out);
        for Row { position, policy, target } in game {
            let rows = &mut self.open[usize::from(kind)];
            rows.push(position, policy.into_iter(), target);
            if rows.len() == BLOCK_ROWS {
                self.close(kind)?;
            }
        }
        Ok(())
    }

    /// There is no result, and no file, if the work was stopped.
    pub(super) fn finish(mut self, source: &Path) -> Result<Option<Contents>, TrainError> {
        if self.is_stopped() {
            return Ok(None);
        }
        [TRAINING, HELD_OUT].into_iter().try_for_each(|kind| self.close(kind))?;
        match self.contents.rows {
            [0, 0] => return Err(TrainError::bad_file(source, "has no rows to learn from")),
            [0, _] => return Err(TrainError::bad_file(source, "has only held-out rows: set learner.held_out = 0")),
            _ => self.frame(END, &[])?,
        }
        let committed = self.file.into_inner().map_err(Into::into).and_then(AtomicWriteFile::commit);
        committed.map(|()| Some(self.contents)).map_err(TrainError::io("write", self.path))
    }

    fn close(&mut self, kind: u8) -> Result<(), TrainError> {
        let rows = std::mem::take(&mut self.open[usize::from(kind)]);
        if rows.is_empty() { Ok(()) } else { self.block(kind, &rows) }
    }

    fn block(&mut self, kind: u8, rows: &Rows) -> Result<(), TrainError> {
        let bytes = shard::encode(rows);
        let contents = &mut self.contents;
        contents.rows[usize::from(kind)] += rows.len() as u64;
        contents.training_blocks += u64::from(kind == TRAINING);
        contents.checksum = crc32c::crc32c_append(contents.checksum, &shard::checksum(&bytes).to_le_bytes());
        self.frame(kind, &bytes)
    }

    fn frame(&mut self, kind: u8, bytes: &[u8]) -> Result<(), TrainError> {
        let parts = [&[kind], &(bytes.len() as u32).to_le_bytes()[..], bytes];
        parts.into_iter().try_for_each(|part| self.file.write_all(part)).map_err(TrainError::io("write", self.path))
    }
}

/// Where a frame's bytes lie.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    kind: u8,
    start: u64,
    length: u32,
}

/// The places of a file's blocks.
pub(crate) struct DataFile {
    path: PathBuf,
    pub(super) rules: Rules,
    blocks: Vec<Frame>,
    checksum: u32,
}

impl DataFile {
    pub(crate) fn of(run: &Run) -> Result<Option<Self>, TrainError> {
        let Some(Source::Data { blocks, .. }) = run.lessons().map(|lessons| &lessons.source) else { return Ok(None) };
        let data = Self::open(&run.data_path())?.for_rules(run.rules())?;
        if data.checksum != *blocks {
            return Err(damaged(&data.path, "is not the file that this run wrote"));
        }
        Ok(Some(data))
    }

    pub(super) fn open(path: &Path) -> Result<Self, TrainError> {
        let mut file = File::open(path).map_err(|error| damaged(path, &format!("cannot be read: {error}")))?;
        let cut_short = || damaged(path, "is damaged or cut short");
        let version = read_at(&mut file, MAGIC.len() as u64).map(u32::from_le_bytes).ok_or_else(cut_short)?;
        if version != VERSION {
            return Err(TrainError::bad_file(path, format!("has format version {version}: upgrade damzero")));
        }
        let (frames, checksum) = scan(&mut file).ok_or_else(cut_short)?;
        let own = frames.first().and_then(|frame| serde_json::from_slice::<Rules>(&frame.read(&mut file)?).ok());
        let rules = own.ok_or_else(cut_short)?;
        Ok(Self { path: path.to_owned(), rules, blocks: frames[1..].to_vec(), checksum })
    }

    pub(super) fn for_rules(self, rules: &Rules) -> Result<Self, TrainError> {
        if !self.rules.has_same_moves(rules) {
            return Err(TrainError::bad_file(&self.path, other_rules(self.rules.name(), rules)));
        }
        Ok(Self { rules: rules.clone(), ..self })
    }

    /// The blocks for training, or those that are held out.
    pub(crate) fn blocks(&self, is_held_out: bool) -> Vec<Frame> {
        self.blocks.iter().copied().filter(|frame| frame.kind == u8::from(is_held_out)).collect()
    }

    pub(crate) fn read(&self, blocks: &[Frame]) -> Result<Rows, TrainError> {
        let mut file = File::open(&self.path).map_err(TrainError::io("read", &self.path))?;
        let read = |frame: &Frame| {
            let decoded = shard::decode(&frame.read(&mut file).unwrap_or_default(), &self.rules);
            decoded.map_err(|problem| damaged(&self.path, &problem))
        };
        Ok(Rows::concat(blocks.iter().map(read).collect::<Result<Vec<_>, _>>()?.iter()))
    }

    pub(crate) fn verify(&self) -> Result<(), TrainError> {
        self.blocks.chunks(BLOCK_ROWS).try_for_each(|blocks| self.read(blocks).map(drop))
    }

    pub(super) fn copy_to(&self, writer: &mut BlockWriter<'_>) -> Result<(), TrainError> {
        let stop = writer.stop;
        let mut blocks = self.blocks.iter().take_while(|_| !stop.load(Ordering::Relaxed));
        blocks.try_for_each(|&frame| writer.block(frame.kind, &self.read(&[frame])?))
    }
}

impl Frame {
    fn read(&self, file: &mut File) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.length as usize];
        file.seek(SeekFrom::Start(self.start)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
    }
}

/// The frames before the end, and the checksum of the blocks among them.
fn scan(file: &mut File) -> Option<(Vec<Frame>, u32)> {
    let (mut frames, mut checksum) = (Vec::new(), 0);
    let mut place = MAGIC.len() as u64 + 4;
    loop {
        let [kind, length @ ..]: [u8; 5] = read_at(file, place)?;
        let frame = Frame { kind, start: place + 5, length: u32::from_le_bytes(length) };
        place = frame.start + u64::from(frame.length);
        match (kind, frames.is_empty()) {
            (END, false) => return Some((frames, checksum)),
            (RULES, true) => {}
            (TRAINING | HELD_OUT, false) => checksum = crc32c::crc32c_append(checksum, &read_at::<4>(file, place - 4)?),
            _ => return None,
        }
        frames.push(frame);
    }
}

fn read_at<const N: usize>(file: &mut File, place: u64) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.seek(SeekFrom::Start(place)).and_then(|_| file.read_exact(&mut bytes)).ok().map(|()| bytes)
}

fn damaged(path: &Path, problem: &str) -> TrainError {
    TrainError::bad_file(path, format!("{problem}. Restore it, or start a new run from the original data"))
}
