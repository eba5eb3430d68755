//! How damzero knows its own output again: the cache has an empty file for each, named after its kind and content.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::cache_directory;

/// What an output is. One kind does not replace another.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Bot,
    Onnx,
    Folder,
    Dataset,
    Games,
    CasualGame,
    Annotations,
    Tree,
    Report,
}

/// Stands for the bytes of a file.
#[derive(Clone, Copy)]
pub struct Receipt {
    kind: Kind,
    length: u64,
    checksum: u32,
}

impl Receipt {
    pub(super) fn new(kind: Kind) -> Self {
        Self { kind, length: 0, checksum: 0 }
    }

    /// The receipt for what a file holds now.
    pub fn of(kind: Kind, path: &Path) -> io::Result<Self> {
        let mut file = crc32c::Crc32cReader::new(File::open(path)?);
        let length = io::copy(&mut file, &mut io::sink())?;
        Ok(Self { kind, length, checksum: file.crc32c() })
    }

    pub(super) fn followed_by(self, bytes: &[u8]) -> Self {
        Self { length: self.length + bytes.len() as u64, checksum: crc32c::crc32c_append(self.checksum, bytes), ..self }
    }

    /// Returns whether it is new. A failure is no error, since it only means that the file is not replaced later.
    pub fn keep(self) -> bool {
        let create = |path: PathBuf| {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create_new(path)
        };
        self.path().is_some_and(|path| create(path).is_ok())
    }

    pub(super) fn is_kept(self) -> bool {
        self.path().is_some_and(|path| path.exists())
    }

    pub(super) fn discard(self) {
        let _ = self.path().map(fs::remove_file);
    }

    fn path(self) -> Option<PathBuf> {
        let Self { kind, length, checksum } = self;
        Some(cache_directory()?.join("written").join(format!("{kind:?}-{length}-{checksum:08x}")))
    }
}
