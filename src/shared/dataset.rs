use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use damzero_models::Bot;

use super::output::{begin_file, cannot_write, check_output};
use crate::{Error, Result};

/// A reader would take a file with such a name for something that it is not.
const OTHER_FORMATS: [&str; 12] =
    ["parquet", "npz", "npy", "feather", "arrow", "h5", "json", "jsonl", "tsv", "gz", "zip", "pdn"];

/// Has `write` fill the file that `flag` names. It appears whole or not at all.
pub fn save_dataset<T>(flag: &str, path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    check_output(flag, path)?;
    let refuse = |problem: &str| Err(Error::BadInput(format!("{flag} {}: {problem}", path.display())));
    if path.extension().is_some_and(|end| OTHER_FORMATS.iter().any(|other| end.eq_ignore_ascii_case(other))) {
        return refuse("a dataset is plain CSV: end its name in .csv");
    } else if Bot::load(path).is_ok() {
        return refuse("it is a bot file: choose another name");
    }
    let mut file = begin_file(path)?;
    let result = write(&mut file)?;
    let committed = file.into_inner().map_err(Into::into).and_then(AtomicWriteFile::commit);
    committed.map(|()| result).map_err(|error| cannot_write(path, &error))
}
