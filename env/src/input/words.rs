//! Users' words, as parsers compare them and messages quote them.

/// The ASCII character that looks like this one, as a Russian keyboard or a word processor gives it.
pub(crate) fn plain(letter: char) -> char {
    if letter.is_ascii() {
        return letter;
    }
    let mut twins = "аАвВсСеЕкКхХ×–—".chars().zip("aAbBcCeEkKxXx--".chars());
    twins.find(|twin| twin.0 == letter).map_or(letter, |twin| twin.1)
}

/// The start of `text` in quotes, with control characters escaped, for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// ` Did you mean "x"?` for the candidate nearest to `word`, or nothing if none is near.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |candidate: &str| {
        let in_another_table = strsim::normalized_damerau_levenshtein(&last_part(&word), &last_part(candidate));
        let abbreviated = if word.len() > 2 && candidate.starts_with(&word) { 0.7 } else { 0.0 };
        (strsim::normalized_damerau_levenshtein(&word, candidate) * 0.3 + in_another_table * 0.7).max(abbreviated)
    };
    let scored = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.5 => format!(" Did you mean `{nearest}`?"),
        _ => String::new(),
    }
}
