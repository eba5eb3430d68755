//! Where endgame tables are kept.

use std::path::PathBuf;

/// `$DAMZERO_CACHE`, or else `damzero` in the platform's cache directory for the user, if the environment tells one.
/// It may not exist yet.
pub fn cache_directory() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let platform = if cfg!(windows) {
        variable("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        variable("HOME").map(|home| home.join("Library/Caches"))
    } else {
        let standard = variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
        standard.or_else(|| variable("HOME").map(|home| home.join(".cache")))
    };
    variable("DAMZERO_CACHE").or(platform.map(|folder| folder.join("damzero")))
}
