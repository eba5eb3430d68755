use std::borrow::Borrow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use damzero_env::Rules;
use damzero_models::Rows;
use damzero_train::{TableWriter, TrainError};

use super::output::{Kind, Output, cannot_write, refuse};
use crate::{Error, Result};

/// A reader would take a file with such a name for something that it is not.
const OTHER_FORMATS: [&str; 12] =
    ["parquet", "npz", "npy", "feather", "arrow", "h5", "json", "jsonl", "tsv", "gz", "zip", "pdn"];

/// Writes the rows of all `parts` to the file that `flag` names, and returns their number. It appears whole or not at all.
pub fn save_dataset(
    (flag, path, force): (&str, &Path, bool),
    rules: &Rules,
    parts: impl IntoIterator<Item = Result<impl Borrow<Rows>, TrainError>>,
    stop: &AtomicBool,
) -> Result<usize> {
    if path.extension().is_some_and(|end| OTHER_FORMATS.iter().any(|other| end.eq_ignore_ascii_case(other))) {
        return Err(refuse(flag, path, "a dataset is plain CSV: end its name in .csv"));
    }
    let mut file = Output::check(flag, path, Kind::Dataset, force)?.begin()?;
    let failed = |error| cannot_write(path, &error);
    let (mut table, mut count) = (TableWriter::new(rules, &mut file).map_err(failed)?, 0);
    for rows in parts {
        for row in rows?.borrow().samples() {
            if stop.load(Ordering::Relaxed) {
                return Err(Error::failed("interrupted, so nothing was written"));
            }
            table.add(row).map_err(failed)?;
            count += 1;
        }
    }
    table.finish().and_then(|()| file.commit()).map(|_| count).map_err(failed)
}
