//! Files that commands write. We replace only what we wrote and nobody has changed, unless the user forces it.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use damzero_arena::{FileProblem, verify_games};
use damzero_train::Run;

pub use super::receipt::{Kind, Receipt};
use crate::text::warn;
use crate::{Error, Result};

/// A path that was checked before any work, and may take a new file.
pub struct Output {
    path: PathBuf,
    kind: Kind,
}

impl Output {
    /// Refuses a path that cannot or must not be replaced. `flag` is what the user named it with.
    pub fn check(flag: &str, path: &Path, kind: Kind, force: bool) -> Result<Self> {
        check_place(flag, path)?;
        check_replaceable(flag, path, kind, force)?;
        Ok(Self { path: path.to_owned(), kind })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file in one step.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        write_file(&self.path, self.kind, bytes)
    }

    /// A file that takes the place of this one once it is committed.
    pub fn begin(&self) -> Result<Draft> {
        let file = AtomicWriteFile::open(&self.path).map_err(|error| cannot_write(&self.path, &error))?;
        Ok(Draft { file: BufWriter::new(file), receipt: Receipt::new(self.kind) })
    }
}

/// An [`Output`] while it is written.
pub struct Draft {
    file: BufWriter<AtomicWriteFile>,
    receipt: Receipt,
}

impl Draft {
    /// The receipt is kept first, so that a kill cannot leave the file without one.
    pub fn commit(self) -> io::Result<Receipt> {
        self.receipt.keep();
        self.file.into_inner()?.commit()?;
        Ok(self.receipt)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.receipt = self.receipt.followed_by(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Refuses to lose a file's content, unless damzero wrote exactly that as this `kind` of output.
pub fn check_replaceable(flag: &str, path: &Path, kind: Kind, force: bool) -> Result<()> {
    let has_content = path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    if force || !has_content || is_ours(path, kind) {
        return Ok(());
    }
    let switch = if flag.starts_with("--") { "--force" } else { "force=True" };
    let problem = "it has been changed, or is not an earlier output of this kind";
    Err(refuse(flag, path, &format!("{problem}: write elsewhere, or replace it with {switch}")))
}

pub(super) fn is_ours(path: &Path, kind: Kind) -> bool {
    Receipt::of(kind, path).is_ok_and(Receipt::is_kept)
}

pub(super) fn write_file(path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
    Receipt::new(kind).followed_by(bytes).keep();
    Ok(damzero_train::write_file(path, bytes)?)
}

/// Warns if the last results in a file of games are about to be played again.
pub fn warn_if_torn(path: &Path) {
    if let Err(error) = verify_games(path)
        && matches!(error.problem, FileProblem::Torn(_))
    {
        warn(&error.to_string());
    }
}

/// Refuses a path where no command may write.
pub fn check_place(flag: &str, path: &Path) -> Result<()> {
    let problem = if names_directory(path) {
        "it is a directory: name a file".to_owned()
    } else if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        // Files are written by renaming, which would replace the device or the link itself.
        "it is a link, a device or a pipe, not a plain file: name one".to_owned()
    } else if !folder_of(path).is_dir() {
        format!("there is no directory {}: create it first", folder_of(path).display())
    } else {
        return check_unowned(flag, path);
    };
    Err(refuse(flag, path, &problem))
}

/// Refuses a path that a run keeps for its own files.
pub fn check_unowned(flag: &str, path: &Path) -> Result<()> {
    let Some(run) = Run::owner_of(path) else { return Ok(()) };
    Err(refuse(flag, path, &format!("it belongs to the run {}: choose another name", run.display())))
}

/// Refuses an output that is one of the command's `other_files`.
pub fn check_distinct(flag: &str, path: &Path, other_files: &[&Path]) -> Result<()> {
    if other_files.iter().any(|other| resolved(other).is_some() && resolved(other) == resolved(path)) {
        return Err(refuse(flag, path, "the command also reads or writes that same file: name another"));
    }
    Ok(())
}

/// Whether it is a directory, or ends as one does.
pub fn names_directory(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot write {}: {error}", path.display()))
}

pub fn refuse(flag: &str, path: &Path, problem: &str) -> Error {
    Error::BadInput(format!("{flag} {}: {problem}", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One name for a file, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)))
}
