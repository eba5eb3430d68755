//! TOML that changes some keys of a complete value.

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::settings::SettingsError;
use super::words::{excerpt, suggestion};

/// Parses TOML.
pub fn parse_toml(text: &str) -> Result<Table, SettingsError> {
    text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let number = before.matches('\n').count();
        let line = text.lines().nth(number).unwrap_or_default();
        let advice = if line.contains(['“', '”', '‘', '’']) {
            "Replace the curly quotes with straight ones"
        } else if line.contains('\u{a0}') {
            "Replace the no-break space with a plain one"
        } else if line.contains('\\') {
            "Write a path with / between its parts, or in single quotes"
        } else {
            "Each line should read: key = value, with text in double quotes, and comments after #"
        };
        let problem = error.message().trim().replace('\n', "; ");
        SettingsError(format!("line {}, {}: {problem}. {advice}", number + 1, excerpt(line)))
    })
}

/// `base` with the keys of `changes` replaced. Tables merge; lists and all other values are replaced whole.
pub fn overlay<T: Serialize + DeserializeOwned>(base: &T, changes: Table) -> Result<T, SettingsError> {
    overlay_table(Table::try_from(base).map_err(|error| SettingsError(error.to_string()))?, changes)
}

/// As [`overlay`], for a value whose keys are given as a table.
pub(crate) fn overlay_table<T: DeserializeOwned>(mut table: Table, changes: Table) -> Result<T, SettingsError> {
    let mut keys = Vec::new();
    list_keys(&table, "", &mut keys);
    merge(&mut table, changes, "", &keys)?;
    serde_path_to_error::deserialize(table).map_err(|error| {
        SettingsError(format!("bad value for `{}`: {}", error.path(), plain_type_names(error.inner().message())))
    })
}

fn list_keys(table: &Table, prefix: &str, keys: &mut Vec<String>) {
    for (key, value) in table {
        keys.push(format!("{prefix}{key}"));
        if let Value::Table(inner) = value {
            list_keys(inner, &format!("{prefix}{key}."), keys);
        }
    }
}

fn merge(table: &mut Table, changes: Table, prefix: &str, keys: &[String]) -> Result<(), SettingsError> {
    for (name, change) in changes {
        let key = format!("{prefix}{name}");
        match (table.get_mut(&name), change) {
            (Some(Value::Table(inner)), Value::Table(changes)) => merge(inner, changes, &format!("{key}."), keys)?,
            (Some(value), change) => *value = change,
            (None, _) => {
                let mut advice = suggestion(&key, keys.iter().map(String::as_str));
                if advice.is_empty() {
                    let known: Vec<&str> = table.keys().map(String::as_str).collect();
                    advice = format!(" The keys here are: {}", known.join(", "));
                }
                return Err(SettingsError(format!("unknown key `{key}`.{advice}")));
            }
        }
    }
    Ok(())
}

fn plain_type_names(message: &str) -> String {
    let names = [
        ("u8", "a whole number from 0 to 255"),
        ("u16", "a whole number from 0 to 65535"),
        ("u32", "a whole number from 0 to 4294967295"),
        ("u64", "a whole number, 0 or more"),
        ("usize", "a whole number, 0 or more"),
        ("f32", "a number"),
        ("f64", "a number"),
        ("a boolean", "true or false"),
        ("a sequence", "a list in [brackets]"),
    ];
    let message = message.replace("unknown variant", "unknown choice");
    let message = message.replace("invalid type: unit variant, expected string only", "expected the name of a choice");
    let reword = |(name, plain): (&str, &str)| {
        message.strip_suffix(&format!("expected {name}")).map(|start| format!("{start}expected {plain}"))
    };
    names.into_iter().find_map(reword).unwrap_or(message)
}
