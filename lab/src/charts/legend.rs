//! A legend in rows above the plot, where it hides no data.

use plotters::style::text_anchor::HPos;

use super::canvas::{Area, Drawn, MARGIN, Pen, fitted, px, text_width, write};

const ROW_HEIGHT: i32 = px(18);
const KEY_WIDTH: i32 = px(18);
const GAP: i32 = px(5);

/// What stands before a label.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Line(Pen),
    Marker(Pen, bool),
}

pub(super) struct Legend {
    /// Each with its left end and its row.
    entries: Vec<(Key, String, i32, i32)>,
}

impl Legend {
    pub(super) fn new<'a>(entries: impl IntoIterator<Item = (Key, &'a str)>, width: i32) -> Self {
        let room = width - px(2 * MARGIN);
        let mut left = 0;
        let mut row = 0;
        let place = |(key, label): (Key, &str)| {
            let label = fitted(label, room - KEY_WIDTH - GAP);
            let width = KEY_WIDTH + GAP + text_width(&label);
            if left > 0 && left + width > room {
                left = 0;
                row += 1;
            }
            let start = px(MARGIN) + left;
            left += width + 2 * GAP;
            (key, label, start, row)
        };
        Self { entries: entries.into_iter().map(place).collect() }
    }

    pub(super) fn height(&self) -> i32 {
        self.entries.last().map_or(0, |entry| (entry.3 + 1) * ROW_HEIGHT + GAP)
    }

    pub(super) fn draw(&self, area: &Area<'_>, top: i32) -> Drawn {
        for &(key, ref label, left, row) in &self.entries {
            let middle = top + row * ROW_HEIGHT + ROW_HEIGHT * 2 / 5;
            match key {
                Key::Line(pen) => pen.line(area, vec![(left, middle), (left + KEY_WIDTH, middle)])?,
                Key::Marker(pen, is_filled) => pen.marker(area, (left + KEY_WIDTH * 2 / 3, middle), is_filled)?,
            }
            write(area, label, (left + KEY_WIDTH + GAP, middle), HPos::Left)?;
        }
        Ok(())
    }
}
