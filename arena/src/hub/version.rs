//! What differs between the two versions of the protocol.

use damzero_env::Game;

use super::setup::Setup;
use super::{Line, variant_name};
use crate::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Version {
    /// That of Scan 2.0, whose arguments have no keys.
    One,
    Two,
}

impl Version {
    /// From the lines before `wait`. Version 1 gives its name in a command of its own.
    pub(super) fn of(greeting: &[Line]) -> Self {
        let has = |command| greeting.iter().any(|line| line.command() == command);
        if has("name") && !has("id") && !has("param") { Self::One } else { Self::Two }
    }

    pub(super) fn check(self, Setup { rules, settings, .. }: &Setup) -> Result<(), Fault> {
        let lack = match self {
            Self::One if variant_name(rules) != "normal" => format!("plays only international, not {}", rules.name()),
            Self::One if settings.nodes.is_some() => "has no limit on nodes: give it depth= or move-time=".into(),
            _ => return Ok(()),
        };
        Err(Fault::new(format!("it speaks version 1 of Hub, which {lack}")))
    }

    pub(super) fn set_param(self, name: &str, value: &str) -> Line {
        match self {
            Self::One => Line::new("set").with_word(name).with_word(value),
            Self::Two => Line::new("set-param").with("name", name).with("value", value),
        }
    }

    pub(super) fn new_game(self) -> Line {
        Line::new(if self == Self::One { "new" } else { "new-game" })
    }

    /// The lines that start a search.
    pub(super) fn think(self, Setup { dialect, level, settings, .. }: &Setup, game: &Game) -> Vec<Line> {
        if self == Self::Two {
            return vec![dialect.game_line(game), level.clone(), Line::new("go").with_word("think")];
        }
        let mut position = dialect.position_text(game.rules(), game.start());
        position[..1].make_ascii_lowercase();
        let mut lines = vec![Line::new("pos").with_word(position)];
        let moves = game.moves().iter().map(|&played| dialect.move_text(game.rules(), played));
        lines.extend(moves.map(|text| Line::new("move").with_word(text)));
        lines.extend(settings.depth.map(|depth| Line::new("depth").with_word(depth)));
        lines.extend(settings.move_time.map(|time| Line::new("time").with_word(time.as_millis().max(1))));
        lines.push(Line::new("go"));
        lines
    }

    /// The command that ends a search.
    pub(super) fn done(self) -> &'static str {
        if self == Self::One { "move" } else { "done" }
    }

    pub(super) fn chosen(self, done: &Line) -> Option<&str> {
        if self == Self::One { done.word(0) } else { done.get("move") }
    }

    /// The nodes, and the score in men, that an `info` line tells.
    pub(super) fn info(self, line: &Line) -> (Option<u64>, Option<f32>) {
        let (nodes, score, units_in_man) = match self {
            Self::One if line.command() == "info" => (line.word(3), line.word(2), 100.0),
            _ => (line.get("nodes"), line.get("score"), 1.0),
        };
        let score = score.and_then(|text| text.parse::<f32>().ok()).filter(|score| score.is_finite());
        (nodes.and_then(|text| text.parse().ok()), score.map(|score| score / units_in_man))
    }
}
