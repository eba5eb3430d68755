//! A run's directory: reading it, writing to it, and bringing it back after a kill.

mod branch;
mod creation;
mod files;
mod later;
mod layout;
mod lock;
mod manifest;
mod reader;
mod recovery;
mod replay;
mod retention;
mod sealed;
mod state;
mod verify;
mod writer;

pub use self::files::{remove_partial_files, write_file};
pub use self::layout::GAMES_FILE;
pub use self::lock::{LOCK, Lock};
pub(crate) use self::manifest::{Lessons, Source};
pub use self::reader::Run;
pub use self::replay::Replay;
pub(crate) use self::retention::curve_generations;
pub(crate) use self::state::{Restored, ShardId, StateHeader};
pub(crate) use self::writer::{Commit, RunWriter};
