//! One labelled row for each thing compared: its mean, the mean's interval, and its samples as dots.

use damzero_arena::Estimate;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Frame, Scale, X_AXIS_HEIGHT};
use super::canvas::{Area, Drawn, MARGIN, Pen, TITLE_HEIGHT, fitted, picture, px, text_width, write, write_title};
use super::legend::{Key, Legend};

const ROW_HEIGHT: i32 = 34;
const PLOT_WIDTH: i32 = 380;
/// The width of each of several plots, and how many stand side by side.
const PANEL_WIDTH: i32 = 220;
const COLUMNS: usize = 4;
const MAX_LABEL_WIDTH: i32 = 420;

#[derive(Clone, Debug)]
pub struct IntervalRow {
    pub label: String,
    /// The bar of its interval is drawn if both ends are known.
    pub mean: Estimate,
    /// One for each seed.
    pub samples: Vec<f64>,
}

/// As SVG. There is at least one panel. All have the same rows, each for another figure.
pub fn interval_chart(title: &str, panels: &[(Axis, Vec<IntervalRow>)]) -> String {
    let labels: Vec<String> = panels[0].1.iter().map(|row| fitted(&row.label, px(MAX_LABEL_WIDTH))).collect();
    let left = px(MARGIN) + labels.iter().map(|label| text_width(label)).fold(px(40), i32::max);
    let plot_width = if panels.len() == 1 { PLOT_WIDTH } else { PANEL_WIDTH };
    let size = (px(MARGIN + plot_width), px(labels.len().max(1) as i32 * ROW_HEIGHT + X_AXIS_HEIGHT + 3 * MARGIN));
    let width = left + size.0 * panels.len().min(COLUMNS) as i32;
    let mean = Pen::numbered(0);
    let sample = Pen::numbered(1);
    let keys = [(Key::Line(mean), "mean and its 95% interval"), (Key::Marker(sample, true), "one seed")];
    let legend = Legend::new(keys, width);
    let top = px(TITLE_HEIGHT) + legend.height();
    let height = top + size.1 * panels.len().div_ceil(COLUMNS) as i32;

    picture(title, (width / px(1), height / px(1)), |area| {
        write_title(area, title)?;
        legend.draw(area, px(TITLE_HEIGHT))?;
        for (place, (axis, rows)) in panels.iter().enumerate() {
            let corner = (left + size.0 * (place % COLUMNS) as i32, top + size.1 * (place / COLUMNS) as i32);
            let panel = area.clone().shrink(corner, size);
            let x = axis.scale(rows.iter().flat_map(IntervalRow::figures), plot_width / 40);
            let frame =
                Frame::draw(&panel, (x, &axis.label), (Scale::rows(rows.len()), ""), (px(MARGIN + 1), px(MARGIN)))?;
            for (index, (row, label)) in rows.iter().zip(&labels).enumerate() {
                let at = |value: f64| frame.at(value, index as f64);
                if place % COLUMNS == 0 {
                    write(area, label, (left, corner.1 + at(1.0).1), HPos::Right)?;
                }
                row.draw(&panel, at, mean, sample)?;
            }
        }
        Ok(())
    })
}

impl IntervalRow {
    fn figures(&self) -> impl Iterator<Item = f64> {
        [self.mean.value, self.mean.low, self.mean.high].into_iter().flatten().chain(self.samples.iter().copied())
    }

    fn draw(&self, area: &Area<'_>, at: impl Fn(f64) -> (i32, i32), mean: Pen, sample: Pen) -> Drawn {
        // Samples lie under the bar, on two levels so that equal ones stay visible.
        for (index, &value) in self.samples.iter().enumerate().filter(|sample| sample.1.is_finite()) {
            let (x, y) = at(value);
            sample.marker(area, (x, y + px(7 + 3 * (index % 2) as i32)), true)?;
        }
        if let Some((low, high)) = self.mean.low.zip(self.mean.high) {
            mean.line(area, vec![at(low), at(high)])?;
            for (x, y) in [at(low), at(high)] {
                mean.line(area, vec![(x, y - px(4)), (x, y + px(4))])?;
            }
        }
        self.mean.value.map_or(Ok(()), |value| area.draw(&Circle::new(at(value), px(4), mean.colour.filled())))
    }
}
