use std::fmt;

use super::lex::Lexer;
use super::{Mark, Note, Record, game_type, variation};
use crate::Notation;

const LINE_WIDTH: usize = 80;

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_tags(out)?;
        self.write_moves(&mut Lines { out, width: 0 })?;
        out.write_str("\n\n")
    }
}

impl Record {
    fn write_tags(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.game.rules();
        let start = self.game.start();
        let mut write = |name: &str, value: &str| {
            let value = value.replace(char::is_control, " ").replace('\\', "\\\\").replace('"', "\\\"");
            writeln!(out, "[{name} \"{value}\"]")
        };
        let rule_tags = game_type::tags(rules);
        for (name, value) in &self.tags {
            let name = identifier(name);
            let value = value.replace(char::is_control, " ");
            let is_taken = rule_tags.iter().any(|tag| tag.0.eq_ignore_ascii_case(&name));
            if !is_taken && !game_type::is_derived(&name, &value, self.tag("P1").is_some()) {
                write(&name, &value)?;
            }
        }
        write("Result", self.result.map_or("*", |result| result.score(rules)))?;
        // Lidraughts reads no tag after the first `]` in the house rules, so they come last.
        let (last, others): (Vec<_>, Vec<_>) = rule_tags.into_iter().partition(|tag| tag.0 == game_type::HOUSE_RULES);
        others.iter().try_for_each(|(name, value)| write(name, value))?;
        // A program that does not know the game would assume the usual two empty rows.
        if *start != rules.start() || rules.spec().empty_rows != 2 {
            // Programs number algebraic boards in different ways. On 12x12, though, file `k` reads as "king".
            let is_algebraic = rules.spec().notation != Notation::Numeric && rules.board().size() < 12;
            let algebraic = || rules.fen_with(start, |square| rules.square_name(square));
            write("FEN", &if is_algebraic { algebraic() } else { rules.fen(start) })?;
        }
        last.iter().try_for_each(|(name, value)| write(name, value))?;
        writeln!(out)
    }

    fn write_moves(&self, lines: &mut Lines<'_, '_>) -> fmt::Result {
        let rules = self.game.rules();
        let skipped = usize::from(self.game.start().turn() != rules.spec().first_move);
        lines.comment(&self.comment)?;
        for (ply, (position, played)) in self.game.history().enumerate() {
            let number = match ply + skipped {
                turn if turn % 2 == 0 => format!("{}. ", turn / 2 + 1),
                _ if ply == 0 => "1... ".into(),
                _ => String::new(),
            };
            let note = self.notes.get(ply);
            let mark = note.and_then(|note| note.mark).map_or("", Mark::symbol);
            lines.word(&format!("{number}{}{mark}", rules.customary_move(position, played)))?;
            if let Some(Note { glyphs, comment, variations, .. }) = note {
                glyphs.iter().try_for_each(|glyph| lines.word(&format!("${glyph}")))?;
                lines.comment(comment)?;
                variations.iter().try_for_each(|variation| lines.variation(variation))?;
            }
        }
        lines.word("*")
    }
}

/// `name` as the grammar wants it: a capital, then letters, digits and underscores.
fn identifier(name: &str) -> String {
    let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name.insert_str(0, "Tag");
    }
    name[..1].make_ascii_uppercase();
    name
}

struct Lines<'a, 'b> {
    out: &'a mut fmt::Formatter<'b>,
    width: usize,
}

impl Lines<'_, '_> {
    fn word(&mut self, word: &str) -> fmt::Result {
        // Many programs take any line that starts with a bracket for a tag, even inside a comment.
        if self.width > 0 && self.width + word.len() >= LINE_WIDTH && !word.starts_with(['[', '%']) {
            self.out.write_str("\n")?;
            self.width = 0;
        } else if self.width > 0 {
            self.out.write_str(" ")?;
            self.width += 1;
        }
        self.width += word.len();
        self.out.write_str(word)
    }

    /// Text that would not read back as one variation becomes a comment, so that it cannot change the game.
    fn variation(&mut self, text: &str) -> fmt::Result {
        let closed = format!("{text})");
        let mut lexer = Lexer::new(&closed);
        match variation::read(&mut lexer, 0) {
            Ok(clean) if lexer.next().is_none() && !clean.contains(char::is_control) => {
                format!("({clean})").split(' ').try_for_each(|word| self.word(word))
            }
            _ => self.comment(&format!("({text})")),
        }
    }

    fn comment(&mut self, text: &str) -> fmt::Result {
        let text = text.replace('{', "(").replace('}', ")").replace(char::is_control, " ");
        match text.trim() {
            "" => Ok(()),
            text => format!("{{{text}}}").split_whitespace().try_for_each(|word| self.word(word)),
        }
    }
}
