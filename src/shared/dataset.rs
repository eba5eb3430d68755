use std::io::Write;
use std::path::Path;

use super::output::{Kind, Output, cannot_write};
use crate::{Error, Result};

/// A reader would take a file with such a name for something that it is not.
const OTHER_FORMATS: [&str; 12] =
    ["parquet", "npz", "npy", "feather", "arrow", "h5", "json", "jsonl", "tsv", "gz", "zip", "pdn"];

/// Has `write` fill the file that `flag` names. It appears whole or not at all.
pub fn save_dataset<T>(
    flag: &str,
    path: &Path,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    if path.extension().is_some_and(|end| OTHER_FORMATS.iter().any(|other| end.eq_ignore_ascii_case(other))) {
        return Err(Error::BadInput(format!(
            "{flag} {}: a dataset is plain CSV: end its name in .csv",
            path.display()
        )));
    }
    let mut file = Output::check(flag, path, Kind::Dataset, force)?.begin()?;
    let result = write(&mut file)?;
    file.commit().map_err(|error| cannot_write(path, &error))?;
    Ok(result)
}
