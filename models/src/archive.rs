//! A safetensors file with a versioned JSON header and a checksum: the container of bots and of training state.
//!
//! The metadata has one key, `damzero`, which holds `{"sha256", "format", "version", "content"}`. The checksum is that
//! of the whole file while its own 64 digits are zeros.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Array, Weights};

const KEY: &str = "damzero";
/// How every such file goes on after its first eight bytes, up to the checksum.
const OPENING: &[u8] = br#"{"__metadata__":{"damzero":"{\"sha256\":\""#;
const DIGITS: std::ops::Range<usize> = 8 + OPENING.len()..8 + OPENING.len() + 64;
/// The last part of the name of an array that holds bytes, which are stored as such.
pub const BYTES: &str = "bytes";
/// Well above the training state of the largest network allowed.
const MAX_BYTES: u64 = 1 << 30;

/// One kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What it holds, such as `bot`.
    pub name: &'static str,
    /// The version that is written, and the newest that is read.
    pub version: u32,
    /// Whether arrays are stored as 16-bit floats.
    pub half_precision: bool,
}

/// Why a file is refused. Messages read on from the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// The system refused.
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    /// It is some other kind of file.
    #[error("is not a damzero {0} file, or its start is damaged")]
    Foreign(&'static str),
    /// Its checksum fails.
    #[error("is damaged: it was cut short or altered, and its checksum does not match. Get a fresh copy")]
    Damaged,
    /// A later release wrote it.
    #[error("has format version {found}, and this program reads up to version {known}: upgrade damzero")]
    Newer {
        /// The file's version.
        found: u32,
        /// The newest that this program knows.
        known: u32,
    },
    /// It is whole, but its content makes no sense.
    #[error("cannot be used: {0}")]
    Invalid(String),
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    sha256: String,
    format: String,
    version: u32,
    content: T,
}

impl Format {
    /// The bytes of a file. The same input always gives the same bytes.
    ///
    /// # Panics
    /// If an array's length contradicts its shape, or `content` has no JSON form.
    pub fn encode(&self, content: &impl Serialize, arrays: &Weights) -> Vec<u8> {
        let envelope = Envelope { sha256: "0".repeat(64), format: self.name.into(), version: self.version, content };
        let json = serde_json::to_string(&envelope).expect("headers are plain data");
        let data: Vec<_> = arrays.iter().map(|(name, array)| self.encode_values(name, &array.values)).collect();
        let views = arrays.iter().zip(&data).map(|((name, array), (dtype, data))| {
            (name, TensorView::new(*dtype, array.shape.clone(), data).expect("arrays match their shapes"))
        });
        let metadata = HashMap::from([(KEY.to_owned(), json)]);
        let mut bytes = safetensors::serialize(views, Some(metadata)).expect("the views are valid");
        let digits = digest(&[&bytes]);
        bytes[DIGITS].copy_from_slice(digits.as_bytes());
        bytes
    }

    /// Checks a file, and gives its content, its arrays and its version.
    ///
    /// # Errors
    /// If it is of another format or a newer version, or is damaged.
    pub fn decode<T: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(T, Weights, u32), ArchiveError> {
        let invalid = |error: &dyn std::fmt::Display| ArchiveError::Invalid(error.to_string());
        if !bytes.get(8..).is_some_and(|rest| rest.starts_with(OPENING)) {
            return Err(ArchiveError::Foreign(self.name));
        }
        let header = SafeTensors::read_metadata(bytes).map_err(|_| ArchiveError::Damaged)?.1;
        let json = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY)).ok_or(ArchiveError::Damaged)?;
        let envelope: Envelope<serde_json::Value> = serde_json::from_str(json).map_err(|_| ArchiveError::Damaged)?;
        // A later version may checksum differently, so its number is believed first.
        if envelope.format == self.name && envelope.version > self.version {
            return Err(ArchiveError::Newer { found: envelope.version, known: self.version });
        }
        let rest = bytes.get(DIGITS.end..).ok_or(ArchiveError::Damaged)?;
        if digest(&[&bytes[..DIGITS.start], &[b'0'; 64], rest]).as_bytes() != &bytes[DIGITS] {
            return Err(ArchiveError::Damaged);
        }
        if envelope.format != self.name {
            return Err(ArchiveError::Foreign(self.name));
        }
        let mut arrays = Weights::new();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(|error| invalid(&error))?.iter() {
            arrays.insert(name.to_owned(), Array { shape: view.shape().to_vec(), values: decode_values(&view)? });
        }
        Ok((serde_json::from_value(envelope.content).map_err(|error| invalid(&error))?, arrays, envelope.version))
    }

    fn encode_values(&self, name: &str, values: &[f32]) -> (Dtype, Vec<u8>) {
        if name.rsplit('/').next() == Some(BYTES) {
            return (Dtype::U8, values.iter().map(|&byte| byte as u8).collect());
        } else if !self.half_precision {
            return (Dtype::F32, values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened());
        }
        let mut halves = vec![f16::ZERO; values.len()];
        halves.convert_from_f32_slice(values);
        (Dtype::F16, halves.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened())
    }
}

fn decode_values(view: &TensorView<'_>) -> Result<Vec<f32>, ArchiveError> {
    match view.dtype() {
        Dtype::F32 => Ok(view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()),
        Dtype::U8 => Ok(view.data().iter().map(|&byte| byte.into()).collect()),
        Dtype::F16 => {
            let halves: Vec<f16> = view.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes)).collect();
            Ok(halves.to_f32_vec())
        }
        other => Err(ArchiveError::Invalid(format!("an array has the type {other}"))),
    }
}

/// The SHA-256 of the parts joined, in hexadecimal.
pub fn digest(parts: &[&[u8]]) -> String {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Reads a file for [`Format::decode`]. Only the start of a foreign file is read, however large it is.
///
/// # Errors
/// If the system refuses.
pub fn read(path: &Path) -> Result<Vec<u8>, ArchiveError> {
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file).take(DIGITS.start as u64).read_to_end(&mut bytes)?;
        if bytes.ends_with(OPENING) {
            file.take(MAX_BYTES).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    read().map_err(ArchiveError::Unreadable)
}

/// Replaces the file at `path` in one step: after a crash it holds either what it did or all of `bytes`.
///
/// # Errors
/// If the system refuses.
#[cfg(not(target_family = "wasm"))]
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    io::Write::write_all(&mut file, bytes)?;
    file.commit()
}
