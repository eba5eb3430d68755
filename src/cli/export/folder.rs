//! An exported folder is built beside its place, and renamed into it when it is whole.

use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};

use damzero::Result;
use damzero::shared::output::{Kind, Receipt, cannot_write, check_replaceable, refuse};

use crate::cli::signals::interrupt;

/// A place where a folder may be written.
pub(super) struct Folder<'a> {
    out: &'a Path,
    place: PathBuf,
    parent: PathBuf,
}

impl<'a> Folder<'a> {
    /// An earlier export of this kind has the file `mark`, and none but `names`.
    pub(super) fn check(out: &'a Path, mark: &str, names: &[String], force: bool) -> Result<Self> {
        // A link to an earlier export stays a link.
        let place = out
            .canonicalize()
            .or_else(|_| path::absolute(out))
            .map_err(|error| refuse("--out", out, &error.to_string()))?;
        let place: PathBuf = place.components().collect();
        let parent = place.parent().filter(|parent| parent.is_dir()).map(Path::to_owned);
        let parent = parent
            .ok_or_else(|| refuse("--out", out, "the directory that should hold it does not exist: create it first"))?;
        check_contents(&place, mark, names)
            .map_err(|problem| refuse("--out", out, &format!("{problem}: name a new folder")))?;
        names.iter().try_for_each(|name| check_replaceable("--out", &out.join(name), Kind::Folder, force))?;
        Ok(Self { out, place, parent })
    }

    pub(super) fn write(&self, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        // The few steps that are left are finished even after Ctrl-C.
        interrupt();
        let build = || {
            let stage = tempfile::Builder::new().prefix(".damzero-export-").tempdir_in(&self.parent)?;
            let new = stage.path().join("new");
            let old = stage.path().join("old");
            fs::create_dir(&new)?;
            fill(&new)?;
            for entry in fs::read_dir(&new)? {
                Receipt::of(Kind::Folder, &entry?.path())?.keep();
            }
            if self.place.exists() {
                fs::rename(&self.place, &old)?;
            }
            fs::rename(&new, &self.place).inspect_err(|_| _ = fs::rename(&old, &self.place))
        };
        build().map_err(|error| cannot_write(self.out, &error))
    }
}

/// Only an empty folder gives way, or an earlier export that nothing was added to.
fn check_contents(place: &Path, mark: &str, names: &[String]) -> Result<(), String> {
    if place.symlink_metadata().is_err() {
        return Ok(());
    } else if !place.is_dir() {
        return Err("it exists and is not a folder".into());
    } else if Path::new(".").canonicalize().is_ok_and(|current| current == place) {
        return Err("it is the current directory".into());
    }
    let entries = fs::read_dir(place).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| format!("it cannot be read ({error})"))?;
    // The Finder of macOS leaves this in the folders that it shows.
    entries.retain(|entry| entry.file_name() != ".DS_Store");
    let is_ours =
        |entry: &&fs::DirEntry| entry.path().is_file() && names.iter().any(|name| entry.file_name() == **name);
    if !entries.is_empty() && !place.join(mark).is_file() {
        Err("it is a folder that is not an earlier export".into())
    } else if let Some(added) = entries.iter().find(|entry| !is_ours(entry)) {
        Err(format!("it holds {}, which is no part of an export and would be lost", added.file_name().display()))
    } else {
        Ok(())
    }
}
