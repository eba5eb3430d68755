//! Adds the commit to the program's version, if it is built in a git checkout.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

/// What the program is made from.
const SOURCES: &str = "src */src/* configs Cargo.lock";

fn git(arguments: &str) -> Option<String> {
    let output = Command::new("git").arg("--no-optional-locks").args(arguments.split(' ')).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// `+COMMIT`, followed by a hash of any changes that are not committed.
fn build_metadata() -> Option<String> {
    // A copy without `.git` may lie inside another project's checkout.
    if !Path::new(".git").exists() {
        return None;
    }
    let heads = git("rev-parse --git-path HEAD --git-path logs/HEAD")?;
    let sources = git(&format!("ls-files -- {SOURCES}"))?;
    // Cargo would run this script in every build if a file were missing.
    for path in heads.lines().chain(sources.lines()).filter(|path| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
    }
    let commit = git("rev-parse --short=12 HEAD")?;
    let changes = git(&format!("diff-index --patch HEAD -- {SOURCES}"))?;
    if changes.is_empty() {
        return Some(format!("+{commit}"));
    }
    let mut hasher = DefaultHasher::new();
    changes.hash(&mut hasher);
    Some(format!("+{commit}.changed-{:08x}", hasher.finish() as u32))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=DAMZERO_BUILD={}", build_metadata().unwrap_or_default());
}
