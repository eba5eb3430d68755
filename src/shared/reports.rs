//! Saving charts, pages and an experiment's results.

use std::fs;
use std::path::Path;

use damzero_lab::experiment::CurveRequest;

use super::output::{Kind, Receipt, cannot_write, check_replaceable, is_ours, write_file};
use crate::Result;

const RESULTS: [&str; 5] = ["result.md", "result.csv", "result.tex", "result.svg", "result.json"];

/// Whether `folder` is that of an experiment from an earlier release or another machine. Its reports have no receipts,
/// and yet the command that began it must go on.
pub fn lacks_receipts(folder: &Path) -> bool {
    CurveRequest::is_experiment(folder) && !is_ours(&folder.join("result.json"), Kind::Report)
}

/// Moves such a report to `earlier/N-NAME` if `text` would change it, because its user may have edited it.
pub fn set_aside_if_unknown(path: &Path, text: &str) -> Result<()> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    let is_unknown = lacks_receipts(folder) && !is_ours(path, Kind::Report);
    if !is_unknown || !fs::read(path).is_ok_and(|old| old != text.as_bytes()) {
        return Ok(());
    }
    let earlier = folder.join("earlier");
    let mut places = (1..u32::MAX).map(|number| earlier.join(format!("{number}-{}", name.display())));
    let place = places.find(|place| !place.exists()).expect("some number is free");
    fs::create_dir_all(&earlier).and_then(|()| fs::rename(path, &place)).map_err(|error| cannot_write(&place, &error))
}

/// Has `run` write the results of the experiment in `directory`, unless that would lose a change to the last ones.
pub fn replace_results<T>(flag: &str, directory: &Path, force: bool, run: impl FnOnce() -> Result<T>) -> Result<T> {
    check_reports(flag, RESULTS, directory, force)?;
    let results = run()?;
    for receipt in RESULTS.iter().flat_map(|name| Receipt::of(Kind::Report, &directory.join(name))) {
        receipt.keep();
    }
    Ok(results)
}

/// Refuses to replace the files of these names in `folder`, unless they are our own unchanged reports.
pub fn check_reports(
    flag: &str,
    names: impl IntoIterator<Item = impl AsRef<Path>>,
    folder: &Path,
    force: bool,
) -> Result<()> {
    let force = force || lacks_receipts(folder);
    names.into_iter().try_for_each(|name| check_replaceable(flag, &folder.join(name), Kind::Report, force))
}

/// Writes texts by name into a folder, which it makes if need be. It writes none if one of them is refused.
pub fn save_reports(flag: &str, files: &[(String, String)], folder: &Path, force: bool) -> Result<()> {
    check_reports(flag, files.iter().map(|(name, _)| name.as_str()), folder, force)?;
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    for (name, text) in files {
        let path = folder.join(name);
        set_aside_if_unknown(&path, text)?;
        write_file(&path, Kind::Report, text.as_bytes())?;
    }
    Ok(())
}
