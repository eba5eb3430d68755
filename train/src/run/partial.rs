//! The temporary files that a kill leaves of atomic writes.

use std::fs;
use std::path::Path;

/// The name that an atomic write's temporary file, `.NAME.XXXXXX`, was to get.
pub(super) fn intended_name(temporary: &str) -> Option<&str> {
    temporary.strip_prefix('.')?.rsplit_once('.').filter(|parts| parts.1.len() == 6).map(|parts| parts.0)
}

pub(crate) fn remove_partial_files(folder: &Path, is_ours: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(intended_name).is_some_and(&is_ours) {
            // A temporary file that cannot be removed only wastes space.
            let _ = fs::remove_file(entry.path());
        }
    }
}
