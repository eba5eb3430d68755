//! Reading what users hand over: text in any common encoding, tables, and TOML settings with helpful errors.
//!
//! Files and TOML need the feature `files`.

#![allow(missing_docs, reason = "only damzero's own programs use this")]

#[cfg(feature = "files")]
pub(crate) mod overlay;
mod settings;
#[cfg(feature = "files")]
pub(crate) mod table;
#[cfg(feature = "files")]
mod text;
mod words;

#[cfg(feature = "files")]
pub use self::overlay::{overlay, parse_toml};
pub use self::settings::{SettingsError, check_range};
#[cfg(feature = "files")]
pub use self::table::{Fault, Table};
#[cfg(feature = "files")]
pub use self::text::{ReadError, decode, decode_file, read_file};
pub(crate) use self::words::plain;
pub use self::words::{excerpt, suggestion};
