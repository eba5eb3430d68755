//! Files that commands write. A slip in a flag must not destroy something else.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use damzero_arena::{FileProblem, verify_games};
use damzero_train::Run;

use crate::text::warn;
use crate::{Error, Result};

/// Refuses, before any work, a path that cannot or must not be replaced by a new file.
pub fn check_output(flag: &str, path: &Path) -> Result<()> {
    check_place(flag, path)?;
    let holds_games = path.metadata().is_ok_and(|found| found.len() > 0)
        && !verify_games(path)
            .is_err_and(|error| matches!(error.problem, FileProblem::Foreign(_) | FileProblem::Io(_)));
    if holds_games { Err(refuse(flag, path, "it holds the results of games: choose another name")) } else { Ok(()) }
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
    } else if let Some(run) = Run::owner_of(path) {
        format!("it belongs to the run {}: choose another name", run.display())
    } else {
        return Ok(());
    };
    Err(refuse(flag, path, &problem))
}

/// As [`check_output`]. Only a `.pdn` file is replaced, and none of the command's `other_files`.
pub fn check_pdn_output(flag: &str, path: &Path, other_files: &[&Path]) -> Result<()> {
    check_output(flag, path)?;
    if other_files.iter().any(|other| resolved(other).is_some() && resolved(other) == resolved(path)) {
        return Err(refuse(flag, path, "the command also reads or writes that same file: name another"));
    }
    let is_named_as_pdn = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pdn"));
    if !is_named_as_pdn && path.metadata().is_ok_and(|found| found.len() > 0) {
        return Err(refuse(flag, path, "it exists and is not a .pdn file: remove it, or name another"));
    }
    Ok(())
}

/// Whether it is a directory, or ends as one does.
pub fn names_directory(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

/// Replaces a file in one step.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    Ok(damzero_train::write_file(path, bytes)?)
}

/// Writes texts by name into a folder, which it makes if need be.
pub fn save_files(files: &[(String, String)], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    files.iter().try_for_each(|(name, text)| write_file(&folder.join(name), text.as_bytes()))
}

/// A file that takes the place of `path` once it is committed.
pub fn begin_file(path: &Path) -> Result<BufWriter<AtomicWriteFile>> {
    AtomicWriteFile::open(path).map(BufWriter::new).map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::Failed(format!("cannot write {}: {error}", path.display()))
}

fn refuse(flag: &str, path: &Path, problem: &str) -> Error {
    Error::BadInput(format!("{flag} {}: {problem}", path.display()))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// One name for a file, whether or not it exists yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?)))
}

pub fn bad_out(out: &Path, problem: &str) -> Error {
    Error::BadInput(format!("--out {}: {problem}", out.display()))
}
