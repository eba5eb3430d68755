use std::path::Path;

use damzero_env::{Rules, input};

use crate::{Error, Result};

/// The most that a rules file or a config may hold.
pub(crate) const MAX_TOML_BYTES: u64 = 1 << 20;
/// House rules that work by name too.
const SHIPPED: &[(&str, &str)] =
    &[("international-giveaway", include_str!("../configs/rules/international-giveaway.toml"))];

/// The rule set that `--variant` names: an id, a common name or a rules file.
pub fn load_rules(variant: &str) -> Result<Rules> {
    load_rules_near(variant, Path::new(""))
}

/// As [`load_rules`], with a relative path taken from `folder`.
pub(crate) fn load_rules_near(variant: &str, folder: &Path) -> Result<Rules> {
    let named = Rules::named(variant);
    let path = folder.join(variant);
    if named.is_ok() || !path.is_file() && !looks_like_path(variant) {
        let shipped = SHIPPED.iter().find(|shipped| shipped.0.eq_ignore_ascii_case(variant));
        return shipped.map_or(named, |(name, text)| Rules::from_toml(text, name)).map_err(Error::bad_input);
    }
    let text = input::read_file(&path, MAX_TOML_BYTES, crate::text::warn)?;
    Rules::from_toml(&text, &path.file_stem().unwrap_or_default().to_string_lossy())
        .map_err(|error| Error::BadInput(format!("{}: {error}", path.display())))
}

pub(crate) fn looks_like_path(text: &str) -> bool {
    text.contains(['/', '\\', '.'])
}
