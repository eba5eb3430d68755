//! Reading what users hand over: text in any common encoding, and TOML settings with helpful errors.

mod settings;
mod text;

pub use self::settings::{SettingsError, check_range, overlay, parse_toml, suggestion};
pub(crate) use self::text::plain;
pub use self::text::{ReadError, decode, decode_file, excerpt, read_file, read_text};
