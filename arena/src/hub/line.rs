use std::fmt::{self, Display};

/// Lists, whose first and last character some clients cut off without looking.
const ALWAYS_QUOTED: [&str; 3] = ["moves", "pv", "values"];

/// Commands in which some clients split each word at every `=`, quoted or not.
const SPLIT_AT_EQUALS: [&str; 3] = ["id", "info", "param"];

/// `command key=value key="two words" flag`.
///
/// It always prints as one well-formed line, without the line end. The protocol has no escapes, so in a value `"`
/// becomes `'` and a control character a space; in `id`, `info` and `param`, `=` becomes `:`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    command: String,
    /// Each flag or key, with its value.
    pub(super) arguments: Vec<(String, Option<String>)>,
}

impl Line {
    pub fn new(command: &'static str) -> Self {
        Self { command: command.into(), arguments: Vec::new() }
    }

    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Display) -> Self {
        self.arguments.push((key.into(), Some(value.to_string())));
        self
    }

    /// Adds a bare word. It is printed as it is, so it must hold no control character.
    #[must_use]
    pub fn with_word(mut self, word: impl Display) -> Self {
        self.arguments.push((word.to_string(), None));
        self
    }

    /// The bare word at this place after the command, from 0.
    pub(super) fn word(&self, place: usize) -> Option<&str> {
        self.arguments.get(place).filter(|argument| argument.1.is_none()).map(|argument| argument.0.as_str())
    }

    /// Reads any text. A blank line has an empty command, and an unclosed quote runs to the end. So does the unquoted
    /// `value` of `set-param`, which some clients send with spaces in it.
    pub fn parse(text: &str) -> Self {
        let (command, mut rest) = first_word(text.trim_start_matches('\u{feff}').trim());
        let mut arguments = Vec::new();
        while !rest.is_empty() {
            let (word, after_word) = first_word(rest);
            let key = word.split('=').next().unwrap_or(word);
            let Some(tail) = rest[key.len()..].trim_start().strip_prefix('=') else {
                arguments.push((word.to_owned(), None));
                rest = after_word;
                continue;
            };
            // Spaces may stand round the `=`, but `moves= depth=3` has an empty value.
            let is_empty = first_word(tail.trim_start()).0.contains('=') && !tail.trim_start().starts_with('"');
            let tail = if is_empty { tail } else { tail.trim_start() };
            let (value, after) = match tail.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                None if command == "set-param" && key == "value" && !arguments.is_empty() => (tail, ""),
                None => first_word(tail),
            };
            arguments.push((key.to_owned(), Some(value.to_owned())));
            rest = after.trim_start();
        }
        Self { command: command.into(), arguments }
    }

    pub fn command(&self) -> &str {
        &self.command
    }

    /// The last value given for `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.arguments.iter().rfind(|argument| argument.0 == key)?.1.as_deref()
    }

    pub fn has(&self, word: &str) -> bool {
        self.arguments.iter().any(|argument| argument.0 == word)
    }
}

impl Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let harmless = |letter: char| match letter {
            '"' => '\'',
            '=' if SPLIT_AT_EQUALS.contains(&self.command()) => ':',
            _ if letter.is_control() || letter.is_whitespace() => ' ',
            _ => letter,
        };
        out.write_str(&self.command)?;
        self.arguments.iter().try_for_each(|(key, value)| {
            let Some(value) = value else { return write!(out, " {key}") };
            let value: String = value.chars().map(harmless).collect();
            // Some peers split a line as a shell does.
            let is_bare = !value.is_empty() && !value.contains([' ', '=', '\'', '\\']);
            let is_list = ALWAYS_QUOTED.contains(&key.as_str()) && self.command != "level";
            if is_bare && !is_list { write!(out, " {key}={value}") } else { write!(out, " {key}=\"{value}\"") }
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
